/* Sessions on the scene of tests/plugins/row.c, where a camera sees exactly the tiles asked for. */
#ifndef SL_TEST_ROW_H
#define SL_TEST_ROW_H

#include "tests/plugins/row.h"
#include "tests/support/session.h"

/* With room for `tiles` tiles, all of it working share, and no revisit time or prefetch; `members`
 * go over that as in test_settings. */
test_session test_row_open(uint32_t tiles, const char *members);

sl_camera test_row_camera(double first, uint32_t count);

/* One frame, 10 ms after the last, that sees `count` tiles from `first`. */
void test_row_look(test_session *row, double first, uint32_t count);

/* The tiles of the last frame's events of a type, such as "3 1". */
const char *test_row_events(const test_session *row, sl_event_type type);

#endif
