/* Seeded numbers in a row, and splats made of them. */
#ifndef SL_SDK_DICE_H
#define SL_SDK_DICE_H

#include "base/hash.h"

#include <splatloom/splat.h>

typedef struct sl_dice {
    uint64_t seed, draws;
} sl_dice;

static inline uint32_t sl_dice_below(sl_dice *dice, uint32_t limit) {
    return (uint32_t)((sl_hash(dice->seed, dice->draws++) >> 32) * limit >> 32);
}

static inline float sl_dice_between(sl_dice *dice, double low, double high) {
    return (float)(low + (high - low) * sl_dice_below(dice, UINT32_MAX) / UINT32_MAX);
}

/* Of any shape, colour and opacity, within `reach` of `middle`, and with log scales from two below
 * `size` to one above. */
static inline void sl_dice_splat(sl_dice *dice, const double middle[3], double reach, double size,
                                 uint32_t sh_degree, sl_splat *splat) {
    for (uint32_t k = 0; k < 3; k++) {
        splat->centre[k] = (float)(middle[k] + sl_dice_between(dice, -reach, reach));
        splat->log_scale[k] = sl_dice_between(dice, size - 2, size + 1);
        splat->colour[k] = sl_dice_between(dice, -0.1, 1.1);
    }
    for (uint32_t k = 0; k < 4; k++) {
        splat->rotation[k] = sl_dice_between(dice, -2, 2);
    }
    for (uint32_t k = 0; k < 3 * sl_sh_coefficients(sh_degree); k++) {
        splat->sh[k] = sl_dice_between(dice, -0.3, 0.3);
    }
    splat->opacity = sl_dice_between(dice, 0.001, 0.9999);
}

#endif
