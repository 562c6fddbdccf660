/* One session on the wall clock, with real threads and a faulty link, that is never left in peace.
 * SPLATLOOM_SOAK_S sets how long, and SPLATLOOM_SOAK_SCENES gives other scenes, one a line.
 * SPLATLOOM_SOAK_NO_GL leaves out the plugins on the GL device. */
#include "app/camera_path.h"
#include "base/process.h"
#include "base/stopwatch.h"
#include "tests/support/session.h"

#include <inttypes.h>
#include <malloc.h>
#include <splatloom/eviction.h>

#define FRAME_MS (1000.0 / 60)
#define SCENES "synthetic:museum?splats=60000\nsynthetic:museum?splats=20000&seed=2"
#define SETTINGS                                                                                   \
    "'clock': 'wall', 'pipeline': 'async', 'raster': 'cpu-tiles', 'threads': 3, 'detail': 0.3, "   \
    "'budget': '50%', 'jobs': {'jitter': 12, 'batch': 100000}, 'link': {'bandwidth': '50MB/s', "   \
    "'latency': 15, 'jitter': 30, 'reorder': 0.2, 'failure_rate': 0.1}"

/* Memory is judged in a run that is long enough for the allocator and the driver to settle. */
enum { LAPS = 20, JUDGED_FROM_S = 120, MOST_SCENES = 8, MOST_PLUGINS = 64, PATH_FRAMES = 900 };
enum { TURN, RESIZE, PAUSE, BUDGET, SWITCH, SWAP, UPSET_COUNT };
enum { HEAP_KB, RSS_KB, FILES, THREADS, MEASURE_COUNT };

typedef struct soak {
    test_session own;
    test_random random;
    const sl_settings *settings;
    const char *sources[MOST_SCENES];
    uint32_t source_count;
    struct {
        sl_kind kind;
        const sl_settings *settings;
    } plugins[MOST_PLUGINS];
    uint32_t plugin_count;
    bool has_gl;
    sl_camera_path path;
    uint32_t step; /* along it */
    double start_ms;
    uint32_t upsets[UPSET_COUNT];
} soak;

static void list_plugins(soak *self) {
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(test_context(), i, &file); i++) {
        const sl_plugin *plugin = file.plugin;
        if (plugin && file.is_bundled && plugin->kind != SL_ADAPTER &&
            !(plugin->kind == SL_EVICTION && ((const sl_eviction *)plugin->vtable)->foresee)) {
            assert_true(self->plugin_count < MOST_PLUGINS);
            const sl_settings *settings =
                test_settings("%s, '%s': '%s'", SETTINGS, sl_kind_name(plugin->kind), plugin->name);
            self->plugins[self->plugin_count].kind = plugin->kind;
            self->plugins[self->plugin_count].settings = settings;
            self->plugin_count +=
                self->has_gl || !(strstr(plugin->name, "gl-") || strstr(plugin->name, "gpu-"));
        }
    }
}

static void set_budget(soak *self, double share) {
    const double scene_bytes = fmin((double)sl_scene_bytes(self->own.scene), 50e6);
    CHECK_OK(sl_session_set_budget(self->own.session, (uint64_t)(share * scene_bytes) + 300000,
                                   &test_error));
}

static void switch_scene(soak *self, uint32_t index) {
    sl_scene *fresh = sl_scene_open(self->settings, self->sources[index], false, &test_error);
    CHECK_OK(fresh && sl_session_set_scene(self->own.session, fresh, &test_error));
    sl_scene_destroy(self->own.scene);
    self->own.scene = fresh;
    set_budget(self, 0.5);
}

static void step(soak *self) {
    const sl_scene_info *scene = sl_scene_describe(self->own.scene);
    sl_frame *frame = &self->own.frame;
    memcpy(frame->camera.up, scene->up, sizeof scene->up);
    sl_camera_path_pose(&self->path, scene, self->step++ % PATH_FRAMES, PATH_FRAMES,
                        &frame->camera);
    sl_sleep_until(self->start_ms + 1000 * frame->time_s + FRAME_MS);
    frame->time_s = (sl_now_ms() - self->start_ms) / 1000;
    test_session_step(&self->own, 0);
    const sl_frame_report *report = &self->own.report;
    const sl_counters counters = test_session_counters(&self->own);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    assert_true(sl_ledger_total(&report->ledger) <= report->budget_bytes);
    assert_int_equal(counters.blank_frames + counters.hole_frames + counters.unsatisfiable_frames,
                     0);
}

