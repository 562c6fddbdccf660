/* Random steps through the public API, with every rule of residency checked after each.
 * SPLATLOOM_SEED=N runs one seed alone. */
#include "tests/simulation/model.h"

enum { STEPS_PER_SEED = 2500 };

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SEEDS = 24 };
#else
enum { SEEDS = 400 };
#endif

typedef struct simulation {
    model model;
    const sl_settings *settings;
    sl_scene *scene;
    sl_session *session;
    sl_camera camera;
    double yaw;
    sl_frame_report report;
    uint32_t switches;
    sl_tile spare_tiles[2][MAX_TILES]; /* the core's copies, for this scene and the last */
} simulation;

static void run_frame(simulation *self, double step_s) {
    model *own = &self->model;
    own->time_s += step_s;
    self->camera.target[0] = self->camera.eye[0] + cos(self->yaw);
    self->camera.target[1] = self->camera.eye[1] - 0.2;
    self->camera.target[2] = self->camera.eye[2] + sin(self->yaw);
    CHECK_OK(sl_session_frame(self->session, &(sl_frame){self->camera, own->time_s}, &self->report,
                              &test_error));
    model_check_frame(own, &self->camera, &self->report);
}

/* One in `odds` of the pending loads, in no order of theirs. */
static void finish_some(model *own, uint32_t odds) {
    for (uint32_t tile = 0; tile < own->puppet.info.tile_count; tile++) {
        if (own->states[tile].pending && test_below(&own->random, odds) == 0) {
            const uint32_t luck = own->calm ? 999 : test_below(&own->random, 400);
            const sl_outcome usual =
                own->states[tile].cancelled && luck % 2 ? SL_LOAD_CANCELLED : SL_LOADED;
            model_finish(own, tile,
                         luck == 0   ? SL_LOAD_CORRUPT
                         : luck < 40 ? SL_LOAD_FAILED
                                     : usual);
        }
    }
}

static sl_scene *open_scene(const simulation *self) {
    sl_scene *scene = sl_scene_open(self->settings, test_text("puppet:%p", (void *)&self->model),
                                    false, &test_error);
    CHECK_OK(scene);
    return scene;
}

/* The core cancels a load only once, and then waits for it. */
static void begin_ending(model *own) {
    own->switching = true;
    for (uint32_t tile = 0; tile < own->puppet.info.tile_count; tile++) {
        if (own->states[tile].pending && own->states[tile].cancelled) {
            model_finish(own, tile, SL_LOADED);
        }
    }
}

/* The two scenes overlap for the length of the call, so the new one starts in a model of its own.
 */
static void switch_scene(simulation *self) {
    model *own = &self->model;
    model next = *own;
    model_new_scene(&next);
    const test_puppet old_puppet = own->puppet;
    own->puppet.info = next.puppet.info;
    own->puppet.info.tiles = self->spare_tiles[++self->switches % 2];
    memcpy(self->spare_tiles[self->switches % 2], next.tiles, sizeof next.tiles);
    sl_scene *scene = open_scene(self);
    own->puppet = old_puppet;

    begin_ending(own);
    CHECK_OK(sl_session_set_scene(self->session, scene, &test_error));
    RULE(own, own->leases_out == 0);
    sl_scene_destroy(self->scene);
    self->scene = scene;
    *own = next;
}

static void set_budget(simulation *self, uint64_t bytes) {
    model *own = &self->model;
    CHECK_OK(sl_session_set_budget(self->session, bytes, &test_error));
    own->budget_bytes = bytes;
    own->in_force_bytes = bytes > own->in_force_bytes ? bytes : own->in_force_bytes;
}

/* With no further input and a link that works, everything wanted arrives, and then all is quiet. */
static void come_to_rest(simulation *self) {
    model *own = &self->model;
    own->calm = true;
    uint32_t quiet = 0;
    for (uint32_t i = 0; quiet < 5; i++) {
        RULE(own, i < 3000);
        finish_some(own, 1);
        run_frame(self, 4);
        quiet = self->report.event_count == 0 && self->report.ledger.reserved_bytes == 0 ? quiet + 1
                                                                                         : 0;
    }
    RULE(own, self->report.loading_tiles == 0 && self->report.budget_bytes == own->budget_bytes);
    RULE(own, self->report.missing_bytes == 0 || self->report.unloadable_tiles > 0);
    own->calm = false;
}

