/* The frame contract over whole camera paths in the museum, judged from each frame's report. */
#include "app/camera_path.h"
#include "base/stopwatch.h"
#include "tests/support/session.h"

#define MUSEUM "synthetic:museum?splats=150000"
#define FRAME_S (1.0 / 60)

typedef struct flight {
    test_session own;
    sl_camera_path path;
    uint32_t frames;
    double moved_s;        /* when the camera last did */
    double late_s;         /* when the list stopped being current, or NAN */
    double longest_wait_s; /* from a move to the last frame without a current list */
    uint32_t drops;
} flight;

static flight start(const char *path, uint32_t frames, const char *members) {
    flight self = {test_session_open(MUSEUM, test_text("'pipeline': 'async', %s", members)),
                   .frames = frames, .late_s = NAN};
    CHECK_OK(sl_camera_path_open(&self.path, path, &test_error));
    self.own.frame.camera = (sl_camera){.up = {0, 1, 0}, 62, 0.1, 80, 640, 360};
    return self;
}

static void advance(flight *self, uint32_t index, double time_s) {
    test_session *own = &self->own;
    const sl_camera before = own->frame.camera;
    sl_camera_path_pose(&self->path, sl_scene_describe(own->scene), index, self->frames,
                        &own->frame.camera);
    own->frame.time_s = time_s;
    test_session_step(own, 0);
    const sl_frame_report *report = &own->report;
    if (before.target[0] != own->frame.camera.target[0]) {
        self->moved_s = time_s;
    }
    self->drops += report->drop_count;
    if (report->frame_state == SL_FRAME_STABLE) {
        assert_int_equal(report->list_epoch, report->epoch);
        self->late_s = NAN;
    } else {
        self->late_s = fmin(self->late_s, time_s);
        self->longest_wait_s = fmax(self->longest_wait_s, time_s - self->moved_s);
    }
    CHECK(report->frame_state != SL_FRAME_REUSED || time_s - self->late_s <= 0.05,
          "frame %u reuses a list after %g s", index, time_s - self->late_s);
    CHECK(report->splats > 0 || test_session_counters(own).startup_frames == index + 1,
          "frame %u has no splats", index);
}

static sl_counters finish(flight *self) {
    assert_int_equal(test_session_counters(&self->own).dropped_batches, self->drops);
    const sl_counters counters = test_session_close(&self->own);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    assert_int_equal(counters.stale_commits + counters.blank_frames, 0);
    assert_in_range(counters.longest_reuse_ms, 0, 50);
    return counters;
}

static flight fly(const char *path, uint32_t frames, const char *members) {
    flight self = start(path, frames, members);
    for (uint32_t i = 0; i < frames; i++) {
        advance(&self, i, i * FRAME_S);
    }
    return self;
}

TEST(sixty_turns_at_each_delay) {
    const uint32_t delays_ms[] = {0, 10, 50, 120, 200};
    for (uint32_t i = 0; i < COUNT(delays_ms); i++) {
        for (uint32_t frames = 600; frames <= 1200; frames += 600) {
            flight self = fly("turn", frames, test_text("'jobs.delay': %u", delays_ms[i]));
            assert_int_equal(self.own.report.epoch, 61);
            /* The frame after the last late one has the list. */
            assert_true(self.longest_wait_s + FRAME_S <= delays_ms[i] / 1e3 + 2 * FRAME_S);
            const sl_counters counters = finish(&self);
            const bool outrun = delays_ms[i] == 200 && frames == 600;
            assert_int_equal(counters.dropped_batches, outrun ? 61 : 0);
            assert_true(delays_ms[i] > 0 ? counters.proxy_frames >= 61
                                         : counters.proxy_frames * 100 < frames);
        }
    }
}

