#include "tests/support/reference.h"

#include <splatloom/culling.h>

typedef struct list {
    uint32_t *slots;
    uint32_t count;
} list;

static list cull(const char *members, const sl_cull_request *request) {
    sl_instance *culler = sl_instance_create(test_settings("%s", members), SL_CULLING, &test_error);
    CHECK_OK(culler);
    list kept = {test_alloc((size_t)request->page_count * SL_PAGE_SPLATS, sizeof(uint32_t))};
    const sl_culling *culling = culler->plugin->vtable;
    CHECK_OK(culling->cull(culler->self, request, kept.slots, &kept.count, &test_error));
    sl_instance_destroy(culler);
    return kept;
}

/* Returns what cpu-scalar keeps, having checked that every build of cpu-simd keeps the same. */
static list cull_every_way(const test_pool *made, const sl_camera *camera, uint32_t seed) {
    sl_view view;
    CHECK_OK(sl_view_make(camera, (double[]){0, 0, 0}, &view, &test_error));
    const sl_cull_request request = {&view, &made->pool, made->pages, made->page_count};
    const list plain = cull("'culling': 'cpu-scalar'", &request);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        const list fast =
            cull(test_text("'culling.isa': '%s', 'threads': %u", *isa, 1 + seed % 3), &request);
        CHECK(fast.count == plain.count &&
                  memcmp(fast.slots, plain.slots, plain.count * sizeof *plain.slots) == 0,
              "seed %u: %s keeps other splats than cpu-scalar", seed, *isa);
    }
    return plain;
}

/* Returns how many splats the reference draws. */
static uint32_t check_nothing_is_lost(const test_splats *scene, const test_pool *made,
                                      const sl_camera *camera, list kept, uint32_t seed) {
    uint32_t next = 0;
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        const bool is_kept = next < kept.count && kept.slots[next] == made->slots[i];
        const bool is_drawn = test_reference_draws(scene, i, camera);
        CHECK(is_kept || !is_drawn, "seed %u: splat %u shows, but was culled", seed, i);
        next += is_kept;
        drawn += is_drawn;
    }
    CHECK(next == kept.count, "seed %u: the list is not in the order of the pages", seed);
    return drawn;
}

TEST(random_scenes_lose_no_splat_that_the_reference_draws) {
    uint64_t totals[3] = {0, 0, 0};
    for (uint32_t seed = 0; seed < 120; seed++) {
        test_random random = {seed};
        const double far_off = seed % 4 == 0 ? 3e5 : 0;
        const double middle[3] = {far_off, 0, -far_off};
        const test_splats scene = test_splats_random(
            &random, seed < 20 ? seed : test_below(&random, 6000), seed % 4, middle, 10);
        for (uint32_t i = 0; i < scene.count; i += 1 + test_below(&random, 900)) {
            scene.splats[i].log_scale[i % 3] = test_between(&random, -1, 2);
            scene.splats[i].opacity = test_between(&random, 0, 60);
        }
        sl_camera camera = test_camera(middle, middle);
        for (uint32_t k = 0; k < 3; k++) {
            camera.eye[k] += test_between(&random, -12, 12) + 1e-3;
            camera.target[k] += test_between(&random, -5, 5);
            camera.up[k] = test_between(&random, -1, 1);
        }
        camera.fov_deg = test_between(&random, 10, 140);
        camera.near = test_between(&random, 0.01, 3);
        camera.far = seed % 2 ? INFINITY : test_between(&random, 5, 25);
        camera.width = 40 + test_below(&random, 200);
        const test_pool made = test_pool_make(&scene, &random);
        const list kept = cull_every_way(&made, &camera, seed);
        totals[0] += check_nothing_is_lost(&scene, &made, &camera, kept, seed);
        totals[1] += kept.count;
        totals[2] += scene.count;
    }
    /* Keeping everything would lose nothing either. */
    CHECK(totals[0] > totals[2] / 10 && 5 * totals[1] < 6 * totals[0],
          "%.0f drawn and %.0f kept of %.0f", (double)totals[0], (double)totals[1],
          (double)totals[2]);
}

