/* A stable radix sort from the most significant digit down. It stops as soon as a group of bins
 * fits a sorting network, which sorts 32-bit words: what is left of the key, then the position. */
#include "radix_kernel.h"

#include "network.h"

enum {
    LEAF = SL_NETWORK_VECTORS * SL_LANES,
    BLOCK = 1024, /* keys made or binned at a time */
    LINE = 16,    /* keys in a cache line */
    MAX_DIGIT_BITS = 10
};

/* ---- Keys ---- */

/* sl_sort_key, for SL_LANES neighbours in a page. Past a row's end lies only more of the page. */
SL_INLINE vf keys_of_run(const sl_view *view, sl_metric metric, const sl_page *page,
                         uint32_t index) {
    vf key = {0};
    SL_UNROLL for (size_t axis = 0; axis < 3; axis++) {
        const vf centre = vf_load((const float *)page + axis * SL_PAGE_SPLATS + index);
        if (metric == SL_METRIC_DEPTH) {
            key += view->forward[axis] * (centre - view->anchor[axis]);
        } else {
            const vf from_eye = centre - view->eye[axis] - view->eye_rest[axis];
            key += from_eye * from_eye;
        }
    }
    return key;
}

/* A culled list is mostly runs of consecutive slots, which need no gather. */
SL_INLINE void make_keys(const sl_view *restrict view, sl_metric metric,
                         const sl_pool *restrict pool, const uint32_t *slots, uint32_t count,
                         float *restrict keys) {
    uint32_t i = 0;
    while (i + SL_LANES <= count) {
        const uint32_t index = slots[i] % SL_PAGE_SPLATS;
        const sl_page *page = sl_pool_page(pool, slots[i] / SL_PAGE_SPLATS);
        vi_store(keys + i, (vi)keys_of_run(view, metric, page, index));
        const uint32_t consecutive = vi_equal(vi_load(slots + i), vi_count_from(slots[i]));
        if (__builtin_expect(consecutive == SL_ALL_LANES && index + SL_LANES <= SL_PAGE_SPLATS,
                             1)) {
            i += SL_LANES;
        } else {
            const uint32_t run = (uint32_t)__builtin_ctz(~consecutive);
            i += run < SL_PAGE_SPLATS - index ? run : SL_PAGE_SPLATS - index;
        }
    }
    for (; i < count; i++) {
        float centre[3];
        sl_slot_centre(pool, slots[i], centre);
        keys[i] = sl_sort_key(view, metric, centre);
    }
}

static void write_keys(const sl_sort_request *request, sl_metric metric, float *keys) {
    if (metric == SL_METRIC_DEPTH) {
        make_keys(request->view, SL_METRIC_DEPTH, request->pool, request->slots, request->count,
                  keys);
    } else {
        make_keys(request->view, SL_METRIC_RADIAL, request->pool, request->slots, request->count,
                  keys);
    }
}

SL_INLINE vi bins_of(vf keys, sl_binning binning) {
    const vf bin = vf_max((keys - binning.low) * binning.scale, vf_all(0));
    return __builtin_convertvector(vf_min(bin, vf_all((float)binning.count - 1)), vi);
}

static void count_keys(const sl_sort_request *request, sl_metric metric, sl_binning binning,
                       float *keys, uint32_t *counts) {
    const uint32_t total = request->count;
    float block[BLOCK] = {0};
    for (uint32_t start = 0; start < total; start += BLOCK) {
        const uint32_t count = total - start < BLOCK ? total - start : BLOCK;
        write_keys(&(sl_sort_request){request->view, request->pool, request->slots + start, count},
                   metric, block);
        uint32_t bins[BLOCK];
        for (uint32_t i = 0; i < count; i += SL_LANES) {
            vi_store(keys + start + i, vi_load(block + i));
            vi_store(bins + i, bins_of(vf_load(block + i), binning));
        }
        /* Counting needs no memory, so it is the time to fetch the next block's. */
        for (uint32_t i = 0; i < count; i += LINE) {
            const uint32_t later = start + i + BLOCK < total ? start + i + BLOCK : start;
            const uint32_t slot = request->slots[later];
            const sl_page *page = sl_pool_page(request->pool, slot / SL_PAGE_SPLATS);
            __builtin_prefetch(page->x + slot % SL_PAGE_SPLATS);
            __builtin_prefetch(page->y + slot % SL_PAGE_SPLATS);
            __builtin_prefetch(page->z + slot % SL_PAGE_SPLATS);
            __builtin_prefetch(request->slots + (later + BLOCK < total ? later + BLOCK : later));
            __builtin_prefetch(keys + later, 1);
            const uint32_t end = i + LINE < count ? i + LINE : count;
            SL_UNROLL for (uint32_t k = i; k < end; k++) { counts[bins[k]]++; }
        }
    }
}