TEST(late_results_replay_at_any_thread_count) {
    sl_counters counters[3];
    for (uint32_t i = 0; i < 3; i++) {
        flight self = fly("turn", 600,
                          test_text("'budget': '40%%', 'threads': %u, 'jobs': {'jitter': 200, "
                                    "'seed': %u}",
                                    1 + i, 1 + i / 2));
        counters[i] = finish(&self);
        assert_true(counters[i].dropped_batches > 0 && counters[i].evicted > 0);
    }
    assert_memory_equal(&counters[0], &counters[1], sizeof *counters);
    assert_int_not_equal(counters[0].proxy_frames, counters[2].proxy_frames);
}

/* Nothing here depends on how fast the machine is. */
TEST(sixty_turns_on_the_wall_clock) {
    flight flights[] = {
        start("turn", 305, "'clock': 'wall', 'jobs.deadline': '60s'"),
        start("turn", 305, "'clock': 'wall', 'jobs': {'jitter': 200, 'deadline': 1}"),
        start("turn", 305, "'clock': 'wall', 'jobs': {'delay': 20, 'deadline': 0}")};
    const double start_ms = sl_now_ms();
    for (uint32_t i = 0; i < 305; i++) {
        sl_sleep_until(start_ms + i * FRAME_S * 1000);
        for (uint32_t k = 0; k < COUNT(flights); k++) {
            advance(&flights[k], i, (sl_now_ms() - start_ms) / 1000);
        }
    }
    assert_int_equal(finish(&flights[0]).proxy_frames, 0);
    assert_true(finish(&flights[1]).dropped_batches > 0);
    assert_true(finish(&flights[2]).proxy_frames > 0);
}

TEST(steady_motion_voids_no_job) {
    const char *const paths[] = {"walk", "orbit", "sweep"};
    for (uint32_t i = 0; i < COUNT(paths); i++) {
        flight self = fly(paths[i], 1500, "'jobs.delay': 30");
        assert_int_equal(self.own.report.epoch, 1);
        const sl_counters counters = finish(&self);
        assert_true(counters.dropped_batches <= 1 && counters.commits >= 700);
        assert_true(counters.proxy_frames + counters.reused_frames <= 2);
    }
}

TEST(faster_motion_reuses_a_list_and_then_gives_it_up) {
    flight self = fly("sweep", 400, "'jobs.delay': 70");
    const sl_counters counters = finish(&self);
    assert_true(counters.reused_frames > 0 && counters.proxy_frames > 0 &&
                counters.dropped_batches > 0 && counters.longest_reuse_ms > 30);
    /* Thinning is no cure for a delay. */
    assert_int_equal(counters.thinned_frames, 0);
}

TEST(jobs_that_keep_missing_are_thinned_and_the_demand_is_not) {
    flight slow = fly("sweep", 150, "'jobs.per_million': 300");
    flight sync = fly("sweep", 150, "'pipeline': 'sync'");
    assert_int_equal(sl_session_summary(slow.own.session).demand_hash,
                     sl_session_summary(sync.own.session).demand_hash);
    assert_true(slow.own.report.stride > 1 && slow.own.report.frame_state == SL_FRAME_STABLE);
    for (uint32_t i = 0; i < 20; i++) {
        advance(&slow, 149, slow.own.frame.time_s + FRAME_S);
    }
    assert_true(slow.own.report.is_final && slow.own.report.stride == 1);
    assert_true(slow.own.report.splats >= sync.own.report.splats);
    const sl_counters counters = finish(&slow);
    assert_true(counters.thinned_frames > 120 && counters.proxy_frames < 15);
    finish(&sync);
}

TEST(thinning_ends_when_a_flick_has_become_a_creep) {
    flight self = fly("sweep", 150, "'jobs.per_million': 300");
    assert_true(self.own.report.stride > 1);
    const uint64_t proxy_frames = test_session_counters(&self.own).proxy_frames;
    for (uint32_t i = 0; i < 40; i++) {
        self.own.frame.camera.target[2] += 0.001;
        test_session_step(&self.own, FRAME_S);
    }
    assert_int_equal(self.own.report.stride, 1);
    assert_int_equal(test_session_close(&self.own).proxy_frames, proxy_frames);
}