static void take_step(simulation *self) {
    model *own = &self->model;
    test_random *random = &own->random;
    const uint32_t action = test_below(random, 1000);
    if (action < 750) {
        self->yaw += test_between(random, -0.4, 0.7);
        self->camera.eye[0] = fmin(110, fmax(-10, self->camera.eye[0] + 4 * cos(self->yaw)));
        self->camera.eye[2] = fmin(110, fmax(-10, self->camera.eye[2] + 4 * sin(self->yaw)));
    } else if (action < 790) {
        self->yaw = test_between(random, 0, 7);
        for (uint32_t axis = 0; axis < 3; axis++) {
            self->camera.eye[axis] = test_between(random, 0, axis == 1 ? 30 : 100);
        }
    } else if (action < 810) {
        set_budget(self, (uint64_t)((float)own->page_bytes *
                                    exp2f(test_between(random, action < 793 ? 0 : 3, 6.5))));
    } else if (action < 825) {
        own->paused = !own->paused && action < 818;
        (own->paused ? sl_session_pause : sl_session_resume)(self->session);
    } else if (action < 828) {
        switch_scene(self);
    } else if (action < 833) {
        come_to_rest(self);
    }
    finish_some(own, 1 + own->step / 100 % 6);
    run_frame(self, test_between(random, 0.001, 0.05));
}

static sl_counters simulate(uint32_t seed) {
    static simulation self;
    self = (simulation){{.random = {seed},
                         seed,
                         .wall_clock = seed % 3 != 0,
                         .working_share = 0.5 + 0.125 * (seed % 5)},
                        .camera = test_camera((double[]){50, 3, 50}, (double[]){0, 0, 0})};
    model *own = &self.model;
    const char *const policies[] = {"view-aware", "lru",  "arc",   "distance-weighted",
                                    "sieve",      "fifo", "random"};
    const char *const prefetches[] = {"motion", "none", "motion", "rogue"};
    self.settings = test_settings(
        "'clock': '%s', 'working_share': %g, 'detail': %d, 'revisit_ms': %u, "
        "'eviction': '%s', 'prefetch': '%s',"
        "'culling': {'plugin': 'puppet', 'address': '%p'}, 'sorting': 'qsort', "
        "'budget': 1, 'link': {'parallel': %u%s}",
        own->wall_clock ? "wall" : "virtual", own->working_share, DETAIL_PX, seed % 7 * 40,
        policies[seed / 4 % COUNT(policies)], prefetches[seed % 4], (void *)own, 1 + seed % 11,
        seed % 2 ? ", 'latency': 20, 'jitter': 30, 'bandwidth': 2e5, 'reorder': 0.2, "
                   "'failure_rate': 0.05"
                 : "");
    model_new_scene(own);
    own->puppet.info.tiles = memcpy(self.spare_tiles[0], own->tiles, sizeof own->tiles);
    self.scene = open_scene(&self);
    self.session = sl_session_create(self.scene, self.settings, 0, &test_error);
    CHECK_OK(self.session);
    set_budget(&self, 40 * (uint64_t)own->page_bytes);
    for (; own->step < STEPS_PER_SEED; own->step++) {
        take_step(&self);
    }
    begin_ending(own);
    sl_session_close(self.session);
    const sl_counters counters = sl_session_summary(self.session).counters;
    RULE(own, sl_counters_check(&counters, &test_error) && own->leases_out == 0);
    sl_session_destroy(self.session);
    sl_scene_destroy(self.scene);
    return counters;
}

TEST(every_rule_holds_after_every_step) {
    const char *chosen = getenv("SPLATLOOM_SEED");
    if (chosen) {
        simulate((uint32_t)strtoul(chosen, NULL, 10));
        return;
    }
    sl_counters total = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        const sl_counters counters = simulate(seed);
#define ADD(name) total.name += counters.name;
        SL_COUNTERS(ADD)
    }
    print_message("%d steps; %.0f frames, %.0f loads, %.0f evictions\n", SEEDS * STEPS_PER_SEED,
                  (double)total.frames, (double)total.requested, (double)total.evicted);
    /* The steps must really have led to the hard cases. */
    assert_true(total.evicted && total.bridged && total.prefetched && total.cancelled &&
                total.stale_dropped && total.corrupt && total.degraded_frames &&
                total.unsatisfiable_frames);
}

TEST(a_seed_replays) {
    const sl_counters first = simulate(1001);
    const sl_counters second = simulate(1001);
    assert_memory_equal(&first, &second, sizeof first);
}

RUN_TESTS(cmocka_unit_test(every_rule_holds_after_every_step), cmocka_unit_test(a_seed_replays))
