#include "museum.h"

#define WALL_THICKNESS 0.3F
#define DOOR_WIDTH 3.4F
#define DOOR_HEIGHT 3.1F
#define FRAME_WIDTH 0.09F
#define PLINTH_HEIGHT 0.95F

typedef struct builder {
    sl_surface *surfaces;
    uint32_t count;
    uint32_t seed, draws;
} builder;

/* A stretch of wall as seen from its front: `along` is the unit vector to the right. */
typedef struct wall {
    vec3 foot, along, colour;
} wall;

static float next_random(builder *hall) { return sl_random(hall->seed, hall->draws++); }

static sl_surface *add(builder *hall, sl_material material, vec3 origin, vec3 colour) {
    sl_surface *surface = &hall->surfaces[hall->count];
    *surface =
        (sl_surface){.material = material, .seed = (uint32_t)sl_hash(~hall->seed, hall->count)};
    hall->count++;
    glm_vec3_copy(origin, surface->origin);
    glm_vec3_copy(colour, surface->colour);
    return surface;
}

/* `density` is relative to a bare wall's: splats go where there is something to see. */
static void add_rectangle(builder *hall, sl_material material, vec3 origin, vec3 u, vec3 v,
                          vec3 colour, float density) {
    sl_surface *surface = add(hall, material, origin, colour);
    glm_vec3_copy(u, surface->u);
    glm_vec3_copy(v, surface->v);
    surface->weight = density * glm_vec3_norm(u) * glm_vec3_norm(v);
}

/* `box` is left, bottom, right and top on the wall. */
static void add_panel(builder *hall, wall *side, const float box[4], sl_material material,
                      vec3 colour, float density) {
    vec3 origin = {side->foot[0], box[1], side->foot[2]};
    vec3 u;
    glm_vec3_muladds(side->along, box[0], origin);
    glm_vec3_scale(side->along, box[2] - box[0], u);
    add_rectangle(hall, material, origin, u, (vec3){0, box[3] - box[1], 0}, colour, density);
}

static void add_plaster(builder *hall, wall *side, const float box[4]) {
    add_panel(hall, side, box, SL_PLASTER, side->colour, 1);
}

/* No plaster lies behind a painting: sorted by centres, it would show through at a slant. */
static void add_painting(builder *hall, wall *side, float start, float end) {
    const float width = fminf(1.3F + next_random(hall), end - start - 0.8F);
    const float height = 1.1F + 0.8F * next_random(hall);
    const float left = (start + end - width) / 2;
    const float right = left + width;
    const float low = 2.0F - height / 2;
    const float high = low + height;
    const float f = FRAME_WIDTH;
    add_plaster(hall, side, (float[]){start, 0, left, SL_MUSEUM_HEIGHT});
    add_plaster(hall, side, (float[]){right, 0, end, SL_MUSEUM_HEIGHT});
    add_plaster(hall, side, (float[]){left, 0, right, low});
    add_plaster(hall, side, (float[]){left, high, right, SL_MUSEUM_HEIGHT});

    vec3 frames[] = {{0.78F, 0.60F, 0.24F}, {0.16F, 0.11F, 0.08F}};
    float *frame = frames[next_random(hall) < 0.35F];
    const float bars[4][4] = {{left, low, left + f, high},
                              {right - f, low, right, high},
                              {left + f, low, right - f, low + f},
                              {left + f, high - f, right - f, high}};
    for (uint32_t i = 0; i < 4; i++) {
        add_panel(hall, side, bars[i], SL_MATT, frame, 9);
    }
    add_panel(hall, side, (float[]){left + f, low + f, right - f, high - f}, SL_CANVAS, frame, 9);
}

static void add_gallery(builder *hall, wall *side, float start, float end) {
    const uint32_t count = (uint32_t)((end - start) / 3.1F);
    const float bay = (end - start) / (float)count;
    for (uint32_t i = 0; i < count; i++) {
        add_painting(hall, side, start + bay * (float)i, start + bay * (float)(i + 1));
    }
}