SL_INLINE void make_pairs(const float *keys, vi slots, sl_binning binning, uint32_t *bins,
                          sl_pair *pairs) {
    const vf key = vf_load(keys);
    const vi ordered = (vi)key ^ ((vi)key >> 31 & INT32_MAX);
    vi_store(bins, bins_of(key, binning));
    vi_store(pairs, vi_zip_low(ordered, slots));
    vi_store(pairs + SL_LANES / 2, vi_zip_high(ordered, slots));
}

static void scatter(const float *keys, const uint32_t *slots, uint32_t total, sl_binning binning,
                    uint32_t *next, sl_pair *pairs) {
    for (uint32_t start = 0; start < total; start += BLOCK) {
        const uint32_t count = total - start < BLOCK ? total - start : BLOCK;
        uint32_t bins[BLOCK];
        sl_pair block[BLOCK];
        uint32_t made = 0;
        for (; made + SL_LANES <= count; made += SL_LANES) {
            make_pairs(keys + start + made, vi_load(slots + start + made), binning, bins + made,
                       block + made);
        }
        if (made < count) {
            uint32_t rest[SL_LANES] = {0};
            memcpy(rest, slots + start + made, (count - made) * sizeof *rest);
            make_pairs(keys + start + made, vi_load(rest), binning, bins + made, block + made);
        }
        /* Stores wait for their cache lines one by one, and prefetches all at once. */
        uint32_t places[BLOCK];
        for (uint32_t i = 0; i < count; i += LINE) {
            const uint32_t later = start + i + BLOCK < total ? start + i + BLOCK : start;
            __builtin_prefetch(keys + later);
            __builtin_prefetch(slots + later);
            const uint32_t end = i + LINE < count ? i + LINE : count;
            SL_UNROLL for (uint32_t k = i; k < end; k++) {
                places[k] = next[bins[k]]++;
                __builtin_prefetch(pairs + places[k], 1);
            }
        }
        SL_UNROLL for (uint32_t i = 0; i < count; i++) { pairs[places[i]] = block[i]; }
    }
}

/* ---- Groups ---- */

typedef struct span {
    int32_t low;
    uint32_t bits; /* that the largest key - low takes */
} span;

SL_INLINE vi keys_at(const sl_pair *pairs) {
    return vi_evens(vi_load(pairs), vi_load(pairs + SL_LANES / 2));
}

static span span_of(const sl_pair *pairs, uint32_t count) {
    const uint32_t last = (count - 1) / SL_LANES * SL_LANES;
    vi low = vi_select(vi_lanes() < (int32_t)(count - last), keys_at(pairs + last),
                       vi_all(pairs[0].key));
    vi high = low;
    for (uint32_t i = 0; i < last; i += SL_LANES) {
        low = vi_min(low, keys_at(pairs + i));
        high = vi_max(high, keys_at(pairs + i));
    }
    SL_UNROLL for (int32_t bit = SL_LANES / 2; bit > 0; bit /= 2) {
        low = vi_min(low, vi_permute(low, vi_lanes() ^ bit));
        high = vi_max(high, vi_permute(high, vi_lanes() ^ bit));
    }
    const uint32_t width = (uint32_t)high[0] - (uint32_t)low[0];
    return (span){low[0], width ? 32 - (uint32_t)__builtin_clz(width) : 0};
}

