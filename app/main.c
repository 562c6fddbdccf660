#include "app/cli.h"
#include "base/suggest.h"

#include <getopt.h>
#include <signal.h>

static const sl_command *const commands[] = {
    &sl_run_command,  &sl_report_command, &sl_view_command,   &sl_render_command,
    &sl_info_command, &sl_pack_command,   &sl_plugin_command, NULL};

static void print_overview(FILE *out) {
    (void)fputs("splatloom streams and draws Gaussian splat scenes within a memory budget, and "
                "compares\nthe plugins that do it.\n\nUsage:\n",
                out);
    for (const sl_command *const *command = commands; *command; command++) {
        char usage[64];
        (void)snprintf(usage, sizeof usage, "%s %s", (*command)->name, (*command)->operands);
        (void)fprintf(out, "  splatloom %-21s %s\n", usage, (*command)->summary);
    }
    (void)fputs("\nEach takes --help. Exit status: 0 done, 1 failed, 2 wrong usage or config.\n",
                out);
}

static void print_help(const sl_command *command) {
    printf("Usage: splatloom %s %s [OPTION]...\n\n%s\n%s\nOptions:\n", command->name,
           command->operands, command->summary, command->details);
    for (const sl_option *option = command->options; option->name; option++) {
        const char letter[] = {'-', option->letter, ',', ' ', '\0'};
        char usage[64];
        (void)snprintf(usage, sizeof usage, "%s--%s %s", option->letter ? letter : "", option->name,
                       option->argument ? option->argument : "");
        printf("  %-21s %s\n", usage, option->help);
    }
    printf("  %-21s %s\n", "-h, --help", "show this");
}

enum { FIRST_OPTION = 256 };

static bool refuse_option(const sl_command *command, int code, const char *typed, sl_error *error) {
    if (code == ':') {
        return SL_REFUSE(error, "%s needs a value; see `splatloom %s --help`", typed,
                         command->name);
    }
    sl_suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (const sl_option *option = command->options; option->name; option++) {
        sl_suggest_add(&suggestion, option->name);
    }
    return SL_REFUSE(error, "%s: unknown option %s; %s", command->name, typed,
                     sl_suggest_text(&suggestion));
}

static bool take_option(const sl_command *command, int index, sl_arguments *arguments,
                        sl_error *error) {
    if (strcmp(command->options[index].name, "set") != 0) {
        arguments->options[index] = optarg ? optarg : "";
    } else if (arguments->set_count < SL_MAX_SETS) {
        arguments->sets[arguments->set_count++] = optarg;
    } else {
        return SL_REFUSE(error, "more than the limit of %d --set options", SL_MAX_SETS);
    }
    return !optarg || *optarg ||
           SL_REFUSE(error, "--%s needs a value", command->options[index].name);
}

static bool parse(const sl_command *command, int argc, char **argv, sl_arguments *arguments,
                  bool *help, sl_error *error) {
    struct option table[SL_MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * SL_MAX_OPTIONS + 3] = ":h";
    for (int i = 0; command->options[i].name; i++) {
        const sl_option *option = &command->options[i];
        table[i + 1] =
            (struct option){option->name, option->argument != NULL, NULL, FIRST_OPTION + i};
        if (option->letter) {
            memcpy(letters + strlen(letters), (char[]){option->letter, ':'},
                   1 + !!option->argument);
        }
    }
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (code == 'h') {
            *help = true;
            return true;
        }
        int index = 0;
        while (command->options[index].name && code != FIRST_OPTION + index &&
               code != command->options[index].letter) {
            index++;
        }
        if (!command->options[index].name) {
            const char letter[] = {'-', (char)optopt, '\0'};
            const bool is_letter = optopt > 0 && optopt < FIRST_OPTION;
            return refuse_option(command, code, is_letter ? letter : argv[optind - 1], error);
        }
        if (!take_option(command, index, arguments, error)) {
            return false;
        }
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (uint32_t)(argc - optind);
    const bool too_few = arguments->operand_count < command->least_operands;
    return (!too_few && arguments->operand_count <= command->most_operands) ||
           SL_REFUSE(error, "%s; usage: splatloom %s %s [OPTION]...",
                     too_few ? "an argument is missing" : "too many arguments", command->name,
                     command->operands);
}

static void log_hook(void *user, const char *plugin, const char *message) {
    (void)user;
    sl_note("%s: %s", plugin, message);
}

static void progress_hook(void *user, const char *work, double fraction) {
    const sl_hooks *window = &((const sl_app *)user)->window;
    if (window->progress) {
        window->progress(window->user, work, fraction);
    } else {
        sl_progress(work, fraction);
    }
}

static sl_gl_loader gl_hook(void *user, sl_error *error) {
    sl_app *app = user;
    return app->window.gl ? app->window.gl(app->window.user, error)
                          : sl_headless_acquire(&app->gl, error);
}

static bool execute(const sl_command *command, int argc, char **argv, sl_error *error) {
    sl_arguments arguments = {0};
    bool help = false;
    if (!parse(command, argc, argv, &arguments, &help, error)) {
        return false;
    }
    if (help) {
        print_help(command);
        return true;
    }
    sl_app app = {0};
    app.hooks = (sl_hooks){&app, log_hook, progress_hook, gl_hook};
    app.context = command->makes_context ? NULL : sl_context_create(&app.hooks, error);
    const bool ok =
        (command->makes_context || app.context) && command->run(&app, &arguments, error);
    sl_progress_clear();
    sl_context_destroy(app.context);
    sl_headless_release(&app.gl);
    return ok;
}

static bool dispatch(int argc, char **argv, sl_error *error) {
    const char *name = argv[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return true;
    }
    if (strcmp(name, "--version") == 0) {
        printf("splatloom %s\n", sl_version());
        return true;
    }
    if (strcmp(name, sl_job_command.name) == 0) {
        return execute(&sl_job_command, argc, argv, error);
    }
    sl_suggestion suggestion = {.typed = name};
    for (const sl_command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0) {
            return execute(*command, argc, argv, error);
        }
        sl_suggest_add(&suggestion, (*command)->name);
    }
    return SL_REFUSE(error, "no command \"%s\"; %s", name, sl_suggest_text(&suggestion));
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return SL_BAD_SETTINGS;
    }
    /* A limit on file size is then an error that is reported, like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    sl_error error = {SL_FAILED, ""};
    const bool ok = dispatch(argc - 1, argv + 1, &error);
    const bool printed = fflush(stdout) == 0 && !ferror(stdout);
    if (ok && (printed || SL_FAIL(&error, "cannot write to standard output"))) {
        return SL_OK;
    }
    sl_note("%s", error.message);
    return error.status == SL_BAD_SETTINGS ? SL_BAD_SETTINGS : SL_FAILED;
}