static void add_doorway(builder *hall, wall *side, float length) {
    const float left = (length - DOOR_WIDTH) / 2;
    const float right = left + DOOR_WIDTH;
    const float trim = 0.16F;
    const float top = DOOR_HEIGHT + trim;
    vec3 stone = {0.93F, 0.91F, 0.86F};
    add_gallery(hall, side, 0, left - trim);
    add_gallery(hall, side, right + trim, length);
    add_plaster(hall, side, (float[]){left - trim, top, right + trim, SL_MUSEUM_HEIGHT});
    add_panel(hall, side, (float[]){left - trim, 0, left, top}, SL_MATT, stone, 5);
    add_panel(hall, side, (float[]){right, 0, right + trim, top}, SL_MATT, stone, 5);
    add_panel(hall, side, (float[]){left, DOOR_HEIGHT, right, top}, SL_MATT, stone, 5);
}

/* The sides and top of an upright box around `foot`. */
static void add_box(builder *hall, vec3 foot, vec3 size, vec3 colour) {
    const float x = foot[0] - size[0] / 2;
    const float z = foot[2] - size[2] / 2;
    const float corners[5][2] = {
        {x, z}, {x, z + size[2]}, {x + size[0], z + size[2]}, {x + size[0], z}, {x, z}};
    for (uint32_t i = 0; i < 4; i++) {
        add_rectangle(
            hall, SL_MATT, (vec3){corners[i][0], foot[1], corners[i][1]},
            (vec3){corners[i + 1][0] - corners[i][0], 0, corners[i + 1][1] - corners[i][1]},
            (vec3){0, size[1], 0}, colour, 4);
    }
    add_rectangle(hall, SL_MATT, (vec3){x, foot[1] + size[1], z}, (vec3){0, 0, size[2]},
                  (vec3){size[0], 0, 0}, colour, 4);
}

static void add_sculpture(builder *hall, float x, float z) {
    vec3 colours[] = {{0.72F, 0.45F, 0.20F}, {0.92F, 0.90F, 0.86F}, {0.16F, 0.50F, 0.47F},
                      {0.14F, 0.27F, 0.62F}, {0.86F, 0.68F, 0.22F}, {0.66F, 0.16F, 0.13F}};
    add_box(hall, (vec3){x, 0, z}, (vec3){0.55F, PLINTH_HEIGHT, 0.55F}, (vec3){0.9F, 0.89F, 0.87F});
    sl_surface *sculpture = add(hall, SL_GLOSS, (vec3){x, PLINTH_HEIGHT, z},
                                colours[(uint32_t)(next_random(hall) * 6)]);
    sculpture->form = SL_VASE + (uint32_t)(next_random(hall) * 3);
    sculpture->weight = 34;
}

/* Floor and ceiling over x0..x1 and z0..z1. */
static void add_storey(builder *hall, sl_material floor, const float box[4]) {
    vec3 across = {0, 0, box[3] - box[1]};
    vec3 along = {box[2] - box[0], 0, 0};
    const float density = floor == SL_PARQUET ? 1.1F : 2.5F;
    add_rectangle(hall, floor, (vec3){box[0], 0, box[1]}, across, along, GLM_VEC3_ONE, density);
    add_rectangle(hall, SL_CEILING, (vec3){box[0], SL_MUSEUM_HEIGHT, box[1]}, along, across,
                  GLM_VEC3_ONE, density / 2.5F);
}

static void add_corridor_wall(builder *hall, float x, float sign, vec3 colour) {
    const float z = sign * SL_MUSEUM_HALF_CORRIDOR;
    wall front = {{x + sign * SL_MUSEUM_ROOM_LENGTH / 2, 0, z}, {-sign, 0, 0}};
    glm_vec3_copy(colour, front.colour);
    add_doorway(hall, &front, SL_MUSEUM_ROOM_LENGTH);

    const float jamb = x - DOOR_WIDTH / 2;
    vec3 through = {0, 0, sign * WALL_THICKNESS};
    vec3 stone = {0.80F, 0.78F, 0.73F};
    add_rectangle(hall, SL_MATT, (vec3){jamb, 0, z}, through, (vec3){0, DOOR_HEIGHT, 0}, stone, 4);
    add_rectangle(hall, SL_MATT, (vec3){jamb + DOOR_WIDTH, 0, z}, through,
                  (vec3){0, DOOR_HEIGHT, 0}, stone, 4);
    add_rectangle(hall, SL_MATT, (vec3){jamb, DOOR_HEIGHT, z}, through, (vec3){DOOR_WIDTH, 0, 0},
                  stone, 4);
    add_rectangle(hall, SL_MATT, (vec3){jamb, 0, z}, through, (vec3){DOOR_WIDTH, 0, 0}, stone, 4);
}

