#include "tests/support/row.h"

test_session test_row_open(uint32_t tiles, const char *members) {
    return test_session_open(
        "row:",
        test_text("'budget': %u, 'working_share': 1, 'revisit_ms': 0, 'prefetch': 'none'%s%s",
                  tiles * ROW_TILE_BYTES, *members ? ", " : "", members));
}

/* The eye is a little left of the middle, so that no two tiles are equally near. */
sl_camera test_row_camera(double first, uint32_t count) {
    const double x = ROW_SPACING * (first + (count - 1) / 2.0 - 0.01);
    const double distance = ROW_SPACING * (count / 2.0 - 0.25);
    sl_camera camera = test_camera((double[]){x, 0, distance}, (double[]){x, 0, 0});
    camera.fov_deg = 90;
    camera.width = camera.height = 4096;
    return camera;
}

void test_row_look(test_session *row, double first, uint32_t count) {
    row->frame.camera = test_row_camera(first, count);
    row->frame.time_s = (double)row->report.frame / 100;
    test_session_step(row, 0);
}

const char *test_row_events(const test_session *row, sl_event_type type) {
    const char *text = "";
    for (uint32_t i = 0; i < row->report.event_count; i++) {
        if (row->report.events[i].type == type) {
            text = test_text("%s%s%u", text, *text ? " " : "", row->report.events[i].tile);
        }
    }
    return text;
}
