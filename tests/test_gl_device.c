/* Lists on the GPU, in whole sessions: what moves, what is shared, what comes late. */
#include "tests/support/command.h"
#include "tests/support/gl_spy.h"
#include "tests/support/session.h"

#include "app/metrics.h"

#define MUSEUM "synthetic:museum?splats=20000"
#define ALL_ON_GPU "'culling': 'gpu-compute', 'sorting': 'gpu-radix'"
#define QUERIES "'culling.timer': 'query', 'sorting.timer': 'query', 'raster.timer': 'query'"

enum { CULLS = 1, SORTS = 2, DRAWS = 4, PLACEMENTS = 8 }; /* on the GPU */

enum { LATE_FRAMES = SL_DRAWS_IN_FLIGHT / 2 }; /* each culls and sorts */

static const char *const gl_rasters[] = {"gl-instanced", "gl-tiles"};

static test_session open_placed(uint32_t placement, const char *members) {
    return test_session_open(
        MUSEUM, test_text("'culling': '%s', 'sorting': '%s', 'raster': '%s', 'detail': 0, "
                          "'prefetch': 'none', %s",
                          placement & CULLS ? "gpu-compute" : "cpu-simd",
                          placement & SORTS ? "gpu-radix" : "radix",
                          placement & DRAWS ? "gl-instanced" : "none", members));
}

static sl_camera looking(double yaw) {
    sl_camera camera = test_camera((double[]){0, 1.6, 0}, (double[]){cos(yaw), 1.6, sin(yaw)});
    camera.width = 48;
    camera.height = 30;
    return camera;
}

/* It sees the whole museum. */
static sl_camera from_afar(double shift, double turn) {
    sl_camera camera = test_camera((double[]){20 + shift, 30, 70}, (double[]){shift + turn, 0, 0});
    camera.width = 48;
    camera.height = 30;
    return camera;
}

static void settle(test_session *own, sl_camera camera) {
    own->frame.camera = camera;
    do {
        test_session_step(own, 0.1);
    } while (own->report.loading_tiles > 0 || !own->report.is_final);
    assert_true(sl_session_figures(own->session, &own->report, true));
}

TEST(a_list_moves_only_where_two_stages_differ_and_is_counted) {
    for (uint32_t placement = 0; placement < PLACEMENTS; placement++) {
        test_gl_watch();
        test_session own = open_placed(placement, "'pipeline': 'async', 'jobs.batch': 30000");
        const uint64_t rehearsed_bytes = test_gl.written_bytes;
        settle(&own, from_afar(0, 0));
        const sl_counters before = test_session_counters(&own);
        settle(&own, from_afar(0, 1));
        const sl_counters after = test_session_counters(&own);
        assert_int_equal(own.report.splats, 20000);
        const uint32_t at[] = {placement & CULLS, placement & SORTS, placement & DRAWS};
        assert_int_equal(after.uploaded_bytes - before.uploaded_bytes,
                         80000 * ((!at[0] && at[1]) + (!at[1] && at[2])));
        assert_int_equal(after.downloaded_bytes - before.downloaded_bytes,
                         80000 * ((at[0] && !at[1]) + (at[1] && !at[2])));
        assert_true(after.culls == before.culls + 1 && after.sorts == before.sorts + 1);

        /* The pool went up once. Beyond what was counted, GL got only counts and uniforms. */
        assert_in_range(after.uploaded_bytes, placement ? after.loaded_bytes : 0,
                        placement ? after.loaded_bytes * 3 / 2 : 0);
        assert_in_range(test_gl.written_bytes - rehearsed_bytes, after.uploaded_bytes,
                        after.uploaded_bytes + 4000);

        const test_spy still = test_gl;
        own.frame.skip_unchanged = true;
        test_session_step(&own, 0.1);
        assert_true(test_gl.dispatches == still.dispatches &&
                    test_gl.written_bytes == still.written_bytes && own.report.splats == 20000);
        test_session_close(&own);
        assert_true(test_gl.fences == 0 && test_gl_objects().count == 0);
    }
}

