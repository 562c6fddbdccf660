/* The constants were tuned by search; docs/policies.md says on what. */
#include "attention.h"

#include <cglm/cglm.h>

/* The odometer counts reaches, and so do the memories of the running means. */
#define REACHES_PER_RADIAN 1.5F
#define SHORT_MEMORY 0.033F
#define LONG_MEMORY 11.0F
#define COURSE_MEMORY 0.01F
#define FACING_MEMORY 0.24F
#define LIMIT_MEMORY 3.4F

/* In reaches along the course. The first is weighed by chance_of_turning_to instead. */
static const float station_distances[SL_STATIONS] = {0, 0.17F, 0.6F, 2.1F};
static const float station_weights[SL_STATIONS] = {0, 4.9F, 3.6F, 2.7F};

/* How much a tile beside the way counts, for one who only walks and for one who only turns. */
#define ASIDE_WALKING 0.034F
#define ASIDE_TURNING 0.54F

/* The edge of "ahead", as a cosine, and how soft it is. */
#define AHEAD_COSINE 0.64F
#define AHEAD_SOFTNESS 0.39F

/* These stretch the ranges in which tiles are refined, the view's height, and a tile's width. */
#define PARENT_SLACK 1.4F
#define OWN_SLACK 0.91F
#define HEIGHT_SLACK 0.89F
#define WIDTH_SLACK 0.64F

/* Against the odds of 1 that a turn goes on: that it comes back at once, and where it last did. */
#define ODDS_AT_ONCE 0.13F
#define ODDS_AS_BEFORE 5.5F

#define PATIENCE_RAD 0.69F   /* a tile that is this far round counts 40% */
#define GLANCE_CHANCE 0.073F /* of looking round while walking */
#define LEAST_CHANCE 0.009F  /* of any direction */
#define TREMOR_RAD 0.04F

/* Moves a running mean toward a value that lasted for `step`. It forgets over `memory`. */
static void follow(float *mean, float value, float step, float memory) {
    *mean += (value - *mean) * step / (step + memory);
}

/* A turn has ended once the user has come back by more than a hand trembles. */
static void note_turn(sl_attention *self, float angle) {
    self->yaw += angle;
    const float back = (self->farthest_yaw - self->yaw) * self->turning;
    if (back > TREMOR_RAD) {
        self->limits[self->turning > 0].yaw = self->farthest_yaw;
        self->limits[self->turning > 0].trust = 1;
        self->turning = -self->turning;
    }
    self->farthest_yaw = back > 0 && back <= TREMOR_RAD ? self->farthest_yaw : self->yaw;
}

static void note_step(sl_attention *self, vec3 step, float angle) {
    const float covered = glm_vec3_norm(step) / self->reach;
    const float activity = covered + REACHES_PER_RADIAN * fabsf(angle);
    if (!(activity > 1e-6F && isfinite(activity))) {
        return;
    }
    self->odometer += activity;
    follow(&self->walking_now, covered / activity, activity, SHORT_MEMORY);
    follow(&self->walking_usual, covered / activity, activity, LONG_MEMORY);
    glm_vec3_normalize(step);
    for (uint32_t i = 0; i < 3; i++) {
        follow(&self->course[i], step[i], covered, COURSE_MEMORY);
        follow(&self->facing[i], self->ahead[i], covered, FACING_MEMORY);
    }
    for (uint32_t side = 0; side < 2; side++) {
        follow(&self->limits[side].trust, 0, covered, LIMIT_MEMORY);
    }
    note_turn(self, angle);
}

static void place_stations(sl_attention *self) {
    vec3 course;
    glm_vec3_normalize_to(self->course, course);
    glm_vec3_normalize_to(self->facing, self->heading);
    for (uint32_t k = 0; k < SL_STATIONS; k++) {
        for (uint32_t i = 0; i < 3; i++) {
            self->places[i][k] = self->view.eye[i] + station_distances[k] * self->reach * course[i];
        }
        self->aside[k] = k > 0 ? glm_lerp(ASIDE_TURNING, ASIDE_WALKING, self->walking_usual) : 1;
    }
}