SL_INLINE void sort_leaf(const sl_pair *pairs, uint32_t count, int32_t low, int32_t levels,
                         uint32_t *sorted) {
    const uint32_t vectors = 1U << levels;
    const uint32_t size = vectors * SL_LANES;
    vi v[SL_NETWORK_VECTORS];
    SL_UNROLL for (uint32_t i = 0; i < vectors; i++) {
        const vi position = vi_count_from(i * SL_LANES);
        const vu word = ((vu)keys_at(pairs + i * SL_LANES) - (uint32_t)low) * size | (vu)position;
        v[i] = vi_select(position < (int32_t)count, (vi)word ^ INT32_MIN, vi_all(INT32_MAX));
    }
    sl_network_sort(v, levels);
    int32_t words[LEAF];
    SL_UNROLL for (uint32_t i = 0; i < vectors; i++) {
        vi_store(words + i * SL_LANES, v[i] & (int32_t)(size - 1));
    }
    uint32_t lane = 0;
    for (; (lane + 1) * vectors <= count; lane++) {
        SL_UNROLL for (uint32_t i = 0; i < vectors; i++) {
            sorted[lane * vectors + i] = pairs[words[i * SL_LANES + lane]].slot;
        }
    }
    for (uint32_t i = lane * vectors; i < count; i++) {
        sorted[i] = pairs[words[i % vectors * SL_LANES + lane]].slot;
    }
}

static void sort_group(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t count);

/* Neighbouring bins are sorted together while they hold at most `most` pairs. */
SL_INLINE void sort_bins(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t start,
                         const uint32_t *ends, uint32_t bin_count, uint32_t most) {
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        while (bin + 1 < bin_count && ends[bin + 1] - start <= most) {
            bin++;
        }
        if (ends[bin] > start) {
            sort_group(pairs + start, spare + start, sorted, ends[bin] - start);
        }
        sorted += ends[bin] - start;
        start = ends[bin];
    }
}

/* Moves the pairs to `spare` by their next digit, and sorts the bins there. */
static void split(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t count, span keys) {
    uint32_t digit_bits = 3;
    while (digit_bits < MAX_DIGIT_BITS && count >> digit_bits > LEAF / 8) {
        digit_bits++;
    }
    const uint32_t shift = keys.bits > digit_bits ? keys.bits - digit_bits : 0;
    const uint32_t low = (uint32_t)keys.low;
    uint32_t next[1 << MAX_DIGIT_BITS];
    memset(next, 0, sizeof *next << digit_bits);
    for (uint32_t i = 0; i < count; i++) {
        next[((uint32_t)pairs[i].key - low) >> shift]++;
    }
    for (uint32_t bin = 0, start = 0; bin < 1U << digit_bits; bin++) {
        const uint32_t size = next[bin];
        next[bin] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) {
        spare[next[((uint32_t)pairs[i].key - low) >> shift]++] = pairs[i];
    }
    /* A group that fits a leaf is here because its keys are too far apart: it must not re-form. */
    sort_bins(spare, pairs, sorted, 0, next, 1U << digit_bits, count > LEAF ? LEAF : count / 2);
}

static void sort_group(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t count) {
    const span keys = span_of(pairs, count);
    const uint32_t free_bits = 32 - keys.bits;
    const uint32_t lane_bits = (uint32_t)__builtin_ctz(SL_LANES);
    if (keys.bits == 0) {
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = pairs[i].slot;
        }
    } else if (count <= LEAF / 4 && free_bits >= lane_bits + 2) {
        sort_leaf(pairs, count, keys.low, 2, sorted);
    } else if (count <= LEAF / 2 && free_bits >= lane_bits + 3) {
        sort_leaf(pairs, count, keys.low, 3, sorted);
    } else if (count <= LEAF && free_bits >= lane_bits + 4) {
        sort_leaf(pairs, count, keys.low, 4, sorted);
    } else {
        split(pairs, spare, sorted, count, keys);
    }
}

static void finish(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t start,
                   const uint32_t *ends, uint32_t bin_count) {
    sort_bins(pairs, spare, sorted, start, ends, bin_count, LEAF);
}

const sl_radix_kernel SL_KERNEL(sl_radix) = {write_keys, count_keys, scatter, finish};