TEST(the_proxy_does_without_a_coarsest_level_that_is_late) {
    for (uint32_t seed = 1; seed <= 4; seed++) {
        test_session own = test_session_open(
            MUSEUM,
            test_text("'pipeline': 'async', 'jobs.delay': 100, 'link': {'jitter': 300, 'seed': %u}",
                      seed));
        for (uint32_t i = 0; i < 40; i++) {
            own.frame.camera =
                test_camera((double[]){0, 1.6, 0}, (double[]){i / 10 % 2 ? 1 : -1, 1.6, 0});
            test_session_step(&own, FRAME_S);
            assert_true(own.report.splats > 0 || own.report.drawn_tiles == 0);
        }
        assert_int_equal(test_session_close(&own).blank_frames, 0);
    }
}

/* A turn that leaves some of the view outside the margin, and then one that leaves a third. */
TEST(a_list_is_reused_only_while_it_covers_most_of_the_view_and_the_wait_is_short) {
    const struct {
        double turn_deg;
        const char *members;
        sl_frame_state state;
    } cases[] = {{5, "", SL_FRAME_STABLE},
                 {5, ", 'jobs.turn': 2", SL_FRAME_REUSED},
                 {20, "", SL_FRAME_REUSED},
                 {20, ", 'jobs.deadline': 60", SL_FRAME_PROXY},
                 {45, "", SL_FRAME_PROXY}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_session own = test_session_open(
            MUSEUM, test_text("'pipeline': 'async', 'jobs.delay': 200%s", cases[i].members));
        own.frame.camera = test_camera((double[]){0, 1.6, 0}, (double[]){1, 1.6, 0});
        while (!own.report.is_final) {
            test_session_step(&own, 1);
        }
        own.frame.camera.target[2] = tan(cases[i].turn_deg * M_PI / 180);
        test_session_step(&own, FRAME_S);
        assert_int_equal(own.report.frame_state, cases[i].state);
        /* At a narrow field of view, the same turn would show little but the margin. */
        own.frame.camera.fov_deg = 5;
        do {
            test_session_step(&own, 1);
        } while (!own.report.is_final);
        const uint64_t epoch = own.report.epoch;
        own.frame.camera.target[1] += 0.05;
        test_session_step(&own, FRAME_S);
        assert_int_equal(own.report.epoch, epoch + 1);
        test_session_close(&own);
    }
}

TEST(early_steps_are_no_frames_and_hide_no_motion) {
    sl_counters counters[2];
    for (uint32_t early = 0; early < 2; early++) {
        test_session own =
            test_session_open(MUSEUM, "'link.latency': 100, 'prefetch.surround': 0, 'detail': 0");
        for (uint32_t i = 0; i < 60; i++) {
            own.frame.camera =
                test_camera((double[]){0, 1.6, 0}, (double[]){cos(i / 20.0), 1.6, sin(i / 20.0)});
            for (uint32_t left = 2 * early + 1; left-- > 0;) {
                own.frame.is_early = left > 0;
                test_session_step(&own, left == 2 * early ? 0.05 : 0);
            }
        }
        counters[early] = test_session_close(&own);
    }
    assert_true(counters[1].frames == 60 && counters[1].prefetched > 0);
    assert_in_range(counters[1].cancel_requested, 0, counters[0].cancel_requested);
}

RUN_TESTS(
    cmocka_unit_test(thinning_ends_when_a_flick_has_become_a_creep),
    cmocka_unit_test(the_proxy_does_without_a_coarsest_level_that_is_late),
    cmocka_unit_test(a_list_is_reused_only_while_it_covers_most_of_the_view_and_the_wait_is_short),
    cmocka_unit_test(early_steps_are_no_frames_and_hide_no_motion),
    cmocka_unit_test(sixty_turns_at_each_delay),
    cmocka_unit_test(late_results_replay_at_any_thread_count),
    cmocka_unit_test(sixty_turns_on_the_wall_clock), cmocka_unit_test(steady_motion_voids_no_job),
    cmocka_unit_test(faster_motion_reuses_a_list_and_then_gives_it_up),
    cmocka_unit_test(jobs_that_keep_missing_are_thinned_and_the_demand_is_not))
