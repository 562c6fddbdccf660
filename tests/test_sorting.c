#include "tests/support/splats.h"

#include <splatloom/sorting.h>

static const char *const metrics[] = {"depth", "radial"};

static uint32_t *sort(const char *members, const sl_sort_request *request) {
    sl_instance *sorter = sl_instance_create(test_settings("%s", members), SL_SORTING, &test_error);
    CHECK_OK(sorter);
    uint32_t *sorted = test_alloc(request->count, sizeof *sorted);
    const sl_sorting *sorting = sorter->plugin->vtable;
    CHECK_OK(sorting->sort(sorter->self, request, sorted, &test_error));
    sl_instance_destroy(sorter);
    return sorted;
}

/* Keys ascend, ties keep the order of the input, and each slot appears once. */
static void check_order(const sl_sort_request *request, sl_metric metric, const uint32_t *sorted,
                        uint32_t seed) {
    uint32_t *places =
        test_alloc((size_t)request->pool->page_limit * SL_PAGE_SPLATS, sizeof *places);
    for (uint32_t i = 0; i < request->count; i++) {
        places[request->slots[i]] = i + 1;
    }
    float last_key = -INFINITY;
    for (uint32_t i = 0; i < request->count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, sorted[i], centre);
        const float key = sl_sort_key(request->view, metric, centre);
        CHECK(places[sorted[i]] && (key > last_key ||
                                    (key == last_key && places[sorted[i]] > places[sorted[i - 1]])),
              "seed %u: out of order at %u", seed, i);
        last_key = key;
    }
}

static const uint32_t *sort_every_way(const sl_sort_request *request, sl_metric metric,
                                      uint32_t seed) {
    const uint32_t *plain =
        sort(test_text("'sorting': {'plugin': 'qsort', 'metric': '%s'}", metrics[metric]), request);
    check_order(request, metric, plain, seed);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        for (uint32_t threads = 1; threads <= (request->count > 30000 ? 3 : 1); threads++) {
            const uint32_t *fast =
                sort(test_text("'sorting': {'metric': '%s', 'isa': '%s'}, 'threads': %u",
                               metrics[metric], *isa, threads),
                     request);
            CHECK(memcmp(fast, plain, request->count * sizeof *plain) == 0,
                  "seed %u: %s on %u threads differs from qsort", seed, *isa, threads);
        }
    }
    return plain;
}

/* Depths that a first digit spreads badly. */
static float awkward_depth(test_random *random, uint32_t style, float usual) {
    switch (style) {
    case 0:
        return 3;
    case 1:
        return (float)test_below(random, 5);
    case 2:
        return test_below(random, 500) ? usual : 1e7F;
    case 3:
        return ldexpf(test_between(random, -1, 1), (int)test_below(random, 160) - 115);
    case 4:
        return 1 + (float)test_below(random, 300) * 0x1p-23F;
    default:
        return usual;
    }
}

TEST(random_lists_are_in_exact_order) {
    const uint32_t sizes[] = {0,  1,   2,   15,  16,  17,   63,   64,
                              65, 129, 255, 256, 257, 1025, 4100, 70001};
    for (uint32_t seed = 0; seed < 8 * COUNT(sizes); seed++) {
        test_random random = {seed};
        const uint32_t style = seed / COUNT(sizes);
        const test_splats scene = test_splats_random(&random, sizes[seed % COUNT(sizes)], seed % 3,
                                                     (double[]){0, 0, 0}, 20);
        for (uint32_t i = 0; i < scene.count; i++) {
            scene.splats[i].centre[2] = awkward_depth(&random, style, scene.splats[i].centre[2]);
        }
        const test_pool made = test_pool_make(&scene, &random);
        /* Whole pages, pages with gaps, and no order at all. */
        uint32_t count = 0;
        for (uint32_t i = 0; i < scene.count; i++) {
            const uint32_t slot = made.slots[i];
            const uint32_t place = style == 7 ? test_below(&random, count + 1) : count;
            if (style != 6 || test_below(&random, 7)) {
                made.slots[count++] = made.slots[place];
                made.slots[place] = slot;
            }
        }
        const double sideways = style < 5 ? 0 : test_between(&random, -9, 9);
        const sl_camera camera =
            test_camera((double[]){0, 0, -4.3}, (double[]){sideways, sideways, 0});
        sl_view view;
        CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
        const sl_sort_request request = {&view, &made.pool, made.slots, count};
        sort_every_way(&request, SL_METRIC_DEPTH, seed);
        sort_every_way(&request, SL_METRIC_RADIAL, seed);
    }
}

