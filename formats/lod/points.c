#include "formats/lod/points.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum { AXIS_SAMPLES = 48, SMALL_SELECTION = 16 };

/* By a sample, so that an outlier does not decide it. */
static uint32_t longest_axis(const sl_point *points, uint32_t count) {
    float low[3] = {INFINITY, INFINITY, INFINITY};
    float high[3] = {-INFINITY, -INFINITY, -INFINITY};
    const uint32_t step = count / AXIS_SAMPLES + 2;
    for (uint32_t i = 0; i < count; i += step) {
        const float *centre = points[i].centre;
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = MIN(centre[axis], low[axis]);
            high[axis] = MAX(centre[axis], high[axis]);
        }
    }
    const uint32_t first = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[first] - low[first] ? 2 : first;
}

/* An integer that compares as the coordinate does. */
static uint32_t key_of(const sl_point *point, uint32_t axis) {
    uint32_t bits;
    memcpy(&bits, &point->centre[axis], sizeof bits);
    return bits ^ (0x80000000U | (0U - (bits >> 31)));
}

/* Radix selection: the key of rank *rank, which becomes its rank among the keys equal to it. */
static uint32_t select_key(uint32_t *keys, uint32_t count, uint32_t *rank) {
    for (;;) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        for (uint32_t i = 0; i < count; i++) {
            low = MIN(keys[i], low);
            high = MAX(keys[i], high);
        }
        if (low == high) {
            return low;
        }
        const uint32_t bits = 32 - (uint32_t)__builtin_clz(high - low);
        const uint32_t digit_bits = count > 4096 ? 10 : count > SMALL_SELECTION ? 7 : 3;
        const uint32_t shift = bits > digit_bits ? bits - digit_bits : 0;
        uint32_t counts[1 << 10];
        memset(counts, 0, sizeof *counts << digit_bits);
        for (uint32_t i = 0; i < count; i++) {
            counts[(keys[i] - low) >> shift]++;
        }
        uint32_t digit = 0;
        for (; *rank >= counts[digit]; digit++) {
            *rank -= counts[digit];
        }
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t key = keys[i];
            keys[kept] = key;
            kept += (key - low) >> shift == digit;
        }
        count = kept;
    }
}

/* Copies the `left_count` lowest points along the longest axis to the front of `to`, and the others
 * behind them, each in their order. */
static uint32_t partition(const sl_point *from, sl_point *to, uint32_t count, uint32_t left_count) {
    const uint32_t axis = longest_axis(from, count);
    uint32_t *keys = (void *)to; /* free until the points are copied */
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = key_of(&from[i], axis);
    }
    uint32_t equals_on_left = left_count;
    const uint32_t pivot = select_key(keys, count, &equals_on_left);
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t key = key_of(&from[i], axis);
        uint32_t goes_left = key < pivot;
        if (__builtin_expect(key == pivot && equals_on_left > 0, 0)) {
            equals_on_left--;
            goes_left = 1;
        }
        const uint32_t right = left_count + i - left;
        memcpy(&to[right ^ ((left ^ right) & (0U - goes_left))], &from[i], sizeof *to);
        left += goes_left;
    }
    return axis;
}

uint32_t sl_points_split(sl_point *points, sl_point *spare, uint32_t count, uint32_t left_count) {
    const uint32_t axis = partition(points, spare, count, left_count);
    memcpy(points, spare, count * sizeof *points);
    return axis;
}

/* The points change buffers at each cut, and end in `to` if `move` is set. */
static void cut(sl_point *from, sl_point *to, uint32_t count, uint32_t cell, bool move) {
    if (count <= cell) {
        if (move) {
            memcpy(to, from, count * sizeof *to);
        }
        return;
    }
    const uint32_t left = ((count - 1) / cell + 1) / 2 * cell;
    partition(from, to, count, left);
    cut(to, from, left, cell, !move);
    cut(to + left, from + left, count - left, cell, !move);
}

void sl_points_order(sl_point *points, sl_point *spare, uint32_t count, uint32_t cell) {
    cut(points, spare, count, cell, false);
}
