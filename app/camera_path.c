#include "app/camera_path.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "base/vec3d.h"

#include <stdlib.h>

enum { WALK, TURN, SWEEP, ORBIT, TOUR, WANDER };
static const char *const names[] = {"walk", "turn", "sweep", "orbit", "tour", "wander", NULL};

enum { SUDDEN_TURNS = 60, WANDER_LEGS = 16 };

/* The scene's focus as someone standing in it has it. */
typedef struct stage {
    double centre[3];
    double along[3], across[3], up[3]; /* `along` is the longer way over the floor */
    double half_length, half_width, half_height, radius;
} stage;

static stage make_stage(const sl_scene_info *scene, const double up[3]) {
    stage floor = {.up = {up[0], up[1], up[2]}};
    sl_normalize(floor.up);
    double half[3];
    double level[3]; /* how much of each axis's extent lies flat */
    uint32_t longest = 0;
    for (uint32_t i = 0; i < 3; i++) {
        floor.centre[i] = (scene->focus_min[i] + scene->focus_max[i]) / 2;
        half[i] = fmax((scene->focus_max[i] - scene->focus_min[i]) / 2, 1e-3);
        level[i] = half[i] * sqrt(fmax(1 - floor.up[i] * floor.up[i], 0));
        floor.half_height += half[i] * fabs(floor.up[i]);
        longest = level[i] > level[longest] ? i : longest;
    }
    floor.along[longest] = 1;
    sl_add_scaled(floor.along, -floor.up[longest], floor.up, floor.along);
    sl_normalize(floor.along);
    sl_cross(floor.up, floor.along, floor.across);
    floor.half_length = level[longest];
    for (uint32_t i = 0; i < 3; i++) {
        floor.half_width += half[i] * fabs(floor.across[i]);
    }
    floor.radius = sqrt(sl_dot(half, half));
    return floor;
}

/* `place` runs from -1 to 1 over the length of the stage, and `yaw` is in half turns. */
static void stand(const stage *floor, double place, double yaw, sl_camera *camera) {
    sl_add_scaled(floor->centre, 0.85 * place * floor->half_length, floor->along, camera->eye);
    sl_add_scaled(camera->eye, -0.2 * floor->half_height, floor->up, camera->eye);
    sl_add_scaled(camera->eye, cos(M_PI * yaw), floor->along, camera->target);
    sl_add_scaled(camera->target, sin(M_PI * yaw), floor->across, camera->target);
}

/* Looks down on the centre from `direction`, far enough off to see most of the stage. */
static void look_in(const stage *floor, double direction[3], sl_camera *camera) {
    const double tangent =
        tan(camera->fov_deg * M_PI / 360) * fmin(1, (double)camera->width / camera->height);
    const double distance = fmax(floor->radius * (0.4 + 0.8 / tangent), 2 * camera->near);
    sl_add_scaled(direction, 0.4, floor->up, direction);
    sl_normalize(direction);
    sl_add_scaled(floor->centre, fmin(distance, 0.7 * camera->far), direction, camera->eye);
    memcpy(camera->target, floor->centre, sizeof floor->centre);
}

/* Walks in, looks to both sides, walks on, turns suddenly, walks back, and turns slowly. */
static void tour(const stage *floor, double progress, sl_camera *camera) {
    static const struct {
        double progress, place, yaw;
    } stops[] = {{0, -1, 0},      {0.14, -0.45, 0}, {0.2, -0.45, 0.5}, {0.3, -0.45, -0.5},
                 {0.36, -0.4, 0}, {0.52, 0.45, 0},  {0.52, 0.45, 1},   {0.58, 0.45, 1},
                 {0.58, 0.45, 0}, {0.64, 0.7, 0},   {0.7, 0.7, 1},     {0.86, 0, 1},
                 {1, 0, 3}};
    uint32_t leg = 0;
    while (stops[leg + 1].progress < progress) {
        leg++;
    }
    const double part =
        (progress - stops[leg].progress) / (stops[leg + 1].progress - stops[leg].progress);
    stand(floor, stops[leg].place + part * (stops[leg + 1].place - stops[leg].place),
          stops[leg].yaw + part * (stops[leg + 1].yaw - stops[leg].yaw), camera);
}

typedef struct footing {
    double place, side, yaw; /* as for stand; `side` has the unit of `place` */
} footing;

/* Where a leg leads after `part` of its time. It is a walk, a glance, a turn or a cut, by chance;
 * a walk that would leave the stage becomes a turn to its middle. */
