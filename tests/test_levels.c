/* Merging, the tree that it builds, and streaming that tree. */
#include "formats/lod/merge.h"
#include "tests/support/session.h"

#define MUSEUM "synthetic:museum?splats=200000"

static float merge(const test_splats *scene, uint32_t target) {
    return sl_merge(test_alloc(sl_merger_bytes(), 1), scene->splats, scene->count, target,
                    scene->sh_degree);
}

TEST(two_splats_become_one_with_their_mean_and_covariance) {
    test_splats scene = test_splats_make(2);
    scene.sh_degree = 1;
    for (uint32_t i = 0; i < 2; i++) {
        scene.splats[i] = (sl_splat){{4.0F * (float)i, 0, 0}, {0, 0, 0}, {1}, {(float)i},
                                     i ? 0.2F : 0.6F,         {(float)i}};
    }
    CHECK_NEAR(merge(&scene, 1), sqrt(3), 1e-5);
    const sl_splat *merged = scene.splats;
    CHECK_NEAR(merged->centre[0], 1, 1e-6);
    CHECK_NEAR(merged->colour[0], 0.25, 1e-6);
    CHECK_NEAR(merged->sh[0], 0.25, 1e-6);
    CHECK_NEAR(merged->log_scale[0], log(2), 1e-6);
    CHECK_NEAR(merged->log_scale[1], 0, 1e-6);
    CHECK_NEAR(fabsf(merged->rotation[0]), 1, 1e-6);
    assert_true(merged->opacity > 0.4 && merged->opacity < 0.6);
}

TEST(like_merges_with_like_and_opacity_may_exceed_1) {
    const test_splats scene = test_splats_make(6);
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i].colour[0] = (float)(i % 2);
        scene.splats[i].opacity = 0.9F;
    }
    merge(&scene, 2);
    CHECK_NEAR(scene.splats[0].colour[0] + scene.splats[1].colour[0], 1, 1e-6);
    CHECK_NEAR(scene.splats[0].colour[0] * scene.splats[1].colour[0], 0, 1e-6);
    CHECK_NEAR(scene.splats[0].opacity, 2.7, 1e-4);
}

TEST(extreme_splats_merge_into_valid_ones) {
    for (uint32_t seed = 0; seed < 20; seed++) {
        test_random random = {seed};
        const test_splats scene = test_splats_random(&random, 500, 1, (double[]){0, 0, 0}, 1);
        for (sl_splat *splat = scene.splats; splat < scene.splats + scene.count;
             splat += 1 + seed % 5) {
            splat->centre[seed % 3] =
                test_below(&random, 2) ? 0 : test_between(&random, -1e15, 1e15);
            splat->log_scale[0] = splat->log_scale[1] = test_below(&random, 2) ? -27.7F : 16.6F;
            splat->opacity = test_below(&random, 2) ? 0 : 65504;
        }
        assert_true(isfinite(merge(&scene, 1 + seed)));
        for (uint32_t i = 0; i <= seed; i++) {
            CHECK(sl_splat_valid(&scene.splats[i], 1), "seed %u: splat %u is not valid", seed, i);
        }
    }
}

static void look(test_session *self, double x, double yaw) {
    self->frame.camera =
        test_camera((double[]){x, 1.6, 0}, (double[]){x + cos(yaw), 1.6, sin(yaw)});
    test_session_step(self, 1.0 / 60);
}

static sl_counters land(test_session *self) {
    const sl_counters counters = test_session_close(self);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    assert_int_equal(counters.hole_frames, 0);
    return counters;
}

static uint32_t splats_with(const char *members, sl_budget_state state) {
    test_session self = test_session_open(MUSEUM, members);
    look(&self, -28, 0);
    assert_int_equal(self.report.state, state);
    land(&self);
    return self.report.splats;
}

