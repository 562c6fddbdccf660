/* Replays, and what they show of the default policies. Every figure here is exact. */
#include "app/camera_path.h"
#include "tests/support/session.h"

#define SMALL "synthetic:museum?splats=200000"
#define MUSEUM "synthetic:museum?splats=700000"

typedef struct flight {
    sl_summary summary;
    double missing_detail; /* the mean over its second half */
} flight;

static const sl_camera *cameras_of(const sl_scene *scene, const char *path_name, uint32_t seed,
                                   uint32_t frames) {
    sl_camera_path path = {.seed = seed};
    CHECK_OK(sl_camera_path_open(&path, path_name, &test_error));
    const sl_scene_info *info = sl_scene_describe(scene);
    sl_camera *cameras = test_alloc(frames, sizeof *cameras);
    for (uint32_t i = 0; i < frames; i++) {
        cameras[i] = (sl_camera){.fov_deg = 60, 0.1, INFINITY, 1280, 720};
        memcpy(cameras[i].up, info->up, sizeof info->up);
        sl_camera_path_pose(&path, info, i, frames, &cameras[i]);
    }
    return cameras;
}

static flight fly(sl_scene *scene, const char *path_name, uint32_t frames, const char *members) {
    const sl_camera *cameras = cameras_of(scene, path_name, 7, frames);
    const sl_settings *settings = test_settings("%s", members);
    uint64_t peak_bytes;
    CHECK_OK(sl_scene_peak_demand(scene, settings, cameras, frames, &peak_bytes, &test_error));
    test_session self = {scene, sl_session_create(scene, settings, peak_bytes, &test_error)};
    CHECK_OK(self.session && sl_session_foresee(self.session, cameras, frames, &test_error));
    flight flown = {0};
    for (uint32_t i = 0; i < frames; i++) {
        self.frame.camera = cameras[i];
        test_session_step(&self, 1.0 / 60);
        flown.missing_detail +=
            i >= frames / 2 ? 2 * sl_session_missing_detail(self.session) / frames : 0;
    }
    sl_session_close(self.session);
    flown.summary = sl_session_summary(self.session);
    sl_session_destroy(self.session);
    CHECK_OK(sl_counters_check(&flown.summary.counters, &test_error));
    return flown;
}

static sl_scene *open_scene(const char *source) {
    sl_scene *scene = sl_scene_open(test_settings("%s", ""), source, false, &test_error);
    CHECK_OK(scene);
    return scene;
}

static void check_replay(const char *source, const char *members) {
    sl_scene *scene = open_scene(source);
    flight flights[2];
    for (uint32_t replay = 0; replay < 2; replay++) {
        flights[replay] = fly(scene, "tour", 90,
                              test_text("'replay': %s, 'sorting': 'counting', %s",
                                        replay ? "true" : "false", members));
    }
    sl_counters *whole = &flights[0].summary.counters;
    assert_true(whole->evicted > 0 && whole->culls > 0);
    whole->jobs = whole->culls = whole->sorts = whole->commits = 0;
    assert_memory_equal(whole, &flights[1].summary.counters, sizeof *whole);
    assert_true(flights[0].summary.demand_hash == flights[1].summary.demand_hash &&
                flights[0].missing_detail == flights[1].missing_detail);
    sl_scene_destroy(scene);
}

#define FAULTY "'link': {'bandwidth': '30MB/s', 'latency': 20, 'jitter': 20, 'failure_rate': 0.1}"

TEST(a_replay_counts_what_a_whole_run_does) {
    check_replay(SMALL, "'budget': '40%', " FAULTY);
    check_replay(SMALL, "'budget': '40%', 'eviction': 'belady', 'prefetch': 'none'");
    /* Its tiles share transfers. */
    check_replay(test_text("%s/playbot", test_data()), "'budget': '20%', " FAULTY);
}

static double loaded(sl_scene *scene, const char *path, const char *policy) {
    const char *members = "'replay': true, 'budget': '1.25x', 'prefetch': 'none', 'eviction'";
    return (double)fly(scene, path, 600, test_text("%s: '%s'", members, policy))
        .summary.counters.loaded_bytes;
}

TEST(view_aware_closes_most_of_the_gap_to_belady) {
    sl_scene *scene = open_scene(MUSEUM);
    const char *const paths[] = {"sweep", "tour", "wander"};
    for (uint32_t i = 0; i < COUNT(paths); i++) {
        const double lru = loaded(scene, paths[i], "lru");
        const double gap = lru - loaded(scene, paths[i], "belady");
        const double saved = lru - loaded(scene, paths[i], "view-aware");
        CHECK(gap > 0.05 * lru && saved > 0.5 * gap, "%s: saved %g of %g", paths[i], saved, gap);
    }
    sl_scene_destroy(scene);
}

TEST(over_a_slow_link_each_default_leaves_less_detail_missing) {
    sl_scene *scene = open_scene(MUSEUM);
    const char *const choices[] = {", 'eviction': 'lru', 'prefetch': 'none'", ", 'eviction': 'lru'",
                                   ""};
    double missing[3] = {0, 0, 0};
    for (uint32_t i = 0; i < 2 * COUNT(choices); i++) {
        missing[i / 2] +=
            fly(scene, i % 2 ? "sweep" : "turn", 600,
                test_text("'replay': true, 'budget': '1.5x', 'link.bandwidth': '10MB/s'%s",
                          choices[i / 2]))
                .missing_detail;
    }
    CHECK(missing[1] < 0.9 * missing[0] && missing[2] < 0.9 * missing[1] &&
              missing[2] < 0.5 * missing[0],
          "%g, %g and %g", missing[0], missing[1], missing[2]);
    sl_scene_destroy(scene);
}

/* Otherwise a window that shows it would never go idle. */
TEST(a_camera_that_stops_gets_its_tiles_and_then_nothing_moves) {
    sl_scene *scene = open_scene(MUSEUM);
    for (uint32_t seed = 0; seed < 60; seed++) {
        const sl_settings *settings =
            test_settings("'replay': true, 'budget': '%u%%', 'working_share': %g, 'detail': %g, "
                          "'revisit_ms': %u, " FAULTY,
                          5 + seed, seed % 3 ? 0.7 : 1, seed % 4 * 0.5, seed % 5 ? 0 : 200);
        test_session self = {scene, sl_session_create(scene, settings, 0, &test_error)};
        CHECK_OK(self.session);
        const sl_camera *cameras = cameras_of(scene, "wander", seed, 600);
        for (uint32_t i = 0; i < 500; i++) {
            self.frame.camera = cameras[i < 200 ? i : 200];
            test_session_step(&self, 1.0 / 60);
            CHECK(i < 450 || (self.report.event_count == 0 && self.report.missing_bytes == 0),
                  "seed %u is still at work in frame %u", seed, i);
        }
        sl_session_destroy(self.session);
    }
    sl_scene_destroy(scene);
}

RUN_TESTS_ON_DATA(cmocka_unit_test(a_camera_that_stops_gets_its_tiles_and_then_nothing_moves),
                  cmocka_unit_test(a_replay_counts_what_a_whole_run_does),
                  cmocka_unit_test(view_aware_closes_most_of_the_gap_to_belady),
                  cmocka_unit_test(over_a_slow_link_each_default_leaves_less_detail_missing))