/* Each of these shows, and would be lost by a test of its 3 sigma sphere. */
TEST(footprints_reach_further_than_spheres) {
    const sl_camera camera = test_camera((double[]){0, 0, 0}, (double[]){0, 0, -1});
    const float edge = 1.6F * tanf((float)M_PI / 6);
    const test_splats scene = test_splats_make(2);
    /* A speck just off screen, which only the dilation brings in. */
    scene.splats[0] =
        (sl_splat){{100 * edge * (1 + 1.2F / 80), 0.6F, -100}, {-9, -9, -9}, {1}, {0}, 1};
    /* A ball well off screen, which the projection stretches. */
    scene.splats[1] = (sl_splat){{10 * edge + 5, 0, -10}, {0, 0, 0}, {1}, {0}, 1};
    const test_pool made = test_pool_make(&scene, &(test_random){1});
    const list kept = cull_every_way(&made, &camera, 0);
    assert_int_equal(check_nothing_is_lost(&scene, &made, &camera, kept, 0), 2);
}

TEST(threads_give_the_same_list_on_a_large_scene) {
    test_random random = {1};
    const test_splats scene = test_splats_random(&random, 20000, 0, (double[]){0, 0, 0}, 10);
    test_pool made = test_pool_make(&scene, &random);
    test_pool_repeat(&made, 17000, &random);
    const sl_camera camera = test_camera((double[]){0, 0, 5}, (double[]){0, 0, 0});
    assert_in_range(cull_every_way(&made, &camera, 1).count, 100000, 3000000);
}

TEST(a_floor_drops_the_splats_that_add_less) {
    test_splats scene = test_splats_random(&(test_random){3}, 5000, 0, (double[]){0, 0, 0}, 10);
    const test_pool made = test_pool_make(&scene, &(test_random){3});
    const sl_camera camera = test_camera((double[]){0, 0, 40}, (double[]){0, 0, 0});
    sl_view view;
    CHECK_OK(sl_view_make(&camera, scene.origin, &view, &test_error));
    const sl_cull_request request = {&view, &made.pool, made.pages, made.page_count};
    const list plain =
        cull("'culling': {'plugin': 'cpu-scalar', 'min_contribution': 0.002}", &request);
    assert_in_range(plain.count, 500, 4500);
    for (uint32_t i = 0, next = 0; i < scene.count; i++) {
        const bool is_kept = next < plain.count && plain.slots[next] == made.slots[i];
        const double radius_px = sl_slot_radius(&made.pool, made.slots[i]) * view.focal_px /
                                 (40 - scene.splats[i].centre[2]);
        const double adds = scene.splats[i].opacity * M_PI * pow(radius_px / 3, 2);
        CHECK(is_kept ? adds > 0.00199 : adds < 0.00201, "splat %u adds %g", i, adds);
        next += is_kept;
    }
    for (const char *const *isa = test_isas(); *isa; isa++) {
        const list fast =
            cull(test_text("'culling': {'isa': '%s', 'min_contribution': 0.002}", *isa), &request);
        assert_int_equal(fast.count, plain.count);
        assert_memory_equal(fast.slots, plain.slots, plain.count * sizeof *plain.slots);
    }
}

TEST(none_keeps_every_splat_and_no_junk) {
    const test_splats scene = test_splats_make(3000);
    const test_pool made = test_pool_make(&scene, &(test_random){2});
    const list kept = cull("'culling': 'none'",
                           &(sl_cull_request){NULL, &made.pool, made.pages, made.page_count});
    assert_int_equal(kept.count, scene.count);
    assert_memory_equal(kept.slots, made.slots, scene.count * sizeof *made.slots);
}

RUN_TESTS(cmocka_unit_test(random_scenes_lose_no_splat_that_the_reference_draws),
          cmocka_unit_test(footprints_reach_further_than_spheres),
          cmocka_unit_test(threads_give_the_same_list_on_a_large_scene),
          cmocka_unit_test(a_floor_drops_the_splats_that_add_less),
          cmocka_unit_test(none_keeps_every_splat_and_no_junk))
