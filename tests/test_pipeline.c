#include "tests/support/row.h"

TEST(a_still_camera_does_no_work) {
    test_session row = test_row_open(8, "");
    for (uint32_t i = 0; i < 5; i++) {
        test_row_look(&row, 5, 3);
    }
    assert_int_equal(row.report.epoch, 1);
    assert_true(isnan(row.report.stage_ms[SL_STAGE_CULL]) &&
                isnan(row.report.stage_ms[SL_STAGE_SORT]));
    assert_int_equal(row.report.splats, 3 * ROW_TILE_SPLATS);
    row.frame.camera.width--;
    test_session_step(&row, 0);
    assert_int_equal(row.report.epoch, 2);
    const sl_counters counters = test_session_close(&row);
    assert_int_equal(counters.culls, 2);
    assert_int_equal(counters.sorts, 1);
}

TEST(a_tile_that_arrives_is_drawn_though_the_camera_is_still) {
    test_session row = test_row_open(8, "'link.latency': 15");
    const uint32_t splats[] = {0, 0, ROW_TILE_SPLATS};
    for (uint32_t i = 0; i < COUNT(splats); i++) {
        test_row_look(&row, 5, 1);
        assert_int_equal(row.report.splats, splats[i]);
    }
    test_session_close(&row);
}

TEST(a_depth_order_survives_translation_and_a_radial_one_rotation) {
    for (uint32_t radial = 0; radial < 2; radial++) {
        test_session row = test_row_open(8, radial ? "'sorting.metric': 'radial'" : "");
        test_row_look(&row, 5, 3);
        row.frame.camera.eye[1] += 0.25;
        row.frame.camera.target[1] += 0.25;
        test_session_step(&row, 0);
        assert_int_equal(test_session_counters(&row).sorts, 1 + radial);
        row.frame.camera.target[1] += 0.25;
        test_session_step(&row, 0);
        assert_int_equal(test_session_counters(&row).sorts, 2);
        test_row_look(&row, 6, 3);
        assert_int_equal(test_session_close(&row).sorts, 3);
    }
}

TEST(a_bad_list_is_dropped_and_its_plugin_named) {
    const struct {
        const char *kind, *fault, *message;
    } cases[] = {{"culling", "greedy", "culling \"rogue\": kept 513 splats of 512"},
                 {"culling", "unknown", "culling \"rogue\": kept a slot that is not in its pages"},
                 {"culling", "lazy", "culling \"rogue\": failed without saying why"},
                 {"sorting", "greedy", "sorting \"rogue\": returned other slots"},
                 {"sorting", "unknown", "sorting \"rogue\": returned other slots"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_session row = test_row_open(8, test_text("'%s': {'plugin': 'rogue', 'fault': '%s'}",
                                                      cases[i].kind, cases[i].fault));
        row.frame.camera = test_row_camera(5, 1);
        assert_false(sl_session_frame(row.session, &row.frame, &row.report, &test_error));
        CHECK_HAS(test_error.message, cases[i].message);
        assert_int_equal(test_session_close(&row).dropped_batches, 1);
    }
}

TEST(a_tree_that_is_none_is_refused) {
    assert_null(sl_scene_open(test_settings("'adapter': {'plugin': 'row', 'fault': 'cycle'}"),
                              "row:", false, &test_error));
    CHECK_HAS(test_error.message, "row:: adapter \"row\": tile 1 has bad bounds or children");
}

TEST(a_camera_may_look_straight_down_but_not_at_itself) {
    sl_view view;
    const double origin[3] = {0, 0, 0};
    sl_camera camera = test_camera((double[]){0, 5, 0}, origin);
    CHECK_OK(sl_view_make(&camera, origin, &view, &test_error));
    assert_true(sl_view_keeps(&view, (float[]){1, 0, 1}, 0));
    assert_false(sl_view_keeps(&view, (float[]){0, 6, 0}, 0));
    camera.target[1] = 5;
    assert_false(sl_view_make(&camera, origin, &view, &test_error));
    camera.target[1] = NAN;
    assert_false(sl_view_make(&camera, origin, &view, &test_error));
}

RUN_TESTS(cmocka_unit_test(a_still_camera_does_no_work),
          cmocka_unit_test(a_tile_that_arrives_is_drawn_though_the_camera_is_still),
          cmocka_unit_test(a_depth_order_survives_translation_and_a_radial_one_rotation),
          cmocka_unit_test(a_bad_list_is_dropped_and_its_plugin_named),
          cmocka_unit_test(a_tree_that_is_none_is_refused),
          cmocka_unit_test(a_camera_may_look_straight_down_but_not_at_itself))