static footing wander_on(const stage *floor, footing from, uint64_t luck, double part) {
    const double kind = sl_random(luck, 0);
    const double angle = (sl_random(luck, 1) < 0.5 ? -1 : 1) * (0.15 + 0.85 * sl_random(luck, 2));
    const double eased = part * part * (3 - 2 * part);
    if (kind < 0.6) {
        const double length = 0.1 + 0.25 * sl_random(luck, 3);
        const double heading = M_PI * (from.yaw + angle / 12);
        const double step[2] = {length * cos(heading), length * sin(heading)};
        if (fabs(from.place + step[0]) <= 1 &&
            fabs(from.side + step[1]) * floor->half_length <= floor->half_width) {
            return (footing){from.place + part * step[0], from.side + part * step[1],
                             from.yaw + part * angle / 6};
        }
        from.yaw += eased * remainder(atan2(-from.side, -from.place) / M_PI - from.yaw, 2);
    } else {
        from.yaw += angle * (kind < 0.78 ? 0.6 * sin(M_PI * eased) : kind < 0.93 ? eased : 1);
    }
    return from;
}

static void wander(const stage *floor, uint64_t seed, double progress, sl_camera *camera) {
    const uint64_t start = sl_hash(seed, WANDER_LEGS);
    footing at = {1.6 * sl_random(start, 0) - 0.8, 0, 2 * sl_random(start, 1)};
    for (uint32_t leg = 0; leg < progress * WANDER_LEGS; leg++) {
        at = wander_on(floor, at, sl_hash(seed, leg), fmin(progress * WANDER_LEGS - leg, 1));
    }
    stage aside = *floor;
    sl_add_scaled(floor->centre, 0.85 * at.side * floor->half_length, floor->across, aside.centre);
    stand(&aside, at.place, at.yaw, camera);
}

void sl_camera_path_pose(const sl_camera_path *path, const sl_scene_info *scene, uint32_t frame,
                         uint32_t frames, sl_camera *camera) {
    const double progress = frames > 1 ? (double)frame / (frames - 1) : 0;
    if (path->keyframes) {
        sl_keyframes_pose(path, progress, camera);
        return;
    }
    const stage floor = make_stage(scene, camera->up);
    /* With too few frames for every turn, each frame is one. */
    const uint64_t turns =
        frames > SUDDEN_TURNS ? (uint64_t)frame * (SUDDEN_TURNS + 1) / frames : frame;
    double direction[3] = {0, 0, 0};
    switch (path->built_in) {
    case WALK:
        stand(&floor, 2 * progress - 1, 0, camera);
        break;
    case TURN:
        stand(&floor, 0, (double)(turns % 2), camera);
        break;
    case SWEEP:
        stand(&floor, 0, 0.75 * sin(6 * M_PI * progress), camera);
        break;
    case ORBIT:
        sl_add_scaled(direction, cos(2 * M_PI * progress), floor.along, direction);
        sl_add_scaled(direction, sin(2 * M_PI * progress), floor.across, direction);
        look_in(&floor, direction, camera);
        break;
    case WANDER:
        wander(&floor, path->seed, progress, camera);
        break;
    default:
        tour(&floor, progress, camera);
    }
}

void sl_camera_overview(const sl_scene_info *scene, sl_camera *camera) {
    if (scene->has_viewpoint) {
        memcpy(camera->eye, scene->eye, sizeof scene->eye);
        memcpy(camera->target, scene->target, sizeof scene->target);
        return;
    }
    stage floor = make_stage(scene, camera->up);
    /* The focus leaves out a scene's thin tips with its outliers. */
    floor.radius *= 1.2;
    /* A capture's first camera looks along +z, or with z up along +y. */
    double direction[3] = {0, 0, 0};
    direction[fabs(floor.up[2]) > 0.7 ? 1 : 2] = -1;
    look_in(&floor, direction, camera);
}

bool sl_camera_path_open(sl_camera_path *path, const char *name, sl_error *error) {
    if (strpbrk(name, "./")) {
        return sl_keyframes_load(path, name, error) || SL_FAIL_IN(error, "%s: ", name);
    }
    for (; names[path->built_in]; path->built_in++) {
        if (strcmp(name, names[path->built_in]) == 0) {
            return true;
        }
    }
    sl_suggestion suggestion = {.typed = name};
    sl_suggest_add_all(&suggestion, names);
    return SL_REFUSE(error, "\"%s\" is no file name and no built-in path; %s", name,
                     sl_suggest_text(&suggestion));
}

void sl_camera_path_free(sl_camera_path *path) { free(path->keyframes); }
