#include "formats/lod/points.h"
#include "tests/support/test.h"

TEST(cells_hold_each_point_once_and_do_not_overlap) {
    const uint32_t counts[] = {0, 1, 256, 257, 4097, 50001};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        test_random random = {i};
        sl_point *points = test_alloc(counts[i], sizeof *points);
        bool *seen = test_alloc(counts[i], sizeof *seen);
        for (uint32_t k = 0; k < counts[i]; k++) {
            points[k] = (sl_point){{test_between(&random, -1, 1), test_between(&random, 0, 1),
                                    test_between(&random, -5, -4)},
                                   k};
        }
        sl_points_order(points, test_alloc(counts[i], sizeof *points), counts[i], 256);
        double volume = 0;
        for (uint32_t first = 0; first < counts[i]; first += 256) {
            sl_bounds box = sl_bounds_empty();
            for (uint32_t k = first; k < first + 256 && k < counts[i]; k++) {
                const float *at = points[k].centre;
                sl_bounds_add(&box, &(sl_bounds){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}});
                assert_false(seen[points[k].index]);
                seen[points[k].index] = true;
            }
            volume +=
                (box.max[0] - box.min[0]) * (box.max[1] - box.min[1]) * (box.max[2] - box.min[2]);
        }
        assert_true(volume <= 2);
    }
}

TEST(points_in_one_place_keep_their_order) {
    enum { POINTS = 20000 };
    sl_point *points = test_alloc(POINTS, sizeof *points);
    for (uint32_t k = 0; k < POINTS; k++) {
        points[k] = (sl_point){{(float)(k % 3), 0, 0}, k};
    }
    sl_points_order(points, test_alloc(POINTS, sizeof *points), POINTS, 256);
    uint32_t next[3] = {0, 1, 2};
    for (uint32_t k = 0; k < POINTS; k++) {
        assert_int_equal(points[k].index, next[points[k].index % 3]);
        next[points[k].index % 3] += 3;
    }
}

RUN_TESTS(cmocka_unit_test(cells_hold_each_point_once_and_do_not_overlap),
          cmocka_unit_test(points_in_one_place_keep_their_order))
