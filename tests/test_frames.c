/* The frame contract, judged from the pixels and from GL's own books. */
#include "app/metrics.h"
#include "base/process.h"
#include "tests/support/command.h"
#include "tests/support/gl_spy.h"
#include "tests/support/session.h"

#include <malloc.h>

#define MUSEUM "synthetic:museum?splats=60000"

static test_session open_drawn(const char *source, const char *members) {
    return test_session_open(source, test_text("'raster': 'gl-instanced', %s", members));
}

static sl_camera looking(double x, double yaw) {
    sl_camera camera = test_camera((double[]){x, 1.6, 0}, (double[]){x + cos(yaw), 1.6, sin(yaw)});
    camera.width = 48;
    camera.height = 30;
    return camera;
}

/* The museum is closed, so its walls hide a green background. */
static double bare_share(test_picture picture) {
    double bare = 0;
    for (uint32_t i = 0; i < picture.width * picture.height * 3; i += 3) {
        bare += picture.rgb[i + 1] > 200 && picture.rgb[i] < 60;
    }
    return bare / (picture.width * picture.height);
}

static void check_same(test_picture a, test_picture b) {
    CHECK(isinf(test_psnr(a, b)), "the pictures differ: %.1f dB", test_psnr(a, b));
}

TEST(no_frame_is_blank_however_late_its_list) {
    const char *const cases[] = {"'jobs.jitter': 200", "'jobs.delay': 40",
                                 "'jobs.per_million': 900", "'clock': 'wall', 'jobs.jitter': 200"};
    sl_counters total = {0};
    for (uint32_t k = 0; k < COUNT(cases); k++) {
        test_session own = open_drawn(
            MUSEUM, test_text("'pipeline': 'async', 'background': [0, 1, 0], %s", cases[k]));
        test_session_take(&own, looking(0, 0));
        /* Sudden turns, and then a spin that speeds up. */
        for (uint32_t i = 0; i < 90; i++) {
            own.frame.camera = looking(0, i < 40 ? M_PI * floor(i / 8.0) : pow(i - 40, 2) / 300);
            test_session_step(&own, 1.0 / 60);
            const double bare = bare_share(test_session_picture(&own));
            CHECK(bare <= (own.report.frame_state == SL_FRAME_REUSED ? 0.25 : 0.02),
                  "%s: %.0f%% of frame %u is bare", cases[k], 100 * bare, i);
        }
        const sl_counters counters = test_session_close(&own);
#define ADD(name) total.name += counters.name;
        SL_COUNTERS(ADD)
    }
    assert_true(total.proxy_frames && total.reused_frames && total.thinned_frames &&
                total.dropped_batches);
}

TEST(the_proxy_is_the_picture_of_the_coarsest_level) {
    test_session late = open_drawn(MUSEUM, "'pipeline': 'async', 'jobs.delay': '60s'");
    test_session coarse = open_drawn(MUSEUM, "'detail': 1e6");
    for (uint32_t i = 0; i < 3; i++) {
        late.frame.camera = looking(i, 2.0 * i);
        test_session_step(&late, 0.01);
        assert_int_equal(late.report.frame_state, SL_FRAME_PROXY);
        assert_true(test_psnr(test_session_picture(&late),
                              test_session_take(&coarse, late.frame.camera)) > 50);
    }
    test_session_close(&coarse);
    test_session_close(&late);
}

static void check_no_work(test_session *own, sl_counters before, bool may_cull) {
    const sl_counters after = test_session_counters(own);
    assert_int_equal(after.culls > before.culls, may_cull);
    assert_int_equal(after.sorts, before.sorts);
    assert_int_equal(after.uploaded_bytes, before.uploaded_bytes);
}

TEST(neither_a_still_camera_nor_a_translation_sorts_or_uploads) {
    const char *const pipelines[] = {"'detail': 0", "'detail': 0, 'pipeline': 'async'",
                                     "'detail': 0, 'pipeline': 'async', 'clock': 'wall'"};
    for (uint32_t k = 0; k < COUNT(pipelines); k++) {
        test_session own = open_drawn(MUSEUM, test_text("'prefetch': 'none', %s", pipelines[k]));
        sl_camera camera = test_camera((double[]){20, 30, 60}, (double[]){0, 0, 0});
        const test_picture first = test_session_take(&own, camera);
        assert_int_equal(own.report.splats, 60000);
        const sl_counters before = test_session_counters(&own);
        own.frame.skip_unchanged = true;
        for (uint32_t i = 0; i < 10; i++) {
            test_session_step(&own, 0.1);
            assert_true(!own.report.drawn && own.report.is_final);
        }
        check_no_work(&own, before, false);

        test_picture moved;
        for (uint32_t i = 0; i < 3; i++) {
            camera.eye[i] += 3.3;
            camera.target[i] += 3.3;
            moved = test_session_take(&own, camera);
        }
        check_no_work(&own, before, true);
        test_session fresh = open_drawn(MUSEUM, "'detail': 0");
        check_same(moved, test_session_take(&fresh, camera));
        assert_true(test_psnr(moved, first) < 30);
        test_session_close(&fresh);
        test_session_close(&own);
    }
}

