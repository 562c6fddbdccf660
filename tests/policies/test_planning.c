/* The shortcuts that keep planning cheap, against what they stand for. */
#include "tests/plugins/puppet.h"
#include "tests/support/row.h"

#define MUSEUM "synthetic:museum?splats=200000"

TEST(the_leaves_drawn_are_those_that_pass_all_six_planes) {
    test_session self = test_session_open(MUSEUM, "'replay': true, 'detail': 0");
    const sl_scene_info *scene = sl_scene_describe(self.scene);
    test_random random = {1};
    uint32_t counts[2] = {0};
    for (uint32_t i = 0; i < 300; i++) {
        self.frame.camera = test_museum_camera(&random);
        self.frame.camera.far = test_between(&random, 5, 80);
        test_session_step(&self, 0.01);
        sl_view view;
        CHECK_OK(sl_view_make(&self.frame.camera, scene->origin, &view, &test_error));
        for (uint32_t id = 0; id < scene->tile_count; id++) {
            if (scene->tiles[id].child_count == 0) {
                const bool is_seen = sl_view_sees(&view, &scene->tiles[id].bounds);
                assert_int_equal(sl_session_tile(self.session, id) == SL_TILE_DRAWN, is_seen);
                counts[is_seen]++;
            }
        }
    }
    assert_true(counts[0] > 1000 && counts[1] > 1000);
    test_session_close(&self);
}

/* A tile in the margin is read by a list without being wanted. */
TEST(a_cached_tile_that_a_list_takes_up_is_no_longer_offered_as_cold) {
    test_session self =
        test_session_open(MUSEUM, "'pipeline': 'async', 'raster': 'none', "
                                  "'detail': 0, 'budget': '60%', 'prefetch': 'none'");
    test_random random = {2};
    for (uint32_t i = 0; i < 200; i++) {
        if (i % 4 == 0) {
            self.frame.camera = test_museum_camera(&random);
        }
        self.frame.camera.eye[0] += 1;
        test_session_step(&self, 0.01);
    }
    const sl_counters counters = test_session_close(&self);
    assert_true(counters.evicted > 100);
    CHECK_OK(sl_counters_check(&counters, &test_error));
}

static uint32_t name_1_and_9(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                             uint32_t *urgent_count) {
    (void)self;
    tiles[0] = *urgent_count = 1;
    tiles[1] = 9;
    return request->views->time_s > 0.025 ? 2 : 0;
}

TEST(a_tile_that_is_both_urgent_and_kept_for_a_revisit_takes_its_room_once) {
    const test_puppet puppet = {.prefetch = {name_1_and_9}};
    test_session row = test_row_open(
        3, test_text("'revisit_ms': 1000, 'prefetch': {'plugin': 'puppet', 'address': '%p'}",
                     (const void *)&puppet));
    for (uint32_t i = 0; i < 4; i++) {
        test_row_look(&row, i == 0 ? 1 : 5, 1);
    }
    assert_string_equal(test_row_events(&row, SL_EVENT_PREFETCHED), "9");
    test_session_close(&row);
}

RUN_TESTS(cmocka_unit_test(the_leaves_drawn_are_those_that_pass_all_six_planes),
          cmocka_unit_test(a_cached_tile_that_a_list_takes_up_is_no_longer_offered_as_cold),
          cmocka_unit_test(a_tile_that_is_both_urgent_and_kept_for_a_revisit_takes_its_room_once))
