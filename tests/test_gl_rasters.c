/* What the GL rasters promise beyond the cases of test_raster.c. */
#include "tests/support/session.h"

static const double origin[3] = {0, 0, 0};
static const char *const gl_rasters[] = {"gl-instanced", "gl-tiles"};

static sl_camera front(void) { return test_camera((double[]){0, 0, 4}, origin); }

static test_session open_drawn(const char *source, const char *raster, const char *members) {
    return test_session_open(source, test_text("'raster': '%s', 'detail': 0, %s", raster, members));
}

static void check_close(test_picture picture, test_picture expected, double least_db) {
    const double psnr = test_psnr(picture, expected);
    CHECK(psnr >= least_db, "%.1f dB, where %.0f are needed", psnr, least_db);
}

static uint64_t gpu_bytes(const test_session *own) {
    return sl_session_summary(own->session).gpu_bytes;
}

/* Faint and coloured, so that each shows, in its order. A third of them fill the screen. */
static test_splats veils(uint32_t count) {
    const test_splats scene = test_splats_random(&(test_random){8}, count, 0, origin, 2);
    for (uint32_t i = 0; i < count; i += 3) {
        memcpy(scene.splats[i].log_scale, (float[]){3, 2, i % 2 ? 3 : -4}, 3 * sizeof(float));
        scene.splats[i].opacity = 0.006F;
    }
    return scene;
}

TEST(a_view_that_overflows_the_pairs_is_right_at_once_and_then_has_room) {
    const test_splats scene = veils(1500);
    test_splats_save(&scene, "veils.ply");
    const sl_camera camera = front();
    const test_picture expected = test_reference_render(&scene, &camera, origin);
    /* The second cannot grow past 15360 pairs, and has to take fewer splats at a time. */
    const char *const limits[] = {"'1GiB'", "65536"};
    for (uint32_t i = 0; i < COUNT(limits); i++) {
        test_session own =
            open_drawn("veils.ply", "gl-tiles", test_text("'raster.max_buffer': %s", limits[i]));
        const test_picture overflowing = test_session_take(&own, camera);
        check_close(overflowing, expected, 45);
        assert_true(sl_session_figures(own.session, &own.report, true));
        const double overdraw = own.report.overdraw;
        const uint64_t tight_bytes = gpu_bytes(&own);
        check_close(test_session_take(&own, camera), overflowing, 70);
        assert_true(sl_session_figures(own.session, &own.report, true));
        CHECK_NEAR(own.report.overdraw, overdraw, 0.01);
        const uint64_t roomy_bytes = gpu_bytes(&own);
        assert_in_range(roomy_bytes - tight_bytes, i == 0 ? 16 * 30000 : 1,
                        16 * (i ? 15360 : 90000));
        check_close(test_session_take(&own, camera), overflowing, 70);
        assert_int_equal(gpu_bytes(&own), roomy_bytes);
        test_session_close(&own);
    }
}

TEST(split_buffers_and_dispatches_change_no_picture) {
    const char *source = "synthetic:museum?splats=40000";
    const sl_camera camera = test_camera((double[]){-29, 1.6, 0}, (double[]){0, 1.6, 0.2});
    for (uint32_t i = 0; i < COUNT(gl_rasters); i++) {
        test_session whole = open_drawn(source, gl_rasters[i], "'threads': 1");
        test_session split = open_drawn(source, gl_rasters[i],
                                        "'raster.max_buffer': 65536, 'culling': {'plugin': "
                                        "'gpu-compute', 'max_buffer': 65536}, "
                                        "'sorting': {'plugin': 'gpu-radix', 'max_buffer': 100000}");
        const test_picture expected = test_session_take(&whole, camera);
        check_close(test_session_take(&split, camera), expected, 70);
        assert_true(whole.report.splats > 2 * 16384);
        /* A plugin that comes late finds the pool in one piece, and binds it in parts. */
        CHECK_OK(sl_session_set_plugin(
            whole.session, SL_RASTER,
            test_settings("'raster': '%s', 'raster.max_buffer': 200000", gl_rasters[i]),
            &test_error));
        check_close(test_session_take(&whole, camera), expected, 70);
        test_session_close(&split);
        test_session_close(&whole);
    }
}

/* No pixel gets opaque, so both blend the same fragments. */
TEST(tiles_and_quads_agree_on_shadings_figures_and_a_thinned_list) {
    test_splats scene = test_splats_random(&(test_random){2}, 12000, 0, origin, 3);
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i].opacity = 0.03F;
    }
    test_splats_save(&scene, "haze.ply");
    test_session own[2];
    for (uint32_t k = 0; k < 2; k++) {
        own[k] = open_drawn(
            "haze.ply", gl_rasters[k],
            "'pipeline': 'async', 'jobs.per_million': 4000, 'background': [0.2, 0, 0.4]");
        own[k].frame.skip_drawing = true;
        for (uint32_t i = 0;
             own[k].report.frame_state != SL_FRAME_STABLE || own[k].report.stride < 2; i++) {
            assert_in_range(i, 0, 100);
            own[k].frame.camera =
                test_camera((double[]){4 * sin(i * 0.1), 0, 4 * cos(i * 0.1)}, origin);
            test_session_step(&own[k], 0.02);
        }
        own[k].frame.skip_drawing = false;
        test_session_step(&own[k], 0);
        assert_true(own[k].report.stride > 1);
    }
    check_close(test_session_picture(&own[1]), test_session_picture(&own[0]), 45);
    for (sl_shading shading = 0; shading <= SL_SHADE_OVERDRAW; shading++) {
        own[0].frame.shading = own[1].frame.shading = shading;
        check_close(test_session_take(&own[1], front()), test_session_take(&own[0], front()), 45);
        for (uint32_t k = 0; k < 2; k++) {
            assert_true(sl_session_figures(own[k].session, &own[k].report, true));
        }
        assert_true(own[0].report.overdraw > 1 && own[0].report.coverage > 0.01);
        CHECK_NEAR(own[1].report.overdraw / own[0].report.overdraw, 1, 0.005);
        CHECK_NEAR(own[1].report.coverage, own[0].report.coverage, 0.002);
    }
    test_session_close(&own[0]);
    test_session_close(&own[1]);
}