/* A radial order survives rotation, so all that could differ is what the margin lacks. */
TEST(the_margin_holds_what_a_small_turn_brings_into_view) {
    const char *members = "'detail': 0, 'sorting.metric': 'radial', 'prefetch': 'none'";
    test_session sync = open_drawn(MUSEUM, members);
    test_session late =
        open_drawn(MUSEUM, test_text("%s, 'pipeline': 'async', 'jobs.delay': '1s'", members));
    test_session_take(&late, looking(0, 0));
    test_session_take(&late, looking(0, 3));
    check_same(test_session_take(&late, looking(0, 1.5)),
               test_session_take(&sync, looking(0, 1.5)));
    for (int32_t side = -1; side <= 1; side += 2) {
        late.frame.camera = looking(0, 1.5 + 0.075 * side);
        test_session_step(&late, 0.01);
        assert_true(late.report.frame_state == SL_FRAME_STABLE && !late.report.is_final);
        check_same(test_session_picture(&late), test_session_take(&sync, late.frame.camera));
    }
    test_session_close(&late);
    test_session_close(&sync);
}

TEST(a_new_plugin_of_any_kind_finds_the_pool_as_it_was) {
    const char *const choices[] = {"'eviction': 'distance-weighted'", "'prefetch': 'motion'",
                                   "'culling': 'none'", "'sorting': 'qsort'",
                                   "'raster': {'plugin': 'gl-instanced', 'max_buffer': 65536}"};
    test_session own = open_drawn(MUSEUM, "'pipeline': 'async', 'prefetch': 'none'");
    const test_picture first = test_session_take(&own, looking(0, 0));
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        const sl_instance *old = sl_session_instance(own.session, kind);
        CHECK_OK(sl_session_set_plugin(own.session, kind, test_settings("%s", choices[kind]),
                                       &test_error));
        assert_ptr_not_equal(old, sl_session_instance(own.session, kind));
        test_session_step(&own, 0.01);
        check_same(first, test_session_picture(&own));
    }
    CHECK_HAS(sl_session_settings(own.session), "\"qsort\"");
    assert_int_equal(test_session_close(&own).reloaded, 0);
}

TEST(an_observer_sees_only_what_the_camera_does) {
    test_session own = open_drawn(MUSEUM, "'detail': 0, 'background': [0, 1, 0]");
    const sl_camera behind = looking(0, M_PI);
    const sl_camera ahead = looking(4, 0);
    const test_picture direct = test_session_take(&own, ahead);
    own.frame.observer = &ahead;
    check_same(direct, test_session_take(&own, looking(0, 0)));
    assert_true(bare_share(test_session_take(&own, behind)) == 1);
    test_session_close(&own);
}

/* Sheets that fill the picture, and a disc in front of nothing. */
TEST(overdraw_coverage_and_the_shadings_have_their_known_values) {
    const test_splats sheets = test_splats_make(20);
    for (uint32_t i = 0; i < sheets.count; i++) {
        sheets.splats[i] = (sl_splat){{0, 0, (float)i * -0.01F}, {5, 5, -5}, {1}, {1, 1, 1}, 0.9F};
    }
    test_splats_save(&sheets, "sheets.ply");
    const sl_camera camera = test_camera((double[]){0, 0, 4}, (double[]){0, 0, 0});
    test_session own = open_drawn("sheets.ply", "'raster.timer': 'query'");
    for (sl_shading shading = SL_SHADE_LEVEL; shading <= SL_SHADE_OVERDRAW; shading++) {
        own.frame.shading = shading;
        const test_picture picture = test_session_take(&own, camera);
        for (uint32_t channel = 0; channel < 3; channel++) {
            CHECK_NEAR(picture.rgb[channel] / 255.0,
                       shading == SL_SHADE_LEVEL ? sl_level_tint(0, channel)
                                                 : sl_overdraw_heat(20, channel),
                       0.005);
        }
        assert_true(sl_session_figures(own.session, &own.report, true));
        assert_true(own.report.overdraw == 20 && own.report.coverage == 1);
        assert_true(own.report.stage_ms[SL_STAGE_FRAME] > own.report.stage_ms[SL_STAGE_DRAW] &&
                    own.report.stage_ms[SL_STAGE_DRAW] > 0);
    }
    test_session_close(&own);

    const test_splats disc = test_splats_make(1);
    disc.splats[0] = (sl_splat){{0, 0, 0}, {-0.5F, -0.5F, -5}, {1}, {1, 1, 1}, 0.9F};
    test_splats_save(&disc, "disc.ply");
    own = open_drawn("disc.ply", "'detail': 0");
    test_session_take(&own, camera);
    assert_true(sl_session_figures(own.session, &own.report, true));
    const double variance_px = pow(exp(-0.5) / 4 * 50 / tan(M_PI / 6), 2) + 0.3;
    CHECK_NEAR(own.report.overdraw, 2 * M_PI * variance_px * log(0.9 * 255) / 16000, 0.004);
    CHECK_NEAR(own.report.coverage, 2 * M_PI * variance_px * log(0.9 / 0.5) / 16000, 0.002);
    test_session_close(&own);
}

