#include "tests/support/command.h"

#include <png.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

test_outcome test_shell(const char *format, ...) {
    char line[4096];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);
    char *argv[] = {"sh", "-c", test_text("PATH=\"$0:$PATH\"; (%s) >.out 2>.err </dev/null", line),
                    SL_TEST_BIN, NULL};
    pid_t child;
    int status;
    CHECK(posix_spawnp(&child, "sh", NULL, NULL, argv, environ) == 0 &&
              waitpid(child, &status, 0) == child && WIFEXITED(status),
          "cannot run %s", line);
    return (test_outcome){WEXITSTATUS(status), test_read(".out", NULL), test_read(".err", NULL)};
}

test_outcome test_succeeds(const char *line) {
    const test_outcome outcome = test_shell("%s", line);
    CHECK(outcome.status == 0, "`%s` ended with %d: %s", line, outcome.status, outcome.err);
    return outcome;
}

void test_refuses(const char *line, int status, const char *message) {
    const test_outcome outcome = test_shell("%s", line);
    CHECK(outcome.status == status, "`%s` ended with %d: %s", line, outcome.status, outcome.err);
    /* On a slow machine, lines of progress come first. */
    const char *said = strstr(outcome.err, "splatloom: ");
    CHECK(said && strchr(said, '\n')[1] == '\0' && !*outcome.out,
          "`%s` said more than one line: %s%s", line, outcome.err, outcome.out);
    CHECK_HAS(said, message);
}

const cJSON *test_parse(const char *text) {
    static cJSON *json;
    cJSON_Delete(json);
    json = sl_json_parse(text, strlen(text), &test_error);
    CHECK_OK(json);
    return json;
}

const cJSON *test_run(const char *folder, int index) {
    const cJSON *results = test_parse(test_read(test_text("%s/results.json", folder), NULL));
    const cJSON *run = cJSON_GetArrayItem(sl_json_get(results, "runs"), index);
    CHECK(run, "%s has no run %d", folder, index);
    return run;
}

test_picture test_read_png(const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    CHECK(png_image_begin_read_from_file(&image, path), "%s: %s", path, image.message);
    image.format = PNG_FORMAT_RGB;
    const test_picture picture = {test_alloc((size_t)image.width * image.height, 3), image.width,
                                  image.height};
    CHECK(png_image_finish_read(&image, NULL, picture.rgb, 0, NULL), "%s: %s", path, image.message);
    return picture;
}
