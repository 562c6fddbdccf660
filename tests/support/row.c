#include "tests/support/row.h"

test_row test_row_open(uint32_t tiles, const char *members) {
    const sl_settings *settings =
        test_settings("'budget': %u, 'working_share': 1, 'revisit_ms': 0, 'prefetch': 'none'%s%s",
                      tiles * ROW_TILE_BYTES, *members ? ", " : "", members);
    test_row row = {sl_scene_open(settings, "row:", false, &test_error)};
    CHECK_OK(row.scene);
    row.session = sl_session_create(row.scene, settings, 0, &test_error);
    CHECK_OK(row.session);
    return row;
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

void test_row_look(test_row *row, double first, uint32_t count) {
    row->frame.camera = test_row_camera(first, count);
    row->frame.time_s = (double)row->report.frame / 100;
    CHECK_OK(sl_session_frame(row->session, &row->frame, &row->report, &test_error));
}

const char *test_row_events(const test_row *row, sl_event_type type) {
    const char *text = "";
    for (uint32_t i = 0; i < row->report.event_count; i++) {
        if (row->report.events[i].type == type) {
            text = test_text("%s%s%u", text, *text ? " " : "", row->report.events[i].tile);
        }
    }
    return text;
}

sl_counters test_row_counters(const test_row *row) {
    return sl_session_summary(row->session).counters;
}

sl_counters test_row_close(test_row *row) {
    sl_session_close(row->session);
    const sl_counters counters = test_row_counters(row);
    sl_session_destroy(row->session);
    sl_scene_destroy(row->scene);
    return counters;
}