/* Behind four sheets of 0.93, less than a ten-thousandth of the light is left. */
TEST(tiles_stop_once_they_are_opaque) {
    const test_splats scene = test_splats_make(600);
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i] = (sl_splat){{0, 0, (float)i * -0.001F}, {5, 5, -5}, {1}, {1, 1, 1}, 0.93F};
    }
    test_splats_save(&scene, "sheets.ply");
    test_session own = open_drawn("sheets.ply", "gl-tiles", "'raster.timer': 'query'");
    assert_int_equal(test_session_take(&own, front()).rgb[0], 255);
    assert_true(sl_session_figures(own.session, &own.report, true));
    assert_true(own.report.overdraw == 4 && own.report.coverage == 1);
    test_session_close(&own);
}

/* More than llvmpipe lets one shader loop over. The farthest colours the rest of their tile. */
TEST(a_tile_with_seventy_thousand_splats_gets_to_its_last) {
    const test_splats scene = test_splats_make(70000);
    scene.splats[0] = (sl_splat){{0, 0, -1}, {1, 1, -5}, {1}, {1, 0.5F, 0}, 0.9F};
    test_splats_save(&scene, "crowd.ply");
    sl_camera camera = front();
    camera.width = camera.height = 16;
    test_session own = open_drawn("crowd.ply", "gl-tiles", "'threads': 1");
    check_close(test_session_take(&own, camera), test_reference_render(&scene, &camera, origin),
                45);
    test_session_close(&own);
}

/* By a raster on its own, whose pages are filled from `made` first if `refills`. */
static test_picture draw_pool(const sl_instance *user, const test_pool *made, uint32_t count,
                              bool refills, sl_camera camera) {
    const sl_raster *raster = user->plugin->vtable;
    const sl_list list = {0, made->slots, count};
    const sl_upload_request upload = {&made->pool, made->pages, refills ? made->page_count : 0,
                                      list,        0,           count};
    const test_picture picture = {test_alloc((size_t)camera.width * camera.height, 3), camera.width,
                                  camera.height};
    sl_view view;
    CHECK_OK(
        sl_view_make(&camera, origin, &view, &test_error) &&
        user->device->upload(user->device_self, &upload, &(sl_upload_result){0}, &test_error) &&
        raster->draw(user->self, &(sl_draw_request){&view, &made->pool, list, 1}, &test_error) &&
        raster->figures(user->self, true, &(sl_draw_figures){0}) &&
        raster->read(user->self, picture.rgb, &test_error));
    return picture;
}

/* Two scenes that differ only in their harmonics take turns in the same pages. */
TEST(cached_colours_are_close_and_owe_nothing_to_earlier_frames) {
    const test_splats scene = test_splats_random(&(test_random){4}, 3000, 3, origin, 2);
    const test_pool first = test_pool_make(&scene, &(test_random){1});
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i].sh[i % 9] += 1;
    }
    const test_pool second = test_pool_make(&scene, &(test_random){1});
    const sl_camera behind = test_camera((double[]){-2, 1, -3}, origin);
    const struct {
        const test_pool *made;
        bool refills;
        sl_camera camera;
    } steps[] = {{&first, true, front()},  {&first, false, front()}, {&second, true, front()},
                 {&second, false, behind}, {&first, true, behind},   {&first, false, front()}};
    for (uint32_t k = 0; k < COUNT(gl_rasters); k++) {
        sl_instance *users[2];
        for (uint32_t caches = 0; caches < 2; caches++) {
            const sl_settings *settings = test_settings("'raster': '%s', 'raster.sh_cache': %s",
                                                        gl_rasters[k], caches ? "true" : "false");
            users[caches] = sl_instance_create(settings, SL_RASTER, &test_error);
            CHECK_OK(users[caches]);
            const sl_raster *raster = users[caches]->plugin->vtable;
            CHECK_OK(raster->prepare(users[caches]->self, &first.pool, &test_error));
        }
        test_picture pictures[2][COUNT(steps)];
        for (uint32_t i = 0; i < COUNT(steps); i++) {
            for (uint32_t caches = 0; caches < 2; caches++) {
                pictures[caches][i] = draw_pool(users[caches], steps[i].made, scene.count,
                                                steps[i].refills, steps[i].camera);
            }
            check_close(pictures[1][i], pictures[0][i], 45);
        }
        check_close(pictures[1][1], pictures[1][0], INFINITY);
        check_close(pictures[1][5], pictures[1][0], INFINITY);
        assert_true(isfinite(test_psnr(pictures[1][0], pictures[0][0])));
        sl_instance_destroy(users[0]);
        sl_instance_destroy(users[1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_view_that_overflows_the_pairs_is_right_at_once_and_then_has_room),
          cmocka_unit_test(split_buffers_and_dispatches_change_no_picture),
          cmocka_unit_test(tiles_and_quads_agree_on_shadings_figures_and_a_thinned_list),
          cmocka_unit_test(tiles_stop_once_they_are_opaque),
          cmocka_unit_test(a_tile_with_seventy_thousand_splats_gets_to_its_last),
          cmocka_unit_test(cached_colours_are_close_and_owe_nothing_to_earlier_frames))