TEST(run_gives_every_drawn_frame_its_figures_from_queries) {
    test_write_text("q.json",
                    test_json("{'scene': '%s', 'size': [64, 40], 'camera.frames': 40, 'quality': "
                              "false, 'draw_frames': 20, 'raster': 'gl-instanced', 'pipeline': "
                              "'async', 'variants': [{'raster.timer': "
                              "'finish'}, {'raster.timer': 'query'}]}",
                              MUSEUM));
    const char *table = test_succeeds("splatloom run q.json --out q").out;
    CHECK_HAS(table, "Overdraw, mean");
    CHECK_HAS(table, "the seeded job model; it is not measured");
    const double overdraw = sl_result_number(test_run("q", 0), "mean_overdraw");
    const cJSON *run = test_run("q", 1);
    assert_true(overdraw > 1 && overdraw == sl_result_number(run, "mean_overdraw"));
    assert_true(sl_result_number(run, "mean_coverage") > 0.99);
    assert_true(sl_result_number(run, "timings_ms.draw.samples") == 20);
    assert_string_equal(sl_result_text(run, "job_durations"), "modelled");
    assert_string_equal(
        test_succeeds(
            "awk -F, '$1 == 1 && $3 == ++n && $19 == ($25 > 0) {k++} END {print k}' q/frames.csv")
            .out,
        "40\n");
}

/* Each ends with a job out, or a list half staged. */
TEST(twenty_sessions_leave_nothing_behind) {
    const sl_settings *settings = test_settings(
        "'raster': 'gl-instanced', 'pipeline': 'async', 'clock': 'wall', 'detail': 0, "
        "'jobs.batch': 20000");
    uint32_t threads = 0;
    double least_bytes[2] = {INFINITY, INFINITY}; /* on the heap, in each half of the cycles */
    for (uint32_t cycle = 0; cycle < 20; cycle++) {
        test_session own = {sl_scene_open(settings, MUSEUM, false, &test_error)};
        own.session = own.scene ? sl_session_create(own.scene, settings, 0, &test_error) : NULL;
        CHECK_OK(own.session);
        /* Both views are loaded, so that the last list is longer than a batch. */
        for (uint32_t turn = 0; turn < 2; turn++) {
            own.frame.camera = looking(0, turn ? 0 : 3);
            do {
                test_session_step(&own, 0.01);
            } while (own.report.loading_tiles > 0 || !own.report.is_final);
        }
        own.frame.camera = looking(0, 3);
        test_session_step(&own, 0.01);
        assert_true(!own.report.is_final && test_gl_objects().count > 0);
        assert_true(test_session_close(&own).dropped_batches > 0);
        assert_int_equal(test_gl_objects().count, 0);
        threads = cycle == 0 ? sl_thread_count() : threads;
        const struct mallinfo2 heap = mallinfo2();
        least_bytes[cycle / 10] =
            fmin(least_bytes[cycle / 10], (double)(heap.uordblks + heap.hblkhd));
    }
    /* One that was joined may be listed for a moment longer. */
    assert_in_range(sl_thread_count(), 1, threads + 2);
    /* The driver's own share comes and goes by this much. */
    assert_true(least_bytes[1] - least_bytes[0] < 400000);
}

RUN_TESTS(cmocka_unit_test(the_proxy_is_the_picture_of_the_coarsest_level),
          cmocka_unit_test(no_frame_is_blank_however_late_its_list),
          cmocka_unit_test(neither_a_still_camera_nor_a_translation_sorts_or_uploads),
          cmocka_unit_test(the_margin_holds_what_a_small_turn_brings_into_view),
          cmocka_unit_test(a_new_plugin_of_any_kind_finds_the_pool_as_it_was),
          cmocka_unit_test(an_observer_sees_only_what_the_camera_does),
          cmocka_unit_test(overdraw_coverage_and_the_shadings_have_their_known_values),
          cmocka_unit_test(run_gives_every_drawn_frame_its_figures_from_queries),
          cmocka_unit_test(twenty_sessions_leave_nothing_behind))