TEST(nothing_waits_for_a_gpu_that_is_behind_and_its_figures_come_late) {
    test_session plain = open_placed(0, "'threads': 1");
    for (uint32_t k = 0; k < COUNT(gl_rasters); k++) {
        test_gl_watch();
        test_session own = test_session_open(
            MUSEUM, test_text(ALL_ON_GPU ", 'raster': '%s', 'detail': 0, " QUERIES, gl_rasters[k]));
        for (uint32_t i = 0; i <= SL_DRAWS_IN_FLIGHT; i++) {
            settle(&own, looking(i < 2 ? 0.3 * i : 0.01 * i));
        }
        test_gl = (test_spy){.is_behind = true};
        sl_frame_report *reports = test_alloc(LATE_FRAMES, sizeof *reports);
        for (uint32_t i = 0; i < LATE_FRAMES; i++) {
            own.frame.camera = looking(0.1 * i);
            own.frame.skip_drawing = i % 2;
            test_session_step(&own, 0.01);
            reports[i] = own.report;
            assert_false(sl_session_figures(own.session, &reports[i], false));
            assert_true(isnan(own.report.stage_ms[SL_STAGE_CULL]) && own.report.late.counting_work);
        }
        assert_true(test_gl.waits == 0 && test_gl.allocations == 0 && test_gl.dispatches > 0);
        /* Asking twice changes nothing. */
        for (uint32_t i = 0; i < 2 * LATE_FRAMES; i++) {
            sl_frame_report *report = &reports[i / 2];
            assert_true(sl_session_figures(own.session, report, true));
            settle(&plain, looking(0.1 * (double)(i >> 1)));
            assert_int_equal(report->splats, plain.report.splats);
            const double *ms = report->stage_ms;
            assert_true(ms[SL_STAGE_CULL] >= 0 && ms[SL_STAGE_SORT] >= 0);
            assert_true(!report->drawn || ms[SL_STAGE_FRAME] > ms[SL_STAGE_CULL] +
                                                                   ms[SL_STAGE_SORT] +
                                                                   ms[SL_STAGE_DRAW]);
        }
        assert_int_equal(test_session_close(&own).downloaded_bytes, 0);
    }
    test_session_close(&plain);
}

/* Sudden turns, and a spin that outruns the jobs. */
static sl_counters fly(uint32_t placement, const char *members) {
    test_session own = open_placed(
        placement, test_text("'pipeline': 'async', 'budget': '60%%', 'jobs': {'jitter': 60, "
                             "'per_million': 2000}, %s",
                             members));
    own.frame.skip_drawing = true;
    for (uint32_t i = 0; i < 70; i++) {
        own.frame.camera = looking(i < 30 ? M_PI * floor(i / 10.0) : pow(i - 30, 2) / 250);
        test_session_step(&own, 1.0 / 60);
    }
    const sl_counters counters = test_session_close(&own);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    return counters;
}

TEST(the_frame_contract_runs_the_same_course_wherever_the_lists_are) {
    test_gl_watch();
    const sl_counters host = fly(0, "'threads': 1");
    assert_true(host.dropped_batches && host.proxy_frames && host.thinned_frames && host.commits);
    for (uint32_t placement = 1; placement < 4; placement++) {
        const sl_counters placed = fly(DRAWS | placement, "'threads': 2");
#define SAME(name) assert_int_equal(placed.name, host.name)
        SAME(jobs), SAME(culls), SAME(commits), SAME(dropped_batches), SAME(reused_frames);
        SAME(proxy_frames), SAME(thinned_frames), SAME(blank_frames), SAME(evicted);
        if (placement == (CULLS | SORTS)) {
            test_gl.is_behind = true;
            const sl_counters behind = fly(DRAWS | placement, QUERIES);
            assert_memory_equal(&placed, &behind, sizeof placed);
            test_gl.is_behind = false;
        }
        fly(DRAWS | placement, "'clock': 'wall'");
    }
    assert_int_equal(test_gl.other_thread, 0);
}

TEST(a_failure_on_the_gpu_leaves_the_active_list_as_it_was) {
    for (uint32_t placement = 1; placement < 4; placement++) {
        test_gl_watch();
        test_session own = open_placed(DRAWS | placement, "'threads': 1");
        test_session_take(&own, from_afar(0, 1));
        const test_picture first = test_session_take(&own, from_afar(0, 0));
        own.frame.camera = from_afar(0, 1e-4);
        test_gl.is_full = true;
        assert_false(sl_session_frame(own.session, &own.frame, &own.report, &test_error));
        CHECK_HAS(test_error.message, "OpenGL ran out of memory");
        assert_true(own.report.drawn && own.report.frame_state == SL_FRAME_REUSED);
        assert_string_equal(own.report.drops[0].reason, "failed");
        assert_true(test_psnr(first, test_session_picture(&own)) > 50);
        assert_true(isinf(test_psnr(first, test_session_take(&own, from_afar(0, 0)))));
        test_session_close(&own);
    }
}

