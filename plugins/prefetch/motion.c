/* Keeps a coarse copy of the whole scene, so that a sudden turn shows at once what is there. It
 * then carries the camera's latest motion forward, and asks what would be wanted along the way. */
#include "naming.h"

#include <cglm/cglm.h>

/* A turn this large between two frames is a cut, which says nothing of what comes next. */
#define CUT_RAD 0.8F

/* The most that one forecast turns past the one before, so that their views overlap. */
#define STEP_RAD 0.6F

/* Each forecast counts this much of the one before. */
#define LATER_WEIGHT 0.7F

enum { MOST_STEPS = 16 };

enum { HORIZON_MS, STEPS, SURROUND };
static const sl_param params[] = {
    [HORIZON_MS] = {"horizon_ms", SL_PARAM_MS, "600", 1, 10000,
                    .help = "How far ahead to look. Well beyond the link's latency suits."},
    [STEPS] = {"steps", SL_PARAM_INTEGER, "3", 1, MOST_STEPS,
               .help = "How many evenly spaced moments up to the horizon are looked at."},
    [SURROUND] = {"surround", SL_PARAM_NUMBER, "0.03", 0, 1,
                  .help = "The size of a coarse copy of the whole scene that is kept for sudden "
                          "turns, as a share of the largest demand so far. 0 also leaves out the "
                          "tiles around the edge of the view."},
    {0},
};

typedef struct forecast {
    sl_view view;
    sl_scratch tiles;
    uint32_t count;
} forecast;

typedef struct prefetcher {
    const sl_host *host;
    const sl_value *values;
    sl_scratch scratch; /* two keys and a mark for each tile */
    uint64_t call;
    uint64_t peak_wanted_bytes;
    forecast forecasts[MOST_STEPS];
    bool has_groups;
    bool has_forecasts; /* from the motion that is still going on */
} prefetcher;

typedef struct motion {
    double velocity[3]; /* a second */
    vec3 axis;
    float rad_per_s;
} motion;

static bool find_motion(const sl_view *now, const sl_view *before, motion *found) {
    const double step_s = now->time_s - before->time_s;
    if (step_s <= 0) {
        return false;
    }
    for (uint32_t i = 0; i < 3; i++) {
        found->velocity[i] = (now->camera.eye[i] - before->camera.eye[i]) / step_s;
    }
    glm_vec3_cross((float *)before->forward, (float *)now->forward, found->axis);
    const float angle = atan2f(glm_vec3_norm(found->axis),
                               glm_vec3_dot((float *)before->forward, (float *)now->forward));
    found->rad_per_s = angle / (float)step_s;
    const double *velocity = found->velocity;
    return angle < CUT_RAD &&
           (angle > 0 || velocity[0] != 0 || velocity[1] != 0 || velocity[2] != 0);
}

static sl_camera camera_ahead(const sl_view *now, motion *moving, double step_s, uint32_t step) {
    vec3 forward = {now->forward[0], now->forward[1], now->forward[2]};
    const float angle = fminf(moving->rad_per_s * (float)step_s, STEP_RAD) * (float)step;
    glm_vec3_rotate(forward, angle, moving->axis);
    sl_camera camera = now->camera;
    for (uint32_t i = 0; i < 3; i++) {
        camera.eye[i] += moving->velocity[i] * step_s * step;
        camera.target[i] = camera.eye[i] + forward[i];
    }
    return camera;
}

static uint64_t surround_bytes(prefetcher *self, const sl_prefetch_request *request) {
    uint64_t wanted_bytes = 0;
    for (uint32_t i = 0; i < request->wanted_count; i++) {
        wanted_bytes += sl_tile_bytes(&request->tiles[request->wanted[i]], request->page_bytes);
    }
    if (wanted_bytes > self->peak_wanted_bytes) {
        self->peak_wanted_bytes = wanted_bytes;
    }
    return (uint64_t)(self->values[SURROUND].number * (double)self->peak_wanted_bytes);
}

static void renew(forecast *ahead, const sl_host *host, const sl_prefetch_request *request,
                  sl_camera camera) {
    const uint32_t *tiles;
    const uint32_t count = request->demand(request, &camera, &ahead->view, &tiles);
    uint32_t *kept =
        sl_scratch_fit(&ahead->tiles, host, (count + 1) * sizeof *tiles, &(sl_error){0});
    ahead->count = kept ? count : 0;
    if (kept) {
        memcpy(kept, tiles, count * sizeof *tiles);
    }
}

/* Each is a selection, and changes little in a frame, so they take turns to be renewed. */
static void note_forecasts(prefetcher *self, sl_naming *naming) {
    const sl_prefetch_request *request = naming->request;
    const bool had_forecasts = self->has_forecasts;
    motion moving = {0};
    self->has_forecasts =
        request->view_count >= 2 && find_motion(&request->views[0], &request->views[1], &moving);
    const uint32_t steps = (uint32_t)self->values[STEPS].integer;
    const double step_s = self->values[HORIZON_MS].number / 1000 / steps;
    float weight = 1;
    for (uint32_t i = 0; self->has_forecasts && i < steps; i++) {
        forecast *ahead = &self->forecasts[i];
        if (!had_forecasts || i == self->call % steps) {
            renew(ahead, self->host, request,
                  camera_ahead(&request->views[0], &moving, step_s, i + 1));
        }
        sl_note_demand(naming, &ahead->view, ahead->tiles.data, ahead->count, weight);
        weight *= LATER_WEIGHT;
    }
}

static uint32_t choose(void *instance, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    prefetcher *self = instance;
    sl_error ignored;
    uint64_t *keys =
        sl_scratch_fit(&self->scratch, self->host,
                       request->tile_count * (2 * sizeof *keys + sizeof(sl_mark)), &ignored);
    if (!keys) {
        return 0;
    }
    sl_naming naming = {request, ++self->call, (sl_mark *)(keys + 2 * (size_t)request->tile_count),
                        keys};
    naming.tiles = tiles;
    for (uint32_t id = 0; self->call == 1 && id < request->tile_count; id++) {
        self->has_groups |= request->tiles[id].source_group != 0;
    }
    naming.has_groups = self->has_groups;
    const bool surrounds = self->values[SURROUND].number > 0 && !self->has_groups;
    if (surrounds) {
        sl_name_surround(&naming, surround_bytes(self, request));
    }
    sl_note_demand(&naming, request->views, request->wanted, request->wanted_count, 1);
    note_forecasts(self, &naming);
    *urgent_count = sl_name_needed(&naming);
    if (surrounds) {
        sl_name_edge(&naming);
    }
    return naming.count;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    prefetcher *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        *self = (prefetcher){host, values};
    }
    return self;
}

static void destroy(void *instance) {
    prefetcher *self = instance;
    for (uint32_t i = 0; i < MOST_STEPS; i++) {
        self->host->deallocate(self->host, self->forecasts[i].tiles.data);
    }
    self->host->deallocate(self->host, self->scratch.data);
    self->host->deallocate(self->host, self);
}

static const sl_prefetch vtable = {.choose = choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_PREFETCH, vtable),
    .name = "motion",
    .summary = "Loads what the camera will want if it keeps moving and turning as it does.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
