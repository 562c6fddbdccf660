#include "app/cli.h"
#include "app/text.h"
#include "base/file.h"
#include "base/stopwatch.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define QUIET_MS 500.0
#define TERMINAL_STEP_MS 100.0
#define LOG_STEP_MS 5000.0

/* A thread prints it, so that one long step is shown too. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool has_thread, is_new, is_on_screen;
    double next_ms, fraction;
    char work[640];
} progress = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *show_progress(void *unused) {
    const bool is_terminal = isatty(STDERR_FILENO);
    pthread_mutex_lock(&progress.lock);
    while (progress.has_thread) {
        if (sl_now_ms() < progress.next_ms) {
            const struct timespec until = sl_timespec(progress.next_ms);
            pthread_cond_clockwait(&progress.changed, &progress.lock, CLOCK_MONOTONIC, &until);
            continue;
        }
        if (progress.is_new) {
            sl_make_showable(progress.work);
            (void)fprintf(stderr, is_terminal ? "\r\033[K%.70s: %.0f%%" : "%s: %.0f%%\n",
                          progress.work, 100 * progress.fraction);
            progress.is_on_screen = is_terminal;
            progress.is_new = false;
        }
        progress.next_ms = sl_now_ms() + (is_terminal ? TERMINAL_STEP_MS : LOG_STEP_MS);
    }
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

/* Signals are for the threads that do the work. */
static bool start_showing(void) {
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    const bool ok = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                    pthread_create(&progress.thread, &attributes, show_progress, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return ok;
}

void sl_progress(const char *work, double fraction) {
    pthread_mutex_lock(&progress.lock);
    *stpncpy(progress.work, work, sizeof progress.work - 1) = '\0';
    progress.fraction = fraction;
    progress.is_new = true;
    progress.next_ms = progress.next_ms > 0 ? progress.next_ms : sl_now_ms() + QUIET_MS;
    progress.has_thread = progress.has_thread || start_showing();
    pthread_mutex_unlock(&progress.lock);
}

void sl_progress_clear(void) {
    pthread_mutex_lock(&progress.lock);
    const bool had_thread = progress.has_thread;
    progress.has_thread = false;
    pthread_cond_signal(&progress.changed);
    pthread_mutex_unlock(&progress.lock);
    if (had_thread) {
        pthread_join(progress.thread, NULL);
    }
    (void)fputs(progress.is_on_screen ? "\r\033[K" : "", stderr);
    progress.is_on_screen = false;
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