void sl_attention_watch(sl_attention *attention, const sl_view *view) {
    sl_attention *self = attention;
    const sl_view *last = &self->view;
    vec3 step = {view->eye[0] - last->eye[0], view->eye[1] - last->eye[1],
                 view->eye[2] - last->eye[2]};
    const float angle = -atan2f(glm_vec3_dot((float *)view->right, self->ahead),
                                glm_vec3_dot((float *)view->right, self->right));
    const bool is_first = last->focal_px == 0;
    self->view = *view;
    const double *up = view->camera.up;
    const double length = hypot(hypot(up[0], up[1]), up[2]);
    for (uint32_t i = 0; i < 3; i++) {
        self->up[i] = (float)(up[i] / length);
        self->right[i] = view->right[i];
    }
    glm_vec3_cross(self->up, self->right, self->ahead);
    self->slope = glm_vec3_dot(self->view.forward, self->up) /
                  glm_max(glm_vec3_dot(self->view.forward, self->ahead), 0.1F);
    if (!is_first) {
        note_step(self, step, angle);
    } else {
        glm_vec3_copy(self->ahead, self->course);
        glm_vec3_copy(self->ahead, self->facing);
        self->walking_now = self->walking_usual = 0.5F;
        self->turning = 1;
    }
    place_stations(self);
}

void sl_attention_sample(sl_attention *attention, const sl_tile *tile) {
    enum { REMEMBERED_TILES = 1000 };
    if (attention->view.focal_px == 0) {
        return;
    }
    vec3 middle;
    glm_vec3_center((float *)tile->bounds.min, (float *)tile->bounds.max, middle);
    follow(&attention->reach, glm_vec3_distance(middle, attention->view.eye), 1,
           (float)attention->sample_count);
    attention->sample_count += attention->sample_count < REMEMBERED_TILES;
}

/* A tile's box, and an upright cylinder that takes in its splats as the planes of a view do. */
typedef struct shape {
    vec3 middle, half;
    float radius, half_height;
} shape;

static shape shape_of(const sl_attention *self, const sl_bounds *bounds) {
    shape made = {0};
    for (uint32_t i = 0; i < 3; i++) {
        made.middle[i] = (bounds->min[i] + bounds->max[i]) / 2;
        made.half[i] = (bounds->max[i] - bounds->min[i]) / 2;
        made.half_height += fabsf(made.half[i] * self->up[i]);
    }
    const float flat = glm_vec3_norm2(made.half) - made.half_height * made.half_height;
    made.radius = WIDTH_SLACK * (sqrtf(glm_max(flat, 0)) + 1.6F * bounds->radius);
    made.half_height += 1.2F * bounds->radius;
    return made;
}

/* A soft "is below 1", as the divisor of a chance. */
static float doubt(float ratio) {
    const float squared = glm_min(ratio * ratio, 1000);
    return 1 + squared * squared;
}

/* For each station, the chance that the tile is wanted from there at some moment. */
static void weigh_stations(const sl_attention *self, const shape *tile, const sl_bounds *parent,
                           float parent_range, float own_range, float *restrict chances) {
    for (uint32_t k = 0; k < SL_STATIONS; k++) {
        float own_squared = 1e-20F;
        float parent_squared = 0;
        float squared = 0;
        float height = 0;
        float along = 0;
        for (uint32_t i = 0; i < 3; i++) {
            const float place = self->places[i][k];
            const float to = tile->middle[i] - place;
            const float own_gap = glm_max(fabsf(to) - tile->half[i], 0);
            const float gap = glm_max(glm_max(parent->min[i] - place, place - parent->max[i]), 0);
            own_squared += own_gap * own_gap;
            parent_squared += gap * gap;
            squared += to * to;
            height += to * self->up[i];
            along += to * self->heading[i];
        }
        const float level = sqrtf(glm_max(squared - height * height, 1e-20F));
        const float steep = glm_max(fabsf(height - self->slope * level) - tile->half_height, 0) /
                            ((level + tile->radius) * self->view.tan_half_fov[1] * HEIGHT_SLACK);
        const float toward =
            (glm_min((along + tile->radius) / level, 1000) - AHEAD_COSINE) / AHEAD_SOFTNESS;
        const float is_ahead = 0.5F + 0.5F * toward / sqrtf(1 + toward * toward);
        chances[k] = (self->aside[k] + (1 - self->aside[k]) * is_ahead) /
                     (doubt(parent_squared / (parent_range * parent_range + 1e-20F)) *
                      doubt(own_range * own_range / own_squared) * doubt(steep));
    }
}