/* It has each splat many times over. */
TEST(a_list_with_more_than_65536_bins_is_in_order) {
    enum { SPLATS = 20000, TIMES = 120 };
    test_random random = {1};
    const test_splats scene = test_splats_random(&random, SPLATS, 0, (double[]){0, 0, 0}, 20);
    const test_pool made = test_pool_make(&scene, &random);
    const sl_camera camera = test_camera((double[]){0, 0, -40}, (double[]){0, 0, 0});
    sl_view view;
    CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
    uint32_t *slots = test_alloc((size_t)SPLATS * TIMES, sizeof *slots);
    for (uint32_t i = 0; i < SPLATS * TIMES; i++) {
        slots[i] = made.slots[i / TIMES];
    }
    const uint32_t *once =
        sort("'sorting': 'qsort'", &(sl_sort_request){&view, &made.pool, made.slots, SPLATS});
    const uint32_t *sorted =
        sort("'threads': 2", &(sl_sort_request){&view, &made.pool, slots, SPLATS * TIMES});
    for (uint32_t i = 0; i < SPLATS * TIMES; i++) {
        CHECK(sorted[i] == once[i / TIMES], "out of order at %u", i);
    }
}

TEST(a_millimetre_is_told_apart_beside_an_outlier_and_far_from_the_origin) {
    const float offsets[] = {0, 5000};
    for (uint32_t i = 0; i < COUNT(offsets); i++) {
        const test_splats scene = test_splats_make(3);
        const float depths[] = {1e7F, 2.001F, 2};
        for (uint32_t k = 0; k < 3; k++) {
            scene.splats[k].centre[0] = 1000 * offsets[i];
            scene.splats[k].centre[2] = offsets[i] + depths[k];
        }
        const test_pool made = test_pool_make(&scene, &(test_random){1});
        const sl_camera camera = test_camera((double[]){1000 * offsets[i], 0, offsets[i]},
                                             (double[]){1000 * offsets[i] + 1, 0, offsets[i] + 5});
        sl_view view;
        CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
        for (sl_metric metric = SL_METRIC_DEPTH; metric <= SL_METRIC_RADIAL; metric++) {
            const uint32_t *sorted =
                sort_every_way(&(sl_sort_request){&view, &made.pool, made.slots, 3}, metric, i);
            assert_int_equal(sorted[0], made.slots[2]);
            assert_int_equal(sorted[1], made.slots[1]);
        }
    }
}

TEST(depth_and_radial_orders_differ_where_they_should) {
    const test_splats scene = test_splats_make(2);
    memcpy(scene.splats[0].centre, (float[]){0, 0, 5}, 3 * sizeof(float));
    memcpy(scene.splats[1].centre, (float[]){4, 0, 4}, 3 * sizeof(float));
    const test_pool made = test_pool_make(&scene, &(test_random){1});
    const sl_camera camera = test_camera((double[]){0, 0, 0}, (double[]){0, 0, 1});
    sl_view view;
    CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
    const sl_sort_request request = {&view, &made.pool, made.slots, 2};
    assert_int_equal(sort_every_way(&request, SL_METRIC_DEPTH, 0)[0], made.slots[1]);
    assert_int_equal(sort_every_way(&request, SL_METRIC_RADIAL, 0)[0], made.slots[0]);
}

TEST(counting_is_right_to_a_step_of_its_16_bits) {
    const uint32_t sizes[] = {0, 1, 300, 70001};
    for (uint32_t seed = 0; seed < 2 * COUNT(sizes); seed++) {
        const sl_metric metric = seed % 2;
        const test_splats scene =
            test_splats_random(&(test_random){seed}, sizes[seed / 2], 0, (double[]){0, 0, 0}, 20);
        const test_pool made = test_pool_make(&scene, &(test_random){seed});
        const sl_camera camera = test_camera((double[]){1, 2, -4}, (double[]){-3, 3, 0});
        sl_view view;
        CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
        const sl_sort_request request = {&view, &made.pool, made.slots, scene.count};
        const uint32_t *exact =
            sort(test_text("'sorting.metric': '%s'", metrics[metric]), &request);
        const uint32_t *rough =
            sort(test_text("'sorting': {'plugin': 'counting', 'metric': '%s'}", metrics[metric]),
                 &request);
        /* The bounds lie within 50 of the middle. */
        const double step = (metric == SL_METRIC_DEPTH ? 100.0 : 55 * 55) / 65536;
        uint64_t sum = 0;
        for (uint32_t i = 0; i < scene.count; i++) {
            float centres[2][3];
            sl_slot_centre(&made.pool, exact[i], centres[0]);
            sl_slot_centre(&made.pool, rough[i], centres[1]);
            CHECK_NEAR(sl_sort_key(&view, metric, centres[1]),
                       sl_sort_key(&view, metric, centres[0]), step);
            sum += (uint64_t)exact[i] * exact[i] - (uint64_t)rough[i] * rough[i];
        }
        assert_int_equal(sum, 0);
        assert_true(scene.count < 70000 || memcmp(exact, rough, scene.count * sizeof *exact) != 0);
    }
}