TEST(detail_budget_and_max_splats_each_coarsen_the_view) {
    const uint32_t all = splats_with("'detail': 0", SL_BUDGET_STABLE);
    const uint32_t fine = splats_with("'detail': 0.5", SL_BUDGET_STABLE);
    const uint32_t coarse = splats_with("'detail': 3", SL_BUDGET_STABLE);
    assert_true(all > 140000 && fine < all && coarse < fine / 2);
    assert_in_range(splats_with("'detail': 1e6", SL_BUDGET_STABLE), 2000, SL_TILE_SPLATS);
    assert_in_range(splats_with("'detail': 0, 'max_splats': 50000", SL_BUDGET_DEGRADED), 20000,
                    50000);
    assert_in_range(splats_with("'detail': 0, 'budget': '1MB'", SL_BUDGET_DEGRADED), 8000,
                    700000 / 32);
    assert_in_range(splats_with("'budget': 131072", SL_BUDGET_DEGRADED), 2000, SL_TILE_SPLATS);
    splats_with("'budget': '90kB'", SL_BUDGET_UNSATISFIABLE);
}

TEST(a_camera_on_a_boundary_does_not_flicker) {
    test_session self = test_session_open(MUSEUM, "'detail': 1, 'prefetch': 'none'");
    uint32_t boundaries = 0;
    for (uint32_t step = 0; step < 400; step++) {
        const double x = -70 + 0.1 * step;
        const uint64_t before = self.report.wanted_bytes;
        look(&self, x, 0);
        const uint64_t refined = self.report.wanted_bytes;
        if (step > 0 && refined > before) {
            boundaries++;
            look(&self, x - 0.1, 0);
            assert_true(self.report.wanted_bytes >= refined);
            look(&self, x, 0);
        }
    }
    assert_true(boundaries >= 3);
    land(&self);
}

#define SLOW "'detail': 0, 'budget': '60%', 'link': {'latency': 60, 'bandwidth': '4MB/s'}"

static uint32_t frames_until_sharp(test_session *self, double x, double yaw) {
    uint32_t frames = 0;
    do {
        assert_true(frames++ < 400);
        look(self, x, yaw);
    } while (self->report.missing_bytes > 0);
    assert_int_equal(self->report.stand_in_tiles, 0);
    return frames;
}

static sl_counters sharpen(const char *prefetch) {
    test_session self = test_session_open(
        MUSEUM, test_text("%s, 'link.parallel': 2, 'prefetch': '%s'", SLOW, prefetch));
    uint32_t steps = 0;
    for (uint32_t last = 0; self.report.frame == 0 || self.report.missing_bytes > 0;
         last = self.report.splats) {
        look(&self, -28, 0);
        assert_true(self.report.frame < 400 && self.report.splats >= last / 2);
        steps += self.report.splats > last;
    }
    assert_true(steps >= 4);
    assert_int_equal(self.report.splats,
                     splats_with("'detail': 0, 'budget': '60%'", SL_BUDGET_DEGRADED));
    return land(&self);
}

TEST(a_still_camera_sharpens_step_by_step) {
    assert_true(sharpen("none").bridged > 0);
    assert_true(sharpen("motion").prefetched > 0);
}

TEST(a_camera_that_never_stops_still_gets_tiles) {
    test_session self = test_session_open(MUSEUM, SLOW);
    uint64_t splats = 0;
    for (uint32_t i = 0; i < 600; i++) {
        look(&self, -25 + 0.03 * i, 0.3 * sin(i / 30.0));
        assert_int_equal(self.report.epoch, i + 1);
        splats += i < 300 ? 0 : self.report.splats;
    }
    assert_true(splats / 300 > 10 * (uint64_t)SL_TILE_SPLATS);
    land(&self);
}

TEST(a_teleport_during_a_load_and_back_leaves_nothing_stuck) {
    for (uint32_t away = 1; away < 30; away += 4) {
        test_session self = test_session_open(MUSEUM, SLOW ", 'prefetch': 'none'");
        for (uint32_t i = 0; i < 12 + away; i++) {
            look(&self, i < 12 ? -10 : 15, i < 12 ? M_PI : 0);
        }
        frames_until_sharp(&self, -10, M_PI);
        for (uint32_t i = 0; i < 30; i++) {
            look(&self, -10, M_PI);
        }
        assert_int_equal(self.report.ledger.reserved_bytes + self.report.ledger.releasing_bytes, 0);
        assert_true(land(&self).cancel_requested > 0);
    }
}

