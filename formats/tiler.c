#include "formats/tiler.h"

#include <math.h>

enum { AXIS_SAMPLES = 48, SMALL_SELECTION = 16 };

/* By a sample, so that an outlier does not decide it. */
static uint32_t longest_axis(const sl_point *points, uint32_t count) {
    float low[3] = {INFINITY, INFINITY, INFINITY};
    float high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint64_t i = 0; i < AXIS_SAMPLES; i++) {
        const float *centre = points[count * i / AXIS_SAMPLES].centre;
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = centre[axis] < low[axis] ? centre[axis] : low[axis];
            high[axis] = centre[axis] > high[axis] ? centre[axis] : high[axis];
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
            low = keys[i] < low ? keys[i] : low;
            high = keys[i] > high ? keys[i] : high;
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
static void partition(const sl_point *from, sl_point *to, uint32_t count, uint32_t left_count) {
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
}

/* Half of the points, in whole units. */
static uint32_t left_share(uint32_t count, uint32_t unit) {
    return ((count - 1) / unit + 1) / 2 * unit;
}

/* Cuts `from` down to pages. The result ends in `to` if `move` is set, and in `from` if not. */
static void cut_pages(sl_point *from, sl_point *to, uint32_t count, bool move) {
    if (count <= SL_PAGE_SPLATS) {
        if (move) {
            memcpy(to, from, count * sizeof *to);
        }
        return;
    }
    const uint32_t left = left_share(count, SL_PAGE_SPLATS);
    partition(from, to, count, left);
    cut_pages(to, from, left, !move);
    cut_pages(to + left, from + left, count - left, !move);
}

/* One depth of the tree. The points change buffers at each depth, and end in buffers[0]. */
typedef struct level {
    sl_point *buffers[2];
    const sl_tiling *tiling;
    uint32_t first_tile, depth;
} level;

static void cut_tile(void *context, uint32_t index) {
    const level *job = context;
    const uint32_t id = job->first_tile + index;
    sl_tile *tile = &job->tiling->tiles[id];
    sl_point *from = job->buffers[job->depth % 2] + job->tiling->firsts[id];
    sl_point *to = job->buffers[1 - job->depth % 2] + job->tiling->firsts[id];
    if (tile->child_count == 0) {
        cut_pages(from, to, tile->splat_count, job->depth % 2);
    } else {
        partition(from, to, tile->splat_count, job->tiling->tiles[tile->first_child].splat_count);
        tile->splat_count = 0;
    }
}

static void add_children(sl_tiling *tiling, uint32_t id) {
    sl_tile *tile = &tiling->tiles[id];
    if (tile->splat_count > SL_TILE_SPLATS) {
        const uint32_t left = left_share(tile->splat_count, SL_TILE_SPLATS);
        tile->first_child = tiling->count;
        tile->child_count = 2;
        tiling->firsts[tiling->count] = tiling->firsts[id];
        tiling->tiles[tiling->count++].splat_count = left;
        tiling->firsts[tiling->count] = tiling->firsts[id] + left;
        tiling->tiles[tiling->count++].splat_count = tile->splat_count - left;
    }
}

bool sl_tile_points(const sl_host *host, sl_point *points, uint32_t count, sl_tiling *tiling,
                    sl_error *error) {
    const size_t most_tiles = 2 * ((size_t)count / SL_TILE_SPLATS) + 1;
    tiling->tiles = sl_allocate(host, most_tiles * sizeof *tiling->tiles, error);
    tiling->firsts = sl_allocate(host, most_tiles * sizeof *tiling->firsts, error);
    level job = {{points, sl_allocate(host, count * sizeof *points, error)}, tiling};
    const bool ok = tiling->tiles && tiling->firsts && job.buffers[1];
    if (ok) {
        tiling->tiles[0].splat_count = count;
        tiling->count = 1;
    }
    for (; ok && job.first_tile < tiling->count; job.depth++) {
        const uint32_t end = tiling->count;
        for (uint32_t id = job.first_tile; id < end; id++) {
            add_children(tiling, id);
        }
        host->parallel_for(host, end - job.first_tile, cut_tile, &job);
        host->progress(host, "tiling", log2(end + 1) / log2((double)most_tiles + 1));
        job.first_tile = end;
    }
    host->deallocate(host, job.buffers[1]);
    return ok;
}
