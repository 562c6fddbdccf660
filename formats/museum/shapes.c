/* Each sculpture is about a metre tall, and its seed varies its proportions. */
#include "museum.h"

#define TAU (2 * GLM_PIf)

static void vase(uint32_t seed, float u, float v, vec3 offset) {
    const float belly = 0.25F + 0.2F * sl_random(seed, 0);
    const float from_belly = (v - belly) / 0.27F;
    const float radius = 0.06F +
                         (0.17F + 0.08F * sl_random(seed, 1)) * expf(-from_belly * from_belly) +
                         0.1F * powf(v, 10);
    glm_vec3_copy((vec3){radius * sinf(TAU * u), v, radius * cosf(TAU * u)}, offset);
}

/* A tube around an upright torus knot. */
static void knot(uint32_t seed, float u, float v, vec3 offset) {
    const float lobes = sl_random(seed, 0) < 0.5F ? 3 : 5;
    const float around = 2 * TAU * u;
    const float through = lobes * TAU * u;
    vec3 outward = {cosf(through) * cosf(around), cosf(through) * sinf(around), sinf(through)};
    vec3 tangent = {-0.6F * sinf(around) - 0.13F * lobes * sinf(through) * cosf(around),
                    0.6F * cosf(around) - 0.13F * lobes * sinf(through) * sinf(around),
                    0.13F * lobes * cosf(through)};
    vec3 sideways;
    glm_vec3_crossn(outward, tangent, sideways);
    glm_vec3_copy((vec3){0.3F * cosf(around), 0.46F + 0.3F * sinf(around), 0}, offset);
    glm_vec3_muladds(outward, 0.13F + 0.055F * cosf(TAU * v), offset);
    glm_vec3_muladds(sideways, 0.055F * sinf(TAU * v), offset);
    glm_vec3_rotate(offset, TAU * sl_random(seed, 1), GLM_YUP);
}

/* A fluted flame. */
static void twist(uint32_t seed, float u, float v, vec3 offset) {
    const float turns = 0.6F + sl_random(seed, 0);
    const float radius = (0.015F + 0.19F * sinf(GLM_PIf * (0.12F + 0.88F * v))) *
                         (1 + 0.3F * cosf(3 * TAU * (u - turns * v)));
    glm_vec3_copy((vec3){radius * sinf(TAU * u), 1.25F * v, radius * cosf(TAU * u)}, offset);
}

void sl_museum_point(const sl_surface *surface, float u, float v, vec3 point) {
    static void (*const sculptures[])(uint32_t, float, float, vec3) = {
        [SL_VASE] = vase, [SL_KNOT] = knot, [SL_TWIST] = twist};
    if (surface->form == SL_RECTANGLE) {
        glm_vec3_scale((float *)surface->u, u, point);
        glm_vec3_muladds((float *)surface->v, v, point);
    } else {
        sculptures[surface->form](surface->seed, u, v, point);
    }
}
