/* What `audit` says of lists whose faults are known. */
#include "app/experiment/audit.h"
#include "app/metrics.h"
#include "tests/support/command.h"

static const double origin[3] = {0, 0, 0};

TEST(it_finds_the_splats_that_the_reference_draws) {
    for (uint32_t seed = 0; seed < 6; seed++) {
        test_splats scene = test_splats_random(&(test_random){seed}, 3000, seed % 3, origin, 5);
        scene.antialiased = seed % 2;
        for (uint32_t i = 0; i < scene.count; i++) {
            /* Large enough that none falls between the pixels. */
            scene.splats[i].log_scale[0] = scene.splats[i].log_scale[1] = -1 - (float)(i % 3) / 2;
            scene.splats[i].log_scale[2] = -(float)(i % 3);
        }
        const test_pool made = test_pool_make(&scene, &(test_random){seed});
        const sl_camera camera = test_camera((double[]){1, 0.5 * seed, 2}, origin);
        sl_view view;
        CHECK_OK(sl_view_make(&camera, origin, &view, &test_error));
        double drawn[2] = {0, 0};
        for (uint32_t i = 0; i < scene.count; i++) {
            drawn[i >= 1000] += test_reference_draws(&scene, i, &camera);
        }
        sl_audit audit = {0};
        CHECK_OK(sl_audit_add(
            &audit, &(sl_listing){&view, &made.pool, made.pages, made.page_count, made.slots, 1000},
            &test_error));
        assert_true(drawn[0] + drawn[1] > 100 && drawn[0] + drawn[1] < 2900);
        CHECK_NEAR(audit.shown, drawn[0] + drawn[1], 3);
        CHECK_NEAR(audit.dropped, drawn[1], 3);
        CHECK_NEAR(audit.needless, 1000 - drawn[0], 3);
    }
}

TEST(it_measures_how_far_an_order_is_off) {
    const float depths[] = {1, 2, 5, 3, 4.5F, 5, 6};
    const test_splats scene = test_splats_make(COUNT(depths));
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i].centre[2] = depths[i];
    }
    const test_pool made = test_pool_make(&scene, &(test_random){1});
    const sl_camera camera = test_camera(origin, (double[]){0, 0, 1});
    sl_view view;
    CHECK_OK(sl_view_make(&camera, origin, &view, &test_error));
    sl_audit audit = {0};
    CHECK_OK(sl_audit_add(
        &audit,
        &(sl_listing){&view, &made.pool, made.pages, made.page_count, made.slots, scene.count},
        &test_error));
    assert_true(audit.misordered == 2 && audit.worst_depth == 2);
}

TEST(run_tells_exact_plugins_from_approximate_ones) {
    test_write_text(
        "a.json",
        test_json(
            "{'scene': 'synthetic:museum?splats=60000', 'size': [160, 100], 'camera.frames': 6, "
            "'draw_frames': 2, "
            "'detail': 0, 'quality': false, 'audit': true, 'variants': [{}, {'sorting': "
            "'counting'}, "
            "{'culling.min_contribution': 0.5}, {'culling': 'none'}, "
            "{'culling': 'gpu-compute', 'sorting': 'gpu-radix', 'raster': 'gl-instanced'}]}"));
    CHECK_HAS(test_succeeds("splatloom run a.json --out a").out, "Splats wrongly dropped");
    double needless[5];
    for (int32_t i = 0; i < 5; i++) {
        const cJSON *run = test_run("a", i);
        assert_true(sl_result_number(run, "audit.samples") == 2);
        assert_int_equal(sl_result_number(run, "audit.order_error") > 0, i == 1);
        assert_int_equal(sl_result_number(run, "audit.wrongly_dropped") > 0, i == 2);
        assert_true(sl_result_number(run, "counters.downloaded_bytes") == 0);
        needless[i] = sl_result_number(run, "audit.needlessly_kept");
    }
    assert_true(needless[3] > 2 * needless[0] && needless[0] > 0);
    CHECK_NEAR(needless[4], needless[0], 0.001);
}

RUN_TESTS(cmocka_unit_test(it_finds_the_splats_that_the_reference_draws),
          cmocka_unit_test(it_measures_how_far_an_order_is_off),
          cmocka_unit_test(run_tells_exact_plugins_from_approximate_ones))
