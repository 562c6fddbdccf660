/* `plugin check`. Each case runs in a child, which writes its sl_finding to stdout as it lies in
 * memory. This process never loads the plugin. */
#include "app/child.h"
#include "app/sdk/trial.h"
#include "base/file.h"
#include "base/params.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define RULE_OF_ALL "A plugin never crashes, exits or hangs (--limit gives a slow one more time)."

#define LOADING_LIMIT_MS 10e3

enum { MAX_WORDS = 2 * SL_MAX_SETS + 16 };

static const char *const verdict_names[] = {
    [SL_PASSED] = "ok", [SL_SKIPPED] = "skipped", [SL_BROKEN] = "FAILED"};

typedef struct check {
    const sl_arguments *arguments;
    uint32_t seed;
    char seed_text[16];
    double limit_ms;
    cJSON *json; /* NULL without --json */
    uint32_t counts[SL_BROKEN];
} check;

static bool read_option(const sl_param *param, const char *text, sl_value *value, sl_error *error) {
    cJSON *resolved = cJSON_CreateObject();
    cJSON *item = sl_json_value(text ? text : param->default_value);
    const bool ok = sl_param_read(param, item, value, resolved, error);
    cJSON_Delete(item);
    cJSON_Delete(resolved);
    return ok;
}

