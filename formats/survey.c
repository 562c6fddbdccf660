#include "formats/survey.h"

#include <stdlib.h>

/* The focus leaves out this share of the splats at each end of each axis. */
#define OUTLIER_SHARE 0.02

enum { SAMPLES = 4099 };

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Trainers leave scenes with -y up, as COLMAP does. A wide, flat scene is taken for a survey with z
 * as its height, and the side on which its splats are denser for the ground. */
static void guess_up(const double spread[3], double median_z, sl_scene_info *info) {
    if (2 * spread[2] < spread[0] && 2 * spread[2] < spread[1]) {
        info->up[2] = median_z - info->focus_min[2] <= info->focus_max[2] - median_z ? 1 : -1;
    } else {
        info->up[1] = -1;
    }
}

void sl_survey_points(const sl_point *points, uint32_t count, sl_scene_info *info) {
    sl_point low = count > 0 ? points[0] : (sl_point){0};
    sl_point high = low;
    for (const sl_point *point = points; point < points + count; point++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            const float value = point->centre[axis];
            low.centre[axis] = value < low.centre[axis] ? value : low.centre[axis];
            high.centre[axis] = value > high.centre[axis] ? value : high.centre[axis];
        }
    }
    const uint32_t samples = count < SAMPLES ? count : SAMPLES;
    const uint32_t outliers = (uint32_t)(samples * OUTLIER_SHARE);
    double median[3];
    double spread[3]; /* between the quartiles */
    for (uint32_t axis = 0; axis < 3; axis++) {
        float sorted[SAMPLES] = {0};
        for (uint64_t i = 0; i < samples; i++) {
            sorted[i] = points[count * i / samples].centre[axis];
        }
        qsort(sorted, samples, sizeof *sorted, compare_floats);
        const double origin = info->origin[axis];
        info->min[axis] = origin + low.centre[axis];
        info->max[axis] = origin + high.centre[axis];
        info->focus_min[axis] = origin + sorted[outliers];
        info->focus_max[axis] = origin + sorted[samples > 0 ? samples - 1 - outliers : 0];
        spread[axis] = sorted[samples * 3 / 4] - sorted[samples / 4];
        median[axis] = origin + sorted[samples / 2];
    }
    if (info->up[0] == 0 && info->up[1] == 0 && info->up[2] == 0) {
        guess_up(spread, median[2], info);
    }
}
