/* The order in which `motion` names missing tiles. */
#include "tests/support/test.h"

#include <splatloom/prefetch.h>

enum { TILES = 41 };

/* A still camera looks along a row of tiles, the first nearest. Returns the urgent count. */
static uint32_t choose(bool has_groups, const bool is_resident[TILES], uint32_t named[TILES]) {
    sl_tile tiles[TILES] = {{{{-1, -1, 0}, {1, 1, 2 * TILES}}, 1, TILES - 1}};
    uint32_t wanted[TILES];
    for (uint32_t id = 1; id < TILES; id++) {
        const float z = 2 * (float)id;
        tiles[id] = (sl_tile){{{-1, -1, z}, {1, 1, z + 1}},
                              .splat_count = 256,
                              .source_group = has_groups ? 1 + id % 4 : 0};
        wanted[TILES - 1 - id] = id;
    }
    const sl_camera camera = test_camera((double[]){0, 0, 0}, (double[]){0, 0, 1});
    sl_view view;
    CHECK_OK(sl_view_make(&camera, (double[]){0, 0, 0}, &view, &test_error));
    const sl_prefetch_request request = {&view,
                                         1,
                                         tiles,
                                         TILES,
                                         (uint32_t[TILES]){0},
                                         wanted,
                                         TILES - 1,
                                         is_resident,
                                         .page_bytes = 8192};
    sl_instance *motion = sl_instance_create(test_settings("%s", ""), SL_PREFETCH, &test_error);
    CHECK_OK(motion);
    uint32_t urgent_count = 0;
    assert_int_equal(((const sl_prefetch *)motion->plugin->vtable)
                         ->choose(motion->self, &request, named, &urgent_count),
                     TILES - 1);
    sl_instance_destroy(motion);
    return urgent_count;
}

static const char *first_named(bool has_groups, uint32_t *urgent_count) {
    uint32_t named[TILES];
    *urgent_count = choose(has_groups, (bool[TILES]){0}, named);
    return test_text("%u %u %u %u %u", named[0], named[1], named[2], named[9], named[10]);
}

TEST(the_largest_on_screen_go_first) {
    uint32_t urgent_count = 0;
    assert_string_equal(first_named(false, &urgent_count), "1 2 3 10 11");
}

TEST(tiles_of_one_transfer_go_together_and_at_once) {
    uint32_t urgent_count = 0;
    assert_string_equal(first_named(true, &urgent_count), "1 5 9 37 2");
    assert_int_equal(urgent_count, TILES - 1);
}

/* Otherwise, where not all fit, each frame would load what the one before evicted. */
TEST(only_urgent_tiles_go_before_those_that_are_there) {
    uint32_t named[TILES];
    const uint32_t urgent_count = choose(false, (bool[TILES]){[TILES - 1] = true}, named);
    assert_in_range(urgent_count, 1, TILES - 3);
    assert_int_equal(named[urgent_count], TILES - 1);
}

RUN_TESTS(cmocka_unit_test(only_urgent_tiles_go_before_those_that_are_there),
          cmocka_unit_test(the_largest_on_screen_go_first),
          cmocka_unit_test(tiles_of_one_transfer_go_together_and_at_once))
