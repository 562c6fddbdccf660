/* Covers the surfaces with flat splats. Each is a function of the seed, the count and its index. */
#include "base/params.h"
#include "formats/reader.h"
#include "formats/unpack.h"
#include "museum.h"

#include <stdlib.h>

#define SCHEME "synthetic:"
#define PREFIX SCHEME "museum"
#define GOLDEN_RATIO 0.6180339887498949

/* A splat's sigma, in spacings: the least that leaves no gaps. */
#define OVERLAP 0.62F

enum { SPLATS, SEED, PARAM_COUNT };
static const sl_param params[PARAM_COUNT + 1] = {
    [SPLATS] = {"splats", SL_PARAM_INTEGER, "1240000", 0, SL_MAX_SOURCE_SPLATS},
    [SEED] = {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX},
};

typedef struct museum {
    sl_surface surfaces[SL_MUSEUM_MAX_SURFACES];
    uint64_t firsts[SL_MUSEUM_MAX_SURFACES + 1]; /* each surface's first splat */
    uint32_t count;
} museum;

static float tangent(const sl_surface *surface, float u, float v, uint32_t axis, vec3 point,
                     vec3 direction) {
    const float step = 1e-3F;
    if (surface->form == SL_RECTANGLE) {
        glm_vec3_copy((float *)(axis ? surface->v : surface->u), direction);
    } else {
        sl_museum_point(surface, u + (axis ? 0 : step), v + (axis ? step : 0), direction);
        glm_vec3_sub(direction, point, direction);
        glm_vec3_divs(direction, step, direction);
    }
    return glm_vec3_norm(direction);
}

/* The points form a Fibonacci lattice, which is even for any count and any proportions. */
static void make_splat(const sl_surface *surface, uint64_t index, uint64_t count, sl_splat *splat) {
    const double turn = (double)index * GOLDEN_RATIO;
    const float along = (float)(((double)index + 0.5) / (double)count);
    const float across = (float)(turn - floor(turn));
    const bool tall = glm_vec3_norm2((float *)surface->v) > glm_vec3_norm2((float *)surface->u);
    const float u = tall ? across : along;
    const float v = tall ? along : across;

    vec3 offset;
    mat3 axes;
    sl_museum_point(surface, u, v, offset);
    const float sides[2] = {tangent(surface, u, v, 0, offset, axes[0]),
                            tangent(surface, u, v, 1, offset, axes[1])};
    glm_vec3_cross(axes[0], axes[1], axes[2]);
    const float sigma = OVERLAP * sqrtf(glm_vec3_norm(axes[2]) / (float)count);
    glm_vec3_normalize(axes[0]);
    glm_vec3_normalize(axes[2]);
    glm_vec3_cross(axes[2], axes[0], axes[1]);
    versor xyzw;
    glm_mat3_quat(axes, xyzw);
    sl_wxyz_from_xyzw(xyzw, splat->rotation);

    /* Real scenes are not exactly flat, and so have few ties in depth. */
    const float noise = sl_random(surface->seed, (uint32_t)index) - 0.5F;
    glm_vec3_add(offset, (float *)surface->origin, splat->centre);
    sl_museum_paint(surface, u, v, splat->centre, axes[2], splat->colour);
    glm_vec3_scale(splat->colour, 1 + 0.03F * noise, splat->colour);
    glm_vec3_muladds(axes[2], 0.1F * sigma * noise, splat->centre);
    splat->log_scale[0] = logf(fminf(sigma, sides[0] / 2));
    splat->log_scale[1] = logf(fminf(sigma, sides[1] / 2));
    splat->log_scale[2] = logf(sigma / 16);
    splat->opacity = 0.94F;
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const museum *hall = context;
    uint32_t surface = 0;
    for (uint32_t step = SL_MUSEUM_MAX_SURFACES / 2; step > 0; step /= 2) {
        surface += surface + step < hall->count && hall->firsts[surface + step] <= first ? step : 0;
    }
    for (uint64_t index = first; index < first + count; index++) {
        while (hall->firsts[surface + 1] <= index) {
            surface++;
        }
        make_splat(&hall->surfaces[surface], index - hall->firsts[surface],
                   hall->firsts[surface + 1] - hall->firsts[surface], &splats[index - first]);
    }
}

static void share_splats(museum *hall, uint64_t splats) {
    double total = 0;
    for (uint32_t i = 0; i < hall->count; i++) {
        total += hall->surfaces[i].weight;
    }
    double before = 0;
    for (uint32_t i = 0; i < hall->count; i++) {
        hall->firsts[i] = (uint64_t)((double)splats * (before / total));
        before += hall->surfaces[i].weight;
    }
    hall->firsts[hall->count] = splats;
}

/* "key=value&key=value" as a JSON object. */
static bool parse_query(const char *query, cJSON *object, sl_error *error) {
    char *copy = strdup(query);
    bool ok = copy || SL_NO_MEMORY(error);
    char *rest = NULL;
    for (char *key = ok ? strtok_r(copy, "&", &rest) : NULL; ok && key;
         key = strtok_r(NULL, "&", &rest)) {
        char *value = strchrnul(key, '=');
        if (*value) {
            *value++ = '\0';
        }
        ok = (!sl_json_get(object, key) || SL_REFUSE(error, "%s: appears twice", key)) &&
             (sl_json_put(object, key, sl_json_value(value)) || SL_NO_MEMORY(error));
    }
    free(copy);
    return ok;
}

static bool parse_source(const char *source, sl_value values[PARAM_COUNT], sl_error *error) {
    const char *query = strchrnul(source, '?');
    if ((size_t)(query - source) != strlen(PREFIX) ||
        strncmp(source, PREFIX, strlen(PREFIX)) != 0) {
        return SL_REFUSE(error, "the only synthetic scene is " PREFIX "[?splats=N&seed=N]");
    }
    cJSON *given = cJSON_CreateObject();
    cJSON *resolved = cJSON_CreateObject();
    const bool ok = ((given && resolved) || SL_NO_MEMORY(error)) &&
                    parse_query(*query ? query + 1 : query, given, error) &&
                    sl_params_check_keys(given, params, NULL, NULL, error) &&
                    sl_params_read(params, given, values, resolved, error);
    cJSON_Delete(given);
    cJSON_Delete(resolved);
    return ok;
}

bool sl_is_synthetic(const char *source) { return strncmp(source, SCHEME, strlen(SCHEME)) == 0; }

bool sl_read_synthetic(const char *source, sl_sink *sink, sl_error *error) {
    sl_value values[PARAM_COUNT];
    if (!parse_source(source, values, error)) {
        return false;
    }
    const sl_scene_info header = {.format = "synthetic",
                                  .splats = (uint64_t)values[SPLATS].integer,
                                  .up = {0, 1, 0},
                                  .has_viewpoint = true,
                                  .eye = {-14.2, 1.7, -0.7},
                                  .target = {-4.2, 1.7, 2.8}};
    museum *hall = sl_allocate(sink->host, sizeof *hall, error);
    if (hall) {
        hall->count = sl_museum_layout((uint32_t)values[SEED].integer, hall->surfaces);
        share_splats(hall, header.splats);
    }
    const bool ok = hall && sl_sink_begin(sink, &header, error) &&
                    sl_sink_fill(sink, 0, decode, hall, header.splats, error);
    sink->host->deallocate(sink->host, hall);
    return ok;
}
