#include "tests/support/test.h"

#include "app/config.h"
#include "app/settings.h"
#include "base/file.h"
#include "gpu/headless.h"

#include <limits.h>
#include <unistd.h>

enum { SKIPPED = 77 };

typedef struct kept {
    struct kept *next;
    void *memory;
    sl_settings *settings;
} kept;

sl_error test_error;
static kept *kept_things;
static char *folder;
static sl_context *context;
static sl_headless headless;
static char data_folder[PATH_MAX];
sl_gl_loader test_gl_override;
static sl_gl_loader driver;

void test_fail(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vprint_error(format, args);
    va_end(args);
    print_error("\n");
    _fail(file, line);
    abort();
}

static void *keep(void *memory, sl_settings *settings) {
    kept *entry = malloc(sizeof *entry);
    CHECK(entry && (memory || settings), "out of memory");
    *entry = (kept){kept_things, memory, settings};
    kept_things = entry;
    return memory;
}

void *test_alloc(size_t count, size_t size) { return keep(calloc(count + 1, size), NULL); }

static char *format_text(const char *format, va_list args, bool as_json) {
    char *text;
    CHECK(vasprintf(&text, format, args) >= 0, "out of memory");
    for (char *quote = text; as_json && (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return keep(text, NULL);
}

char *test_text(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = format_text(format, args, false);
    va_end(args);
    return text;
}

char *test_json(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = format_text(format, args, true);
    va_end(args);
    return text;
}

void test_write(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wbe");
    CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
          path);
}

void test_write_text(const char *path, const char *text) { test_write(path, text, strlen(text)); }

char *test_read(const char *path, size_t *size) {
    size_t length;
    char *bytes = sl_file_read(path, SL_JSON_LIMIT_BYTES, &length, &test_error);
    CHECK(bytes, "%s: %s", path, test_error.message);
    char *text = memcpy(test_alloc(length, 1), bytes, length);
    free(bytes);
    if (size) {
        *size = length;
    }
    return text;
}

static sl_gl_function load_gl(const char *name) {
    const sl_gl_function own = test_gl_override ? test_gl_override(name) : NULL;
    return own ? own : driver(name);
}

static sl_gl_loader acquire_gl(void *user, sl_error *error) {
    driver = sl_headless_acquire(user, error);
    return driver ? load_gl : NULL;
}

sl_context *test_context(void) {
    const sl_hooks hooks = {.user = &headless, .gl = acquire_gl};
    context = context ? context : sl_context_create(&hooks, &test_error);
    CHECK_OK(context);
    return context;
}

const sl_settings *test_settings(const char *members, ...) {
    va_list args;
    va_start(args, members);
    cJSON *layer = cJSON_Parse(test_text("{%s}", format_text(members, args, true)));
    va_end(args);
    cJSON *config = sl_default_plugins();
    CHECK(layer, "bad JSON in %s", members);
    CHECK_OK(sl_config_set(config, "raster=none", &test_error) &&
             sl_config_overlay(config, layer, NULL, &test_error));
    sl_settings *settings = sl_settings_from(test_context(), config, NULL, &test_error);
    cJSON_Delete(config);
    cJSON_Delete(layer);
    CHECK_OK(settings);
    keep(NULL, settings);
    return settings;
}

sl_camera test_camera(const double eye[3], const double target[3]) {
    return (sl_camera){{eye[0], eye[1], eye[2]},
                       {target[0], target[1], target[2]},
                       {0, 1, 0},
                       60,
                       0.1,
                       INFINITY,
                       160,
                       100};
}

int test_find_data(void) {
    const char *named = getenv("SPLATLOOM_TEST_DATA");
    if (!named || !*named) {
        print_message("skipped: SPLATLOOM_TEST_DATA does not name the folder of real scenes\n");
        return getenv("SPLATLOOM_NO_SKIPS") ? EXIT_FAILURE : SKIPPED;
    }
    if (!realpath(named, data_folder)) {
        perror(named);
        return EXIT_FAILURE;
    }
    return 0;
}

const char *test_data(void) { return data_folder; }

int test_setup(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    folder = test_text("%s/splatloom-test-XXXXXX", temporary ? temporary : "/tmp");
    return !mkdtemp(folder) || chdir(folder) ||
           setenv("SPLATLOOM_PLUGIN_PATH", SL_TEST_PLUGINS, 1) ||
           setenv("SPLATLOOM_GL_DEBUG", "1", 1) ||
           setenv("XDG_CACHE_HOME", test_text("%s/cache", folder), 1);
}

int test_teardown(void **state) {
    (void)state;
    const int failed = chdir("/") || !sl_folder_remove(folder);
    while (kept_things) {
        kept *entry = kept_things;
        kept_things = entry->next;
        sl_settings_destroy(entry->settings);
        free(entry->memory);
        free(entry);
    }
    sl_context_destroy(context);
    sl_headless_release(&headless);
    return failed;
}