TEST(the_root_outlasts_an_outage) {
    test_session self = test_session_open(MUSEUM, "'detail': 1e6, 'link': {'failure_rate': 0.98}");
    bool was_lost = false;
    do {
        self.frame.time_s += 0.5;
        look(&self, 0, 0);
        was_lost |= self.report.unloadable_tiles > 0;
        assert_true(self.report.frame < 5000);
    } while (self.report.splats == 0);
    /* The wait for it was no mere start. */
    assert_true(was_lost && sl_session_summary(self.session).counters.hole_frames > 0);
    sl_session_destroy(self.session);
    sl_scene_destroy(self.scene);
}

TEST(the_surround_keeps_a_turn_from_falling_back_to_the_root) {
    uint32_t fewest[2] = {UINT32_MAX, UINT32_MAX};
    for (uint32_t on = 0; on < 2; on++) {
        test_session self = test_session_open(
            MUSEUM, test_text("'detail': 0, 'link.latency': 100, 'prefetch': {'plugin': 'motion',"
                              "'horizon_ms': 1, 'surround': %s}",
                              on ? "0.03" : "0"));
        frames_until_sharp(&self, 0, M_PI / 2);
        for (uint32_t i = 0; i < 200; i++) {
            look(&self, 0, M_PI / 2 + (i < 30 ? 0 : 0.02 * (i - 30)));
            fewest[on] = self.report.splats < fewest[on] ? self.report.splats : fewest[on];
        }
        land(&self);
    }
    assert_true(fewest[0] < SL_TILE_SPLATS && fewest[1] > 2 * fewest[0]);
}

/* In kB, from the kernel's account of this process. */
static uint64_t anonymous_kb(void) {
    const char *line = strstr(test_read("/proc/self/smaps_rollup", NULL), "\nAnonymous:");
    CHECK(line, "no account of memory");
    return strtoull(line + strlen("\nAnonymous:"), NULL, 10);
}

TEST(pausing_and_shrinking_give_memory_back) {
    for (uint32_t pause = 0; pause < 2; pause++) {
        test_session self = test_session_open(MUSEUM, "'detail': 0, 'sorting': 'qsort'");
        look(&self, -28, 0);
        look(&self, -28, M_PI);
        look(&self, -28, M_PI);
        const uint64_t before_bytes = self.report.ledger.resident_bytes;
        const uint64_t before_kb = anonymous_kb();
        if (pause) {
            sl_session_pause(self.session);
        } else {
            CHECK_OK(sl_session_set_budget(self.session, 2000000, &test_error));
            look(&self, -28, M_PI);
        }
        assert_true(before_bytes > 6000000 && anonymous_kb() + 3000 < before_kb);
        const uint64_t epoch = self.report.epoch;
        sl_session_resume(self.session);
        look(&self, -28, M_PI);
        assert_int_equal(self.report.epoch, epoch + 1);
        assert_int_equal(self.report.missing_bytes, 0);
        land(&self);
    }
}

RUN_TESTS(cmocka_unit_test(two_splats_become_one_with_their_mean_and_covariance),
          cmocka_unit_test(like_merges_with_like_and_opacity_may_exceed_1),
          cmocka_unit_test(extreme_splats_merge_into_valid_ones),
          cmocka_unit_test(detail_budget_and_max_splats_each_coarsen_the_view),
          cmocka_unit_test(a_camera_on_a_boundary_does_not_flicker),
          cmocka_unit_test(a_still_camera_sharpens_step_by_step),
          cmocka_unit_test(a_camera_that_never_stops_still_gets_tiles),
          cmocka_unit_test(a_teleport_during_a_load_and_back_leaves_nothing_stuck),
          cmocka_unit_test(the_root_outlasts_an_outage),
          cmocka_unit_test(the_surround_keeps_a_turn_from_falling_back_to_the_root),
          cmocka_unit_test(pausing_and_shrinking_give_memory_back))
