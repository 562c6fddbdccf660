#include "app/cli.h"
#include "app/text.h"
#include "base/file.h"
#include "base/stopwatch.h"

#include <stdlib.h>
#include <unistd.h>

#define QUIET_MS 500.0
#define TERMINAL_STEP_MS 100.0
#define LOG_STEP_MS 5000.0

static double next_progress_ms;
static bool progress_on_screen;

void sl_progress_clear(void) {
    if (progress_on_screen) {
        (void)fputs("\r\033[K", stderr);
    }
    progress_on_screen = false;
}

void sl_progress(const char *work, double fraction) {
    const double now_ms = sl_now_ms();
    if (next_progress_ms == 0) {
        next_progress_ms = now_ms + QUIET_MS;
    }
    if (now_ms < next_progress_ms) {
        return;
    }
    progress_on_screen = isatty(STDERR_FILENO);
    next_progress_ms = now_ms + (progress_on_screen ? TERMINAL_STEP_MS : LOG_STEP_MS);
    (void)fprintf(stderr, progress_on_screen ? "\r\033[K%.70s: %.0f%%" : "%s: %.0f%%\n", work,
                  100 * fraction);
}

/* A message about wrong usage quotes what was typed, which may be a URL. */
void sl_make_showable(char *line) {
    for (char *url = strcasestr(line, "http"); url; url = strcasestr(url + 1, "http")) {
        char word[PATH_MAX];
        const size_t length = strcspn(url, " \"");
        (void)snprintf(word, sizeof word, "%.*s", (int)length, url);
        const sl_source_name label = sl_source_label(word);
        memmove(mempcpy(url, label.text, strlen(label.text)), url + length,
                strlen(url + length) + 1);
    }
    for (; *line; line++) {
        *line = sl_plain(*line);
    }
}

void sl_note(const char *format, ...) {
    char line[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);
    sl_make_showable(line);
    (void)fprintf(stderr, "%ssplatloom: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", line);
}

void sl_note_refused_plugins(const sl_app *app) {
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(app->context, i, &file); i++) {
        if (!file.plugin) {
            sl_note("ignoring %s: %s", file.path, file.refusal);
        }
    }
}

bool sl_option_index(const char *name, const char *text, uint32_t count, uint32_t *index,
                     sl_error *error) {
    const uint64_t number = strtoull(text, NULL, 10);
    *index = (uint32_t)number;
    return (!text[strspn(text, "0123456789")] && number < count) ||
           SL_REFUSE(error, "--%s: found \"%s\", but it must be a number from 0 to %u", name, text,
                     count - 1);
}

bool sl_print_json(cJSON *json, sl_error *error) {
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    if (!text) {
        return SL_NO_MEMORY(error);
    }
    (void)puts(text);
    cJSON_free(text);
    return true;
}