/* Splats come and go, and now and then pages change places or are filled again. */
static uint32_t change_list(test_random *random, test_pool *made, bool *listed, uint32_t *slots) {
    const uint32_t action = test_below(random, 12);
    uint32_t *page = &made->pages[test_below(random, made->page_count)];
    const uint32_t held = *page;
    if (action == 0) {
        *page = made->pages[0];
        made->pages[0] = held;
    } else if (action == 1) {
        ((sl_page *)sl_pool_page(&made->pool, held))->z[test_below(random, 9)] += 1;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < made->page_count; i++) {
        const bool whole = test_below(random, 25) == 0;
        for (uint32_t k = 0; k < made->pool.info[made->pages[i]].count; k++) {
            const uint32_t slot = made->pages[i] * SL_PAGE_SPLATS + k;
            listed[slot] ^= whole || test_below(random, 100) == 0;
            slots[count] = slot;
            count += listed[slot];
        }
    }
    if (action == 2 && count > 0) {
        const uint32_t first = slots[0];
        slots[0] = slots[count / 2];
        slots[count / 2] = first;
    }
    return action == 3 && test_below(random, 3) == 0 ? 0 : count;
}

TEST(incremental_is_exact_however_the_list_changes) {
    for (uint32_t seed = 0; seed < 6; seed++) {
        test_random random = {seed};
        const sl_metric metric = seed % 2;
        const test_splats scene = test_splats_random(&random, 5000, 0, (double[]){0, 0, 0}, 20);
        for (uint32_t i = 0; seed < 4 && i < 3 * scene.count; i++) {
            scene.splats[i / 3].centre[i % 3] = (float)test_below(&random, seed < 2 ? 3 : 30);
        }
        test_pool made = test_pool_make(&scene, &random);
        bool *listed = test_alloc((size_t)made.pool.page_limit * SL_PAGE_SPLATS, sizeof *listed);
        memset(listed, true, (size_t)made.pool.page_limit * SL_PAGE_SPLATS);
        uint32_t *slots = test_alloc(scene.count, sizeof *slots);
        uint32_t *sorted = test_alloc(scene.count, sizeof *sorted);
        sl_instance *sorter = sl_instance_create(
            test_settings("'sorting': {'plugin': 'incremental', 'metric': '%s'}", metrics[metric]),
            SL_SORTING, &test_error);
        CHECK_OK(sorter);
        sl_camera camera = test_camera((double[]){0, 0, -4}, (double[]){0, 0, 0});
        for (uint32_t frame = 0; frame < 80; frame++) {
            camera.eye[0] += metric == SL_METRIC_DEPTH || frame % 30 == 29;
            camera.target[0] += 1 + (frame % 30 == 29);
            sl_view view;
            CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
            const sl_sort_request request = {&view, &made.pool, slots,
                                             change_list(&random, &made, listed, slots)};
            memset(sorted, 0, scene.count * sizeof *sorted);
            CHECK_OK(((const sl_sorting *)sorter->plugin->vtable)
                         ->sort(sorter->self, &request, sorted, &test_error));
            check_order(&request, metric, sorted, seed);
        }
        const char *name;
        uint64_t merges = 0;
        assert_true(sl_instance_counter(sorter, 0, &name, &merges) && merges > 30);
        sl_instance_destroy(sorter);
    }
}

RUN_TESTS(cmocka_unit_test(counting_is_right_to_a_step_of_its_16_bits),
          cmocka_unit_test(incremental_is_exact_however_the_list_changes),
          cmocka_unit_test(random_lists_are_in_exact_order),
          cmocka_unit_test(a_list_with_more_than_65536_bins_is_in_order),
          cmocka_unit_test(a_millimetre_is_told_apart_beside_an_outlier_and_far_from_the_origin),
          cmocka_unit_test(depth_and_radial_orders_differ_where_they_should))