static void upset(soak *self, uint32_t kind) {
    test_random *random = &self->random;
    sl_session *session = self->own.session;
    self->upsets[kind]++;
    if (kind == TURN) {
        self->path.seed++;
        self->step = test_below(random, PATH_FRAMES);
    } else if (kind == RESIZE) {
        self->own.frame.camera.width = 1 + test_below(random, 320);
        self->own.frame.camera.height = 1 + test_below(random, 200);
    } else if (kind == PAUSE) {
        sl_session_pause(session);
        for (uint32_t frames = test_below(random, 4); frames > 0; frames--) {
            step(self);
        }
        sl_session_resume(session);
    } else if (kind == BUDGET) {
        set_budget(self, test_between(random, 0.1, 1));
    } else if (kind == SWITCH) {
        switch_scene(self, test_below(random, self->source_count));
    } else {
        const uint32_t index = test_below(random, self->plugin_count);
        CHECK_OK(sl_session_set_plugin(session, self->plugins[index].kind,
                                       self->plugins[index].settings, &test_error));
    }
}

/* With the first scene and the first plugins, so that laps can be compared. */
static void measure(soak *self, double amounts[MEASURE_COUNT]) {
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        CHECK_OK(sl_session_set_plugin(self->own.session, kind, self->settings, &test_error));
    }
    switch_scene(self, 0);
    /* A software driver takes and frees 100 MB at a time, of which malloc keeps any amount. Without
     * one, what malloc keeps is our doing, and counts. */
    if (self->has_gl) {
        malloc_trim(0);
    }
    const struct mallinfo2 heap = mallinfo2();
    amounts[HEAP_KB] = (double)(heap.uordblks + heap.hblkhd) / 1000;
    amounts[RSS_KB] = (double)sl_resident_bytes() / 1000;
    amounts[FILES] = sl_open_file_count();
    amounts[THREADS] = sl_thread_count();
}

/* The least of the last quarter of the laps, against the most of the second. */
static void check_flat(double amounts[LAPS][MEASURE_COUNT]) {
    for (uint32_t i = 0; i < MEASURE_COUNT; i++) {
        double early = 0;
        double late = INFINITY;
        for (uint32_t lap = LAPS / 4; lap < LAPS / 2; lap++) {
            early = fmax(early, amounts[lap][i]);
            late = fmin(late, amounts[lap + LAPS / 2][i]);
        }
        CHECK(late <= early * (i <= RSS_KB ? 1.03 : 1), "column %u grew from %g to %g", i + 1,
              early, late);
    }
}

TEST(no_upset_breaks_a_contract_or_leaves_anything_behind) {
    const char *const given[] = {getenv("SPLATLOOM_SOAK_S"), getenv("SPLATLOOM_SOAK_SCENES")};
    const double length_s = given[0] ? strtod(given[0], NULL) : 5;
    soak self = {.settings = test_settings("%s", SETTINGS),
                 .has_gl = !getenv("SPLATLOOM_SOAK_NO_GL"),
                 .start_ms = sl_now_ms()};
    char *rest = test_text("%s", given[1] && *given[1] ? given[1] : SCENES);
    while (rest && self.source_count < MOST_SCENES) {
        self.sources[self.source_count++] = strsep(&rest, "\n");
    }
    list_plugins(&self);
    CHECK_OK(sl_camera_path_open(&self.path, "wander", &test_error));
    self.own = test_session_open(self.sources[0], SETTINGS);
    self.own.frame.camera = test_camera((double[]){0, 0, 0}, (double[]){1, 0, 0});
    set_budget(&self, 0.5);

    double amounts[LAPS][MEASURE_COUNT];
    print_message("seconds  heap, kB  RSS, kB  files  threads\n");
    for (uint32_t lap = 0; lap < LAPS; lap++) {
        /* However slow the machine, a lap has time for loads to arrive, and an upset. */
        for (uint32_t i = 0; i < 12 || self.own.frame.time_s < length_s * (lap + 1) / LAPS; i++) {
            const uint32_t chance = i == 8 ? lap % UPSET_COUNT : test_below(&self.random, 150);
            if (chance < 2 * UPSET_COUNT && chance != UPSET_COUNT + SWITCH) {
                upset(&self, chance % UPSET_COUNT);
            }
            step(&self);
        }
        measure(&self, amounts[lap]);
        print_message("%7.0f %9.0f %8.0f %6.0f %8.0f\n", self.own.frame.time_s,
                      amounts[lap][HEAP_KB], amounts[lap][RSS_KB], amounts[lap][FILES],
                      amounts[lap][THREADS]);
    }
    const sl_counters counters = test_session_close(&self.own);
    print_message(
        "%" PRIu64 " frames; %" PRIu64 " loads, %" PRIu64 " failed; %" PRIu64
        " evictions; %u turns, %u resizes, %u pauses, %u budgets, %u scenes, %u plugins\n",
        counters.frames, counters.requested, counters.failed, counters.evicted, self.upsets[TURN],
        self.upsets[RESIZE], self.upsets[PAUSE], self.upsets[BUDGET], self.upsets[SWITCH],
        self.upsets[SWAP]);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    assert_true(counters.accepted > 0 && counters.failed > 0 && counters.commits > 0);
    if (length_s >= JUDGED_FROM_S) {
        check_flat(amounts);
    }
}

RUN_TESTS(cmocka_unit_test(no_upset_breaks_a_contract_or_leaves_anything_behind))
