/* Scenes for the tests of URLs, and their pictures. */
#ifndef SL_TEST_REMOTE_H
#define SL_TEST_REMOTE_H

#include "tests/support/session.h"

/* Those that load tiles on demand; the first is cloud.loom. */
enum { STREAMED_SCENES = 3 };
extern const char *const test_streamed[STREAMED_SCENES];

/* Writes them, and the samples of every format. */
void test_remote_write(void);

/* A session with every splat wanted, and its camera set. `members` start with a comma. */
test_session test_remote_open(const char *source, const char *members);

/* Waits for the session's picture, and checks that it is exactly that of the file at `path`. */
void test_remote_check(test_session *self, const char *path);

/* All three steps, and the final counters. */
sl_counters test_remote_draw(const char *source, const char *path);

#endif