/* From 0 to 2 pi, within 0.01. */
static float bearing_of(float y, float x) {
    const float side = fabsf(y) + 1e-20F;
    const float ratio = (x - copysignf(side, x)) / (fabsf(x) + side);
    const float angle =
        (x < 0 ? 3 * GLM_PI_4f : GLM_PI_4f) + (0.1963F * ratio * ratio - 0.9817F) * ratio;
    return y < 0 ? 2 * GLM_PIf - angle : angle;
}

/* What a tile is worth that comes into view after this much turning. */
static float after_turning(float angle) {
    const float x = angle / PATIENCE_RAD;
    return 1 / (1 + x + x * x / 2);
}

/* The turn under way goes on for a while, and then comes back. That is at once, never, or where
 * it did last time. */
static float chance_of_turning_to(const sl_attention *self, const shape *tile) {
    vec3 to;
    glm_vec3_sub((float *)tile->middle, (float *)self->view.eye, to);
    const float x = glm_vec3_dot(to, (float *)self->ahead);
    const float y = glm_vec3_dot(to, (float *)self->right) * self->turning;
    const float spread = glm_min(tile->radius / sqrtf(x * x + y * y + 1e-20F), 2) +
                         glm_min(self->view.tan_half_fov[0], 2) * GLM_PI_4f;
    const float bearing = bearing_of(y, x);
    const bool in_view = bearing < spread || bearing > 2 * GLM_PIf - spread;
    const float onward = in_view ? 0 : bearing - spread;
    const float back = in_view ? 0 : 2 * GLM_PIf - bearing - spread;

    const uint32_t side = self->turning > 0;
    const float left = (self->limits[side].yaw - self->yaw) * self->turning;
    const float lengths[3] = {0, 2 * GLM_PIf, glm_max(left, 0)};
    const float odds[3] = {ODDS_AT_ONCE, 1,
                           left > -0.1F ? ODDS_AS_BEFORE * self->limits[side].trust : 0};
    float chance = 0;
    for (uint32_t i = 0; i < 3; i++) {
        chance += odds[i] * after_turning(onward <= lengths[i] ? onward : 2 * lengths[i] + back);
    }
    return LEAST_CHANCE + (1 - self->walking_now) * chance / (odds[0] + odds[1] + odds[2]) +
           self->walking_now * GLANCE_CHANCE * after_turning(glm_min(onward, back));
}

float sl_attention_chance(const sl_attention *attention, const sl_tile *tile, const sl_tile *parent,
                          float detail_px) {
    /* A tile is refined from within its error times this. */
    const float range = attention->view.focal_px / glm_max(detail_px, 1e-6F);
    const shape own = shape_of(attention, &tile->bounds);
    float chances[SL_STATIONS];
    weigh_stations(attention, &own, parent ? &parent->bounds : &tile->bounds,
                   parent && detail_px > 0 ? parent->error * range * PARENT_SLACK : INFINITY,
                   tile->child_count > 0 ? tile->error * range * OWN_SLACK : 0, chances);
    float on_the_way = 0;
    for (uint32_t k = 1; k < SL_STATIONS; k++) {
        on_the_way += station_weights[k] * chances[k];
    }
    return chances[0] * chance_of_turning_to(attention, &own) +
           on_the_way * attention->walking_usual * attention->walking_usual;
}