/* The room centred on x, on the side of the corridor that `sign` gives. */
static void add_room(builder *hall, float x, float sign) {
    vec3 colours[] = {{0.52F, 0.16F, 0.15F}, {0.20F, 0.36F, 0.32F}, {0.22F, 0.30F, 0.47F},
                      {0.80F, 0.66F, 0.40F}, {0.62F, 0.64F, 0.66F}, {0.42F, 0.28F, 0.40F}};
    float *colour = colours[(uint32_t)(next_random(hall) * 6)];
    const float half = (SL_MUSEUM_ROOM_LENGTH - WALL_THICKNESS) / 2;
    const float near = sign * (SL_MUSEUM_HALF_CORRIDOR + WALL_THICKNESS);
    const float far = near + sign * SL_MUSEUM_ROOM_DEPTH;
    wall walls[] = {{{x - sign * half, 0, near}, {sign, 0, 0}},
                    {{x + sign * half, 0, near}, {0, 0, sign}},
                    {{x + sign * half, 0, far}, {-sign, 0, 0}},
                    {{x - sign * half, 0, far}, {0, 0, -sign}}};
    for (uint32_t i = 0; i < 4; i++) {
        glm_vec3_copy(colour, walls[i].colour);
        if (i == 0) {
            add_doorway(hall, &walls[i], 2 * half);
        } else {
            add_gallery(hall, &walls[i], 0, i % 2 ? SL_MUSEUM_ROOM_DEPTH : 2 * half);
        }
    }
    add_storey(hall, SL_PARQUET, (float[]){x - half, fminf(near, far), x + half, fmaxf(near, far)});
    add_sculpture(hall, x, near + sign * 3.2F);
    add_sculpture(hall, x - 3.4F, near + sign * 6);
    add_sculpture(hall, x + 3.4F, near + sign * 6);
    add_box(hall, (vec3){x, 0, near + sign * 7}, (vec3){2.4F, 0.45F, 0.7F},
            (vec3){0.25F, 0.16F, 0.12F});
}

uint32_t sl_museum_layout(uint32_t seed, sl_surface *surfaces) {
    builder hall = {surfaces, 0, seed, 0};
    const float end = SL_MUSEUM_ROOMS * SL_MUSEUM_ROOM_LENGTH / 2;
    const float half = SL_MUSEUM_HALF_CORRIDOR;
    vec3 cream = {0.84F, 0.79F, 0.69F};
    for (uint32_t i = 0; i < 2 * SL_MUSEUM_ROOMS; i++) {
        const float x = -end + SL_MUSEUM_ROOM_LENGTH * ((float)(i >> 1) + 0.5F);
        const float sign = i % 2 ? 1 : -1;
        add_corridor_wall(&hall, x, sign, cream);
        add_room(&hall, x, sign);
        add_sculpture(&hall, x + sign * SL_MUSEUM_ROOM_LENGTH * 0.21F, sign * (half - 0.55F));
    }
    for (uint32_t i = 0; i < 2; i++) {
        const float sign = i ? 1 : -1;
        wall last = {{sign * end, 0, -sign * half}, {0, 0, sign}, {0.45F, 0.14F, 0.13F}};
        add_gallery(&hall, &last, 0, 2 * half);
    }
    add_storey(&hall, SL_CORRIDOR_FLOOR, (float[]){-end, -half, end, half});
    return hall.count;
}
