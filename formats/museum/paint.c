/* Colours, with the light baked in. */
#include "museum.h"

static float fraction(float value) { return value - floorf(value); }
static uint32_t cell(float value) { return (uint32_t)(int32_t)floorf(value); }

/* One of a painting's colours, from a cosine palette. */
static void pigment(uint32_t seed, uint32_t index, vec3 colour) {
    const float hue = sl_random(seed, 100) + 0.45F * sl_random(seed, 101 + index);
    const float light = 0.35F + 0.35F * sl_random(seed, 201 + index);
    for (uint32_t k = 0; k < 3; k++) {
        colour[k] = light + 0.3F * cosf(2 * GLM_PIf * (hue + 0.22F * (float)k));
    }
}

static void landscape(uint32_t seed, float u, float v, vec3 colour) {
    vec3 skies[][2] = {{{0.98F, 0.72F, 0.36F}, {0.30F, 0.32F, 0.58F}},
                       {{0.86F, 0.90F, 0.90F}, {0.26F, 0.50F, 0.80F}}};
    vec3 *sky = skies[sl_random(seed, 1) < 0.5F];
    glm_vec3_lerpc(sky[0], sky[1], (v - 0.45F) / 0.55F, colour);
    if (hypotf(1.2F * (u - 0.2F - 0.6F * sl_random(seed, 2)), v - 0.74F) < 0.08F) {
        glm_vec3_copy((vec3){1, 0.96F, 0.78F}, colour);
    }
    for (uint32_t ridge = 0; ridge < 4; ridge++) {
        const float phase = 20 * sl_random(seed, 3 + ridge);
        const float top = 0.58F - 0.13F * (float)ridge + 0.07F * sinf(5 * u + phase) +
                          0.025F * sinf(17 * u + 3 * phase);
        if (v < top) {
            glm_vec3_lerp((vec3){0.46F, 0.52F, 0.62F}, (vec3){0.10F, 0.26F, 0.12F},
                          (float)ridge / 3, colour);
        }
    }
}

static void blocks(uint32_t seed, float u, float v, vec3 colour) {
    vec3 inks[] = {{0.93F, 0.91F, 0.85F},
                   {0.93F, 0.91F, 0.85F},
                   {0.82F, 0.14F, 0.10F},
                   {0.10F, 0.22F, 0.60F},
                   {0.96F, 0.80F, 0.14F}};
    float at[2] = {u, v};
    float box[2][2] = {{0, 1}, {0, 1}};
    for (uint32_t depth = 0; depth < 4; depth++) {
        float *range = box[depth % 2];
        const float cut = glm_lerp(range[0], range[1], 0.3F + 0.4F * sl_random(seed, 1));
        if (fabsf(at[depth % 2] - cut) < 0.013F) {
            glm_vec3_fill(colour, 0.06F);
            return;
        }
        range[at[depth % 2] < cut] = cut;
        seed = (uint32_t)sl_hash(seed, at[depth % 2] < cut);
    }
    glm_vec3_copy(inks[seed % 5], colour);
}

static void canvas(uint32_t seed, float u, float v, vec3 colour) {
    const float x = u - 0.3F - 0.4F * sl_random(seed, 1);
    const float y = v - 0.5F;
    switch (seed % 5) {
    case 0:
        blocks(seed, u, v, colour);
        break;
    case 1:
        pigment(seed, cell(9 * hypotf(x, y)), colour);
        break;
    case 2:
        pigment(seed, cell(7 * (v + 0.1F * sinf(9 * x + 5 * y))), colour);
        break;
    default:
        landscape(seed, u, v, colour);
    }
}

static void parquet(const vec3 point, vec3 colour) {
    const uint32_t row = cell(point[0] / 0.3F);
    const uint32_t plank = cell(point[2] / 1.6F + sl_random(row, 0));
    glm_vec3_scale((vec3){0.62F, 0.43F, 0.26F}, 0.8F + 0.3F * sl_random(row, plank), colour);
}

/* Chequered marble under a red runner. */
static void corridor_floor(const vec3 point, vec3 colour) {
    const float from_middle = fabsf(point[2]);
    const bool dark = (cell(point[0] / 0.7F) + cell((from_middle - 0.8F) / 0.7F)) % 2;
    if (from_middle > 0.8F) {
        glm_vec3_copy(dark ? (vec3){0.30F, 0.31F, 0.33F} : (vec3){0.82F, 0.81F, 0.77F}, colour);
    } else if (from_middle > 0.62F && from_middle < 0.7F) {
        glm_vec3_copy((vec3){0.78F, 0.60F, 0.26F}, colour);
    } else {
        glm_vec3_copy((vec3){0.48F, 0.10F, 0.11F}, colour);
    }
}

/* Coffers, each with a skylight. */
static void ceiling(const vec3 point, vec3 colour) {
    const float x = fabsf(fraction(point[0] / 4 + 0.5F) - 0.5F) * 4;
    const float z = fabsf(fraction(point[2] / 5 + 0.5F) - 0.5F) * 5;
    const float outside = fmaxf(x - 1.2F, z - 0.9F);
    const float light = outside < 0 ? 1 : outside < 0.14F ? 0.42F : 0.8F - 0.14F * outside;
    glm_vec3_scale((vec3){1, 0.98F, 0.93F}, light, colour);
}

static void plaster(const sl_surface *surface, const vec3 point, vec3 colour) {
    const float height = point[1];
    const bool moulding = height < 0.22F || height > SL_MUSEUM_HEIGHT - 0.3F;
    const float from_lamps = (height - 2.7F) / 1.9F;
    glm_vec3_scale(moulding ? (vec3){0.9F, 0.88F, 0.83F} : (float *)surface->colour,
                   0.72F + 0.32F * expf(-from_lamps * from_lamps), colour);
}

static void shade(const sl_surface *surface, vec3 normal, vec3 colour) {
    const float facing = glm_vec3_dot(normal, (vec3){-0.48F, 0.8F, 0.36F});
    glm_vec3_scale((float *)surface->colour, 0.72F + 0.33F * facing, colour);
    if (surface->material == SL_GLOSS) {
        const float glint = fabsf(glm_vec3_dot(normal, (vec3){-0.8F, 0.48F, 0.36F}));
        glm_vec3_adds(colour, 0.45F * powf(glint, 24), colour);
    }
}

void sl_museum_paint(const sl_surface *surface, float u, float v, vec3 point, vec3 normal,
                     vec3 colour) {
    switch (surface->material) {
    case SL_PLASTER:
        plaster(surface, point, colour);
        break;
    case SL_PARQUET:
        parquet(point, colour);
        break;
    case SL_CORRIDOR_FLOOR:
        corridor_floor(point, colour);
        break;
    case SL_CEILING:
        ceiling(point, colour);
        break;
    case SL_CANVAS:
        canvas(surface->seed, u, v, colour);
        break;
    default:
        shade(surface, normal, colour);
    }
}