static bool read_options(check *self, const sl_case **chosen, sl_error *error) {
    static const sl_param seed = {"--seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX};
    static const sl_param limit = {"--limit", SL_PARAM_NUMBER, "30", 0.1, INFINITY};
    const char *const *options = self->arguments->options;
    sl_value values[2];
    if (!read_option(&seed, options[SL_SDK_SEED], &values[0], error) ||
        !read_option(&limit, options[SL_SDK_LIMIT], &values[1], error)) {
        return false;
    }
    self->seed = (uint32_t)values[0].integer;
    self->limit_ms = 1000 * values[1].number;
    (void)snprintf(self->seed_text, sizeof self->seed_text, "%u", self->seed);
    sl_suggestion suggestion = {.typed = options[SL_SDK_CASE]};
    for (const sl_case *each = sl_cases; suggestion.typed && each->name; each++) {
        *chosen = strcmp(each->name, suggestion.typed) == 0 ? each : *chosen;
        sl_suggest_add(&suggestion, each->name);
    }
    return !suggestion.typed || *chosen ||
           SL_REFUSE(error, "no case \"%s\"; %s", suggestion.typed, sl_suggest_text(&suggestion));
}

static void make_command(const check *self, const sl_case *each, const char *words[MAX_WORDS]) {
    const sl_arguments *arguments = self->arguments;
    const char *const first[] = {"splatloom", "plugin", "check",        "--case",
                                 each->name,  "--seed", self->seed_text};
    words = mempcpy(words, first, sizeof first);
    if (arguments->options[SL_SDK_SCENE]) {
        *words++ = "--scene";
        *words++ = arguments->options[SL_SDK_SCENE];
    }
    for (uint32_t i = 0; i < arguments->set_count; i++) {
        *words++ = "--set";
        *words++ = arguments->sets[i];
    }
    if (*arguments->operands[1] == '-') {
        *words++ = "--";
    }
    *words++ = arguments->operands[1];
    *words = NULL;
}

/* As a shell takes it, but for a URL's credentials. */
static void print_command(const char *const *words) {
    for (; *words; words++) {
        const sl_source_name label = sl_source_label(*words);
        const char *word = label.text;
        const bool is_plain = !word[strspn(word, "abcdefghijklmnopqrstuvwxyz-_./=:,+"
                                                 "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")];
        (void)fputs(is_plain ? " " : " '", stdout);
        for (; *word; word++) {
            printf(*word == '\'' ? "'\\''" : "%c", *word);
        }
        (void)fputs(is_plain ? "" : "'", stdout);
    }
    (void)putchar('\n');
}

/* A child that ends badly, even after its finding, has broken the rule of all. */
static bool run_child(const check *self, const sl_case *each, sl_finding *finding,
                      const char **rule, sl_error *error) {
    const char *words[MAX_WORDS];
    make_command(self, each, words);
    words[2] = SL_SDK_CHILD;
    int output = memfd_create("finding", MFD_CLOEXEC);
    sl_ending ending;
    const bool ok =
        (output >= 0 || SL_FAIL(error, "cannot start a process: %m")) &&
        sl_child_run(&(sl_child){(char *const *)words, output, self->limit_ms}, &ending, error);
    sl_finding told;
    const bool has_told = ok && sl_read_at(output, &told, sizeof told, 0);
    if (has_told && (ending.status == 0 || told.verdict >= SL_BROKEN)) {
        *finding = told;
    } else if (ok) {
        finding->verdict = SL_BROKEN;
        (void)snprintf(finding->note, sizeof finding->note, "%s", ending.words);
        *rule = RULE_OF_ALL;
    }
    sl_close(&output);
    return ok;
}

static bool add_json(const check *self, const sl_case *each, const sl_finding *finding,
                     const char *rule) {
    cJSON *entry = cJSON_CreateObject();
    return cJSON_AddItemToArray(sl_json_get(self->json, "cases"), entry) &&
           cJSON_AddStringToObject(entry, "case", each->name) &&
           cJSON_AddStringToObject(
               entry, "verdict",
               finding->verdict == SL_BROKEN ? "failed" : verdict_names[finding->verdict]) &&
           cJSON_AddStringToObject(entry, "note", finding->note) &&
           cJSON_AddStringToObject(entry, "rule", rule) &&
           (!*finding->name ||
            (sl_json_put(self->json, "kind", cJSON_CreateString(sl_kind_name(finding->kind))) &&
             sl_json_put(self->json, "name", cJSON_CreateString(finding->name))));
}

static bool tell(check *self, const sl_case *each, const sl_finding *finding, const char *rule,
                 sl_error *error) {
    sl_progress_clear();
    if (finding->verdict == SL_MISUSED) {
        return SL_REFUSE(error, "%s", finding->note);
    }
    if (self->json) {
        if (!add_json(self, each, finding, rule)) {
            return SL_NO_MEMORY(error);
        }
    } else {
        if (each == sl_cases && *finding->name) {
            printf("%s \"%s\", seed %u\n", sl_kind_name(finding->kind), finding->name, self->seed);
        }
        printf("  %-8s %-*s%s\n", verdict_names[finding->verdict], *finding->note ? 19 : 0,
               each->name, finding->note);
        if (finding->verdict == SL_BROKEN) {
            const char *words[MAX_WORDS];
            make_command(self, each, words);
            printf("\nThe rule: %s\nTo run this case alone, in one process for a debugger:\n ",
                   rule);
            print_command(words);
        }
        (void)fflush(stdout);
    }
    if (finding->verdict == SL_BROKEN) {
        return SL_FAIL(error, "%s failed the case \"%s\"", self->arguments->operands[1],
                       each->name);
    }
    self->counts[finding->verdict]++;
    return true;
}

/* It stops at the first failure: the cases after it would only meet the same fault. */
static bool run_all(check *self, sl_error *error) {
    uint32_t count = 0;
    while (sl_cases[count].name) {
        count++;
    }
    char folder[PATH_MAX] = "";
    sl_finding finding = {0};
    bool ok = true;
    for (const sl_case *each = sl_cases; ok && each->name; each++) {
        /* An adapter's cases make files, which a child that crashes cannot remove. */
        if (finding.kind == SL_ADAPTER && !*folder) {
            ok = sl_scratch_folder(folder, error) &&
                 (setenv("TMPDIR", folder, 1) == 0 || SL_NO_MEMORY(error));
        }
        const char *rule = each->rule;
        sl_progress(each->name, (double)(each - sl_cases) / count);
        ok = ok && (!(each->kinds >> finding.kind & 1) ||
                    (run_child(self, each, &finding, &rule, error) &&
                     tell(self, each, &finding, rule, error)));
    }
    sl_progress_clear();
    if (*folder) {
        (void)sl_folder_remove(folder);
    }
    if (ok && !self->json) {
        printf("\nIt passes: %u cases, and %u that do not apply.\n", self->counts[SL_PASSED],
               self->counts[SL_SKIPPED]);
    }
    return ok;
}

bool sl_sdk_child(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    check self = {arguments};
    const sl_case *chosen = sl_cases;
    sl_finding finding = {0};
    app->hooks.log = NULL;
    app->hooks.progress = NULL;
    if (!read_options(&self, &chosen, error)) {
        return false;
    }
    sl_case_run(app, arguments, chosen, self.seed, &finding);
    return fwrite(&finding, sizeof finding, 1, stdout) == 1 && fflush(stdout) == 0;
}

bool sl_sdk_try_loading(const char *path, sl_error *error) {
    const sl_arguments arguments = {(char *const[]){"check", (char *)path, NULL}, 2};
    sl_finding finding = {0};
    const char *rule = NULL;
    return run_child(&(check){&arguments, 1, "1", LOADING_LIMIT_MS}, sl_cases, &finding, &rule,
                     error) &&
           (finding.verdict == SL_PASSED ||
            (rule ? SL_FAIL(error, "%s: loading it %.200s", path, finding.note)
                  : SL_FAIL(error, "%s", finding.note)));
}

bool sl_sdk_check(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    check self = {arguments};
    const sl_case *chosen = NULL;
    if (!read_options(&self, &chosen, error)) {
        return false;
    }
    if (access(arguments->operands[1], F_OK) != 0) {
        return SL_FAIL(error, "%s: %m; give the path of a plugin that is built",
                       arguments->operands[1]);
    }
    sl_finding finding = {0};
    self.json = arguments->options[SL_SDK_JSON] ? cJSON_CreateObject() : NULL;
    if (arguments->options[SL_SDK_JSON] &&
        !(cJSON_AddNumberToObject(self.json, "seed", self.seed) &&
          cJSON_AddArrayToObject(self.json, "cases"))) {
        cJSON_Delete(self.json);
        return SL_NO_MEMORY(error);
    }
    if (chosen) {
        sl_case_run(app, arguments, chosen, self.seed, &finding);
    }
    const bool ok =
        chosen ? tell(&self, chosen, &finding, chosen->rule, error) : run_all(&self, error);
    (void)cJSON_AddBoolToObject(self.json, "passed", ok);
    return (!self.json || sl_print_json(self.json, error)) && ok;
}
