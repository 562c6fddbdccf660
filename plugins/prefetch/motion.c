/* Keeps a coarse surround of the view, so that a turn shows at once what is there, and then carries
 * the camera's latest motion forward and asks what would be wanted along the way. */
#include <cglm/cglm.h>
#include <splatloom/prefetch.h>

/* A turn this large between two frames is a cut, which says nothing of what comes next. */
#define CUT_RAD 0.8F

/* The most that one forecast turns past the one before, so that their views overlap. */
#define STEP_RAD 0.6F

enum { HORIZON_MS, STEPS, SURROUND };
static const sl_param params[] = {
    [HORIZON_MS] = {"horizon_ms", SL_PARAM_MS, "300", 1, 10000,
                    .help = "How far ahead to look. A few times the link's latency suits."},
    [STEPS] = {"steps", SL_PARAM_INTEGER, "2", 1, 16,
               .help = "How many evenly spaced moments up to the horizon are looked at."},
    [SURROUND] = {"surround", SL_PARAM_BOOL, "true",
                  .help =
                      "First keep the coarsest tiles that complete the scene outside the view."},
    {0},
};

typedef struct prefetcher {
    const sl_host *host;
    const sl_value *values;
    sl_scratch marks; /* a mark for each tile */
    uint32_t call;
} prefetcher;

/* The last calls in which a tile was in view or above one that was, and in which it was named. */
typedef struct mark {
    uint32_t in_view, named;
} mark;

typedef struct naming {
    const sl_prefetch_request *request;
    mark *marks;
    uint32_t call;
    uint32_t *tiles, count;
} naming;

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

static void name_tile(naming *list, uint32_t tile) {
    if (list->marks[tile].named != list->call) {
        list->marks[tile].named = list->call;
        list->tiles[list->count++] = tile;
    }
}

/* Below a replaced tile, the children that lead to nothing in view. */
static void name_beside(naming *list, uint32_t id, bool is_replaced) {
    const sl_tile *tile = &list->request->tiles[id];
    if (list->marks[id].in_view != list->call && tile->splat_count > 0) {
        if (is_replaced) {
            name_tile(list, id);
        }
        return;
    }
    bool leads_on = tile->splat_count == 0;
    for (uint32_t i = 0; i < tile->child_count; i++) {
        leads_on |= list->marks[tile->first_child + i].in_view == list->call;
    }
    for (uint32_t i = 0; leads_on && i < tile->child_count; i++) {
        name_beside(list, tile->first_child + i, is_replaced || tile->splat_count > 0);
    }
}

static void name_surround(naming *list, const uint32_t *tiles, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t id = tiles[i]; list->marks[id].in_view != list->call;
             id = list->request->parents[id]) {
            list->marks[id].in_view = list->call;
        }
    }
    name_beside(list, 0, false);
}

static uint32_t choose(void *instance, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    prefetcher *self = instance;
    sl_error ignored;
    naming list = {
        request,
        sl_scratch_fit(&self->marks, self->host, request->tile_count * sizeof(mark), &ignored),
        ++self->call, tiles};
    if (list.marks && self->values[SURROUND].integer) {
        /* Without the surround of what is on screen, a slight turn would bring back the root. */
        name_surround(&list, request->in_use, request->in_use_count);
        *urgent_count = list.count;
        name_surround(&list, request->wanted, request->wanted_count);
    }
    motion moving;
    if (!list.marks || request->view_count < 2 ||
        !find_motion(&request->views[0], &request->views[1], &moving)) {
        return list.count;
    }
    const uint32_t steps = (uint32_t)self->values[STEPS].integer;
    const double step_s = self->values[HORIZON_MS].number / 1000 / steps;
    for (uint32_t step = 1; step <= steps; step++) {
        const sl_camera camera = camera_ahead(&request->views[0], &moving, step_s, step);
        const uint32_t *ahead;
        const uint32_t ahead_count = request->demand(request, &camera, &ahead);
        for (uint32_t i = 0; i < ahead_count; i++) {
            name_tile(&list, ahead[i]);
        }
    }
    return list.count;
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
    self->host->deallocate(self->host, self->marks.data);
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