TEST(a_translation_or_a_turn_gives_the_picture_of_a_fresh_sort) {
    test_session own = open_placed(CULLS | SORTS | DRAWS, "'threads': 1");
    test_session plain = open_placed(DRAWS, "'threads': 1");
    /* All stay in view through the first turn, and then some leave. */
    const double shifts[] = {0, 1, 1, 2, 80, 81};
    for (uint32_t i = 0; i < COUNT(shifts); i++) {
        const sl_camera camera = from_afar(shifts[i], i < 2 ? 0 : 8);
        assert_true(
            isinf(test_psnr(test_session_take(&own, camera), test_session_take(&plain, camera))));
        assert_int_equal(plain.report.splats < 20000, shifts[i] >= 80);
    }
    test_session_close(&plain);
    test_session_close(&own);
}

static void swap(test_session *own, sl_kind kind, const char *plugin) {
    const sl_settings *settings = test_settings("'%s': '%s'", sl_kind_name(kind), plugin);
    CHECK_OK(sl_session_set_plugin(own->session, kind, settings, &test_error));
}

TEST(the_device_lasts_as_long_as_any_plugin_of_its_own_session) {
    test_gl_watch();
    test_session own = open_placed(CULLS | SORTS | DRAWS, QUERIES);
    const test_picture first = test_session_take(&own, looking(0));
    const uint64_t held_bytes = test_gl_objects().bytes;
    /* The peak has a buffer and its larger successor at once. */
    assert_in_range(sl_session_summary(own.session).gpu_bytes, held_bytes - 1024,
                    held_bytes * 5 / 4);

    test_session other = test_session_open("synthetic:museum?splats=9000&seed=2",
                                           ALL_ON_GPU ", 'raster': 'gl-tiles'");
    assert_true(test_psnr(first, test_session_take(&other, looking(0))) < 30);
    const uint64_t uploaded_bytes = test_session_counters(&own).uploaded_bytes;
    swap(&own, SL_RASTER, "gl-tiles");
    assert_true(test_psnr(first, test_session_take(&own, looking(0))) > 45);
    assert_true(sl_session_texture(own.session) != 0 &&
                sl_session_texture(own.session) != sl_session_texture(other.session));
    assert_int_equal(test_session_counters(&own).uploaded_bytes, uploaded_bytes);
    test_session_close(&other);

    test_gl.is_behind = true;
    own.frame.camera = looking(0.1);
    test_session_step(&own, 0.01);
    swap(&own, SL_RASTER, "none");
    swap(&own, SL_CULLING, "cpu-simd");
    swap(&own, SL_SORTING, "radix");
    assert_true(test_gl.fences == 0 && test_gl_objects().count == 0);
    assert_true(sl_session_figures(own.session, &own.report, false) &&
                own.report.stage_ms[SL_STAGE_SORT] >= 0);
    settle(&own, looking(1));
    swap(&own, SL_SORTING, "gpu-radix");
    swap(&own, SL_RASTER, "gl-instanced");
    assert_true(isinf(test_psnr(first, test_session_take(&own, looking(0)))));
    CHECK_OK(sl_session_set_scene(own.session, own.scene, &test_error));
    assert_true(isinf(test_psnr(first, test_session_take(&own, looking(0)))));
    test_session_close(&own);
}

TEST(run_reports_true_counts_and_times_for_the_gpu) {
    test_write_text("g.json",
                    test_json("{'scene': '" MUSEUM "', 'size': [48, 30], 'camera.frames': 20, "
                              "'quality': false, 'draw_frames': 2, 'raster': 'gl-instanced', "
                              "'variants': [{'name': 'cpu'}, {" ALL_ON_GPU ", " QUERIES "}]}"));
    test_succeeds("splatloom run g.json --out g");
    const double splats = sl_result_number(test_run("g", 0), "mean_splats");
    const cJSON *run = test_run("g", 1);
    assert_true(splats > 0 && splats == sl_result_number(run, "mean_splats"));
    assert_true(sl_result_number(run, "counters.downloaded_bytes") == 0);
    const double culls = sl_result_number(run, "counters.culls");
    assert_true(culls > 10 && sl_result_number(run, "timings_ms.cull.samples") == culls &&
                sl_result_number(run, "timings_ms.sort.samples") == culls);
}

RUN_TESTS(cmocka_unit_test(a_list_moves_only_where_two_stages_differ_and_is_counted),
          cmocka_unit_test(nothing_waits_for_a_gpu_that_is_behind_and_its_figures_come_late),
          cmocka_unit_test(the_frame_contract_runs_the_same_course_wherever_the_lists_are),
          cmocka_unit_test(a_failure_on_the_gpu_leaves_the_active_list_as_it_was),
          cmocka_unit_test(a_translation_or_a_turn_gives_the_picture_of_a_fresh_sort),
          cmocka_unit_test(the_device_lasts_as_long_as_any_plugin_of_its_own_session),
          cmocka_unit_test(run_reports_true_counts_and_times_for_the_gpu))
