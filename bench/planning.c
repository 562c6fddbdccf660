/* The default policies' share of a frame, in a pool that is full. The camera walks and turns, so
 * that tiles are loaded and evicted, and every frame is culled and sorted. */
#include "bench/bench.h"

#include <cglm/cglm.h>
#include <stdlib.h>
#include <unistd.h>

enum { RESIDENT_TILES = 10000, FPS = 60, SETTLING_FRAMES = 4, TIMED_FRAMES = 24 };
enum { MOST_FILLING_VIEWS = 5000 };

/* The walk crosses one copy in this time. */
#define CROSSING_S 30.0
#define TURN_RAD_PER_S 0.8F

typedef struct flight {
    sl_session *session;
    const sl_scene_info *scene;
    double speed;
    unsigned short seed[3];
    sl_frame frame;
    sl_frame_report report;
} flight;

static bool step(flight *self, sl_error *error) {
    sl_camera *camera = &self->frame.camera;
    vec3 up;
    vec3 ahead;
    for (uint32_t i = 0; i < 3; i++) {
        up[i] = (float)camera->up[i];
        ahead[i] = (float)(camera->target[i] - camera->eye[i]);
    }
    glm_vec3_normalize(ahead);
    glm_vec3_rotate(ahead, TURN_RAD_PER_S / FPS, up);
    for (uint32_t i = 0; i < 3; i++) {
        camera->eye[i] += ahead[i] * self->speed / FPS;
        camera->target[i] = camera->eye[i] + ahead[i];
    }
    self->frame.time_s += 1.0 / FPS;
    return sl_session_frame(self->session, &self->frame, &self->report, error);
}

static bool jump(flight *self, uint32_t frames, sl_error *error) {
    self->frame.camera = sl_bench_camera(self->scene, self->seed);
    bool ok = true;
    for (uint32_t i = 0; ok && i < frames; i++) {
        ok = step(self, error);
    }
    return ok;
}

/* Means, since the frames that evict cost more than the rest. */
static bool fly(flight *self, double detail_px, sl_error *error) {
    bool ok = true;
    for (uint32_t i = 0; ok && sl_session_summary(self->session).counters.evicted == 0; i++) {
        ok = jump(self, 1, error) &&
             (i < MOST_FILLING_VIEWS || SL_FAIL(error, "the pool does not fill"));
    }
    sl_bench_row row = {.threads = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN)};
    double resident = 0;
    double wanted = 0;
    for (uint32_t view = 0; ok && view < SL_BENCH_VIEWS; view++) {
        ok = jump(self, SETTLING_FRAMES, error);
        for (uint32_t i = 0; ok && i < TIMED_FRAMES; i++) {
            ok = step(self, error);
            const double *ms = self->report.stage_ms;
            row.ours_ms[view] += ms[SL_STAGE_PLAN] / TIMED_FRAMES;
            row.peer_ms[view] += (ms[SL_STAGE_CULL] + fmax(ms[SL_STAGE_SORT], 0)) / TIMED_FRAMES;
            row.splats += (double)self->report.splats / (SL_BENCH_VIEWS * TIMED_FRAMES);
            resident += (double)self->report.resident_tiles / (SL_BENCH_VIEWS * TIMED_FRAMES);
            wanted += (double)self->report.wanted_tiles / (SL_BENCH_VIEWS * TIMED_FRAMES);
        }
    }
    const sl_summary summary = sl_session_summary(self->session);
    char work[128];
    (void)snprintf(work, sizeof work,
                   "Plan at detail %g: %.0f tiles wanted and %.0f resident of %u", detail_px,
                   wanted, resident, self->scene->tile_count);
    row.work = work;
    ok = ok && sl_counters_check(&summary.counters, error);
    if (ok) {
        sl_bench_print(&row);
    }
    return ok;
}

static bool measure(sl_context *context, const sl_scene_info *original, double detail_px,
                    sl_error *error) {
    double bytes = 0;
    for (uint32_t id = 0; id < original->tile_count; id++) {
        bytes += (double)sl_tile_bytes(&original->tiles[id], sl_page_bytes(original->sh_degree));
    }
    char json[512];
    (void)snprintf(json, sizeof json,
                   "{\"adapter\": \"mosaic\", \"eviction\": \"view-aware\", \"prefetch\": "
                   "\"motion\", \"culling\": \"cpu-simd\", \"sorting\": \"radix\", \"raster\": "
                   "\"none\", \"budget\": %.0f, \"detail\": %g}",
                   bytes / original->tile_count * RESIDENT_TILES, detail_px);
    sl_settings *settings = sl_settings_parse(context, json, NULL, error);
    sl_scene *scene = settings ? sl_scene_open(settings, "mosaic", false, error) : NULL;
    flight self = {scene ? sl_session_create(scene, settings, 0, error) : NULL,
                   scene ? sl_scene_describe(scene) : NULL,
                   sl_focus_size(original) / CROSSING_S,
                   {1, 2, 3}};
    const bool ok = self.session && fly(&self, detail_px, error);
    sl_session_destroy(self.session);
    sl_scene_destroy(scene);
    sl_settings_destroy(settings);
    return ok;
}

bool sl_bench_planning(sl_context *context, const sl_bench_source *source, sl_error *error) {
    /* From a pool that is mostly a cache to one that is mostly in view. */
    static const double details_px[] = {4, 1, 0};
    bool ok = sl_context_add(context, sl_mosaic_of(source), error);
    for (uint32_t i = 0; ok && i < sizeof details_px / sizeof *details_px; i++) {
        ok = measure(context, &source->scene, details_px[i], error);
    }
    return ok;
}
