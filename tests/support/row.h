/* Sessions on the scene of tests/plugins/row.c, where a camera sees exactly the tiles asked for. */
#ifndef SL_TEST_ROW_H
#define SL_TEST_ROW_H

#include "tests/plugins/row.h"
#include "tests/support/test.h"

typedef struct test_row {
    sl_scene *scene;
    sl_session *session;
    sl_frame frame;
    sl_frame_report report;
} test_row;

/* With room for `tiles` tiles, all of it working share, and no revisit time or prefetch; `members`
 * go over that as in test_settings. */
test_row test_row_open(uint32_t tiles, const char *members);

sl_camera test_row_camera(double first, uint32_t count);

/* One frame, 10 ms after the last, that sees `count` tiles from `first`. */
void test_row_look(test_row *row, double first, uint32_t count);

/* The tiles of the last frame's events of a type, such as "3 1". */
const char *test_row_events(const test_row *row, sl_event_type type);

sl_counters test_row_counters(const test_row *row);

/* The final counters. */
sl_counters test_row_close(test_row *row);

#endif
