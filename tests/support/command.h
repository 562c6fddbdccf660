/* The splatloom command, as a user runs it. */
#ifndef SL_TEST_COMMAND_H
#define SL_TEST_COMMAND_H

#include "tests/support/reference.h"

typedef struct test_outcome {
    int status;
    const char *out, *err;
} test_outcome;

/* A shell line in which `splatloom` is the command just built. */
SL_PRINTF(1, 2) test_outcome test_shell(const char *format, ...);

/* These run `line` and check how it ends. A refusal is one line on stderr that holds `message`. */
test_outcome test_succeeds(const char *line);
void test_refuses(const char *line, int status, const char *message);

/* JSON that lasts until the next call. */
const cJSON *test_parse(const char *text);

/* A run in the results.json of a folder, until the next call of this or test_parse. */
const cJSON *test_run(const char *folder, int index);

test_picture test_read_png(const char *path);

#endif
