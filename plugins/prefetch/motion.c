/* Carries the camera's latest motion forward, and asks what would be wanted along the way. */
#include <cglm/cglm.h>
#include <splatloom/prefetch.h>

/* A turn this large between two frames is a cut, which says nothing of what comes next. */
#define CUT_RAD 0.8F

/* The most that one forecast turns past the one before, so that their views overlap. */
#define STEP_RAD 0.6F

enum { HORIZON_MS, STEPS };
static const sl_param params[] = {
    [HORIZON_MS] = {"horizon_ms", SL_PARAM_MS, "300", 1, 10000,
                    .help = "How far ahead to look. A few times the link's latency suits."},
    [STEPS] = {"steps", SL_PARAM_INTEGER, "2", 1, 16,
               .help = "How many evenly spaced moments up to the horizon are looked at."},
    {0},
};

typedef struct prefetcher {
    const sl_host *host;
    const sl_value *values;
    sl_scratch named; /* a bool for each tile, all false between calls */
} prefetcher;

typedef struct motion {
    double velocity[3]; /* a second */
    vec3 axis;
    float rad_per_s;
} motion;

static bool find_motion(const sl_view *now, const sl_view *before, motion *found) {
    const double step_s = now->time_s - before->time_s;
    if (now->epoch == before->epoch || step_s <= 0) {
        return false;
    }
    for (uint32_t i = 0; i < 3; i++) {
        found->velocity[i] = (now->camera.eye[i] - before->camera.eye[i]) / step_s;
    }
    glm_vec3_cross((float *)before->forward, (float *)now->forward, found->axis);
    const float angle = atan2f(glm_vec3_norm(found->axis),
                               glm_vec3_dot((float *)before->forward, (float *)now->forward));
    found->rad_per_s = angle / (float)step_s;
    return angle < CUT_RAD;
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

static uint32_t choose(void *instance, const sl_prefetch_request *request, uint32_t *tiles) {
    prefetcher *self = instance;
    sl_error ignored;
    bool *named = sl_scratch_fit(&self->named, self->host, request->tile_count, &ignored);
    motion moving;
    if (!named || request->view_count < 2 ||
        !find_motion(&request->views[0], &request->views[1], &moving)) {
        return 0;
    }
    const uint32_t steps = (uint32_t)self->values[STEPS].integer;
    const double step_s = self->values[HORIZON_MS].number / 1000 / steps;
    uint32_t count = 0;
    for (uint32_t step = 1; step <= steps; step++) {
        const sl_camera camera = camera_ahead(&request->views[0], &moving, step_s, step);
        const uint32_t *ahead;
        const uint32_t ahead_count = request->demand(request, &camera, &ahead);
        for (uint32_t i = 0; i < ahead_count; i++) {
            if (!named[ahead[i]]) {
                named[ahead[i]] = true;
                tiles[count++] = ahead[i];
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        named[tiles[i]] = false;
    }
    return count;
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
    self->host->deallocate(self->host, self->named.data);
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
