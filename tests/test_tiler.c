#include "formats/tiler.h"
#include "tests/support/splats.h"

/* Returns the volume of the pages' boxes, having checked that the tiles hold each point once. */
static double check_tiling(sl_point *points, uint32_t count) {
    sl_tiling tiling = {0};
    CHECK_OK(sl_tile_points(&test_host, points, count, &tiling, &test_error));
    bool *seen = test_alloc(count, sizeof *seen);
    uint32_t total = 0;
    uint32_t pages = 0;
    double volume = 0;
    for (uint32_t id = 0; id < tiling.count; id++) {
        const sl_tile *tile = &tiling.tiles[id];
        assert_in_range(tile->splat_count, 0, tile->child_count ? 0 : SL_TILE_SPLATS);
        for (uint32_t first = 0; first < tile->splat_count; first += SL_PAGE_SPLATS, pages++) {
            sl_page page = {0};
            uint32_t used = 0;
            for (; used < SL_PAGE_SPLATS && first + used < tile->splat_count; used++, total++) {
                const sl_point *point = &points[tiling.firsts[id] + first + used];
                assert_false(seen[point->index]);
                seen[point->index] = true;
                sl_packed_splat packed = {{point->centre[0], point->centre[1], point->centre[2]}};
                sl_page_put(&page, used, &packed, 0);
            }
            const sl_bounds box = sl_page_bounds(&page, used);
            volume +=
                (box.max[0] - box.min[0]) * (box.max[1] - box.min[1]) * (box.max[2] - box.min[2]);
        }
    }
    assert_int_equal(total, count);
    assert_int_equal(pages, sl_pages_for(count));
    free(tiling.tiles);
    free(tiling.firsts);
    return volume;
}

TEST(pages_are_full_and_do_not_overlap) {
    const uint32_t counts[] = {0, 1, 256, 257, 4096, 4097, 8192, 50001};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        test_random random = {i};
        sl_point *points = test_alloc(counts[i], sizeof *points);
        for (uint32_t k = 0; k < counts[i]; k++) {
            points[k] = (sl_point){{test_between(&random, -1, 1), test_between(&random, 0, 1),
                                    test_between(&random, -5, -4)},
                                   k};
        }
        assert_true(check_tiling(points, counts[i]) <= 2);
    }
}

TEST(points_in_one_place_keep_their_order) {
    enum { POINTS = 20000 };
    sl_point *points = test_alloc(POINTS, sizeof *points);
    for (uint32_t k = 0; k < POINTS; k++) {
        points[k] = (sl_point){{(float)(k % 3), 0, 0}, k};
    }
    check_tiling(points, POINTS);
    uint32_t next[3] = {0, 1, 2};
    for (uint32_t k = 0; k < POINTS; k++) {
        assert_int_equal(points[k].index, next[points[k].index % 3]);
        next[points[k].index % 3] += 3;
    }
}

RUN_TESTS(cmocka_unit_test(pages_are_full_and_do_not_overlap),
          cmocka_unit_test(points_in_one_place_keep_their_order))
