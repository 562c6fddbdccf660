#include "hidden.h"

#include <splatloom/splat.h>

/* The dilation's reach for the largest opacity, and a little for rounding. */
#define MARGIN_PX 3.5F

void SL_KERNEL(sl_tiles_forget_pages)(sl_tiles_job *job) {
    job->tile_states[NO_WITNESS_YET] = STATE_CLOSED;
    job->tile_states[HIDDEN_WITNESS] = STATE_HIDDEN;
    job->tile_states[OPEN_WITNESS] = STATE_OPEN;
    memset(job->witnesses, NO_WITNESS_YET, job->witness_count * sizeof *job->witnesses);
    /* All the pages that the table has no room for share its last place. */
    job->witnesses[job->witness_count - 1] = OPEN_WITNESS;
}

/* Where a page's centres lie: x / depth and y / depth, with y down. */
typedef struct page_span {
    float low[2], high[2];
    float nearest;
} page_span;

static page_span span_of(const sl_view *view, const sl_bounds *bounds) {
    page_span span = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, INFINITY};
    SL_UNROLL for (uint32_t corner = 0; corner < 8; corner++) {
        float seen[3] = {0, 0, 0};
        SL_UNROLL for (uint32_t axis = 0; axis < 3; axis++) {
            const float *side = corner >> axis & 1 ? bounds->max : bounds->min;
            const float from_eye = side[axis] - view->eye[axis] - view->eye_rest[axis];
            seen[0] += view->right[axis] * from_eye;
            seen[1] -= view->up[axis] * from_eye;
            seen[2] += view->forward[axis] * from_eye;
        }
        span.nearest = MIN(seen[2], span.nearest);
        SL_UNROLL for (uint32_t i = 0; i < 2; i++) {
            const float slope = seen[i] / seen[2];
            span.low[i] = MIN(slope, span.low[i]);
            span.high[i] = MAX(slope, span.high[i]);
        }
    }
    return span;
}

static uint32_t find_witness(const sl_tiles_job *job, uint32_t page) {
    static const float tile_size[2] = {TILE_WIDTH, TILE_HEIGHT};
    const sl_view *view = job->request->view;
    const sl_bounds *bounds = &job->request->pool->info[page].bounds;
    const page_span span = span_of(view, bounds);
    if (!(span.nearest >= (float)view->camera.near)) {
        return OPEN_WITNESS;
    }
    const uint32_t picture[2] = {view->camera.width, view->camera.height};
    uint32_t first[2];
    uint32_t last[2];
    for (uint32_t i = 0; i < 2; i++) {
        /* A row of the clamped Jacobian is at most focal / depth * hypot(1, slope) long. */
        const float slope =
            sl_clamp(MAX(-span.low[i], span.high[i]), 0, 1.3F * view->tan_half_fov[i]);
        const float reach =
            bounds->radius * job->request->splat_scale * sqrtf(1 + slope * slope) / span.nearest;
        const float middle = (float)picture[i] / 2 - (float)job->corner[i];
        const float low = middle + view->focal_px * (span.low[i] - reach) - MARGIN_PX;
        const float high = middle + view->focal_px * (span.high[i] + reach) + MARGIN_PX;
        const float edge = (float)job->size[i];
        if (high < 0 || low > edge) {
            return HIDDEN_WITNESS;
        }
        first[i] = (uint32_t)(sl_clamp(low, 0, edge - 1) / tile_size[i]);
        last[i] = (uint32_t)(sl_clamp(high, 0, edge - 1) / tile_size[i]);
    }
    for (uint32_t row = first[1]; row <= last[1]; row++) {
        const uint8_t *open =
            memchr(tile_state(job, first[0], row), STATE_OPEN, last[0] - first[0] + 1);
        if (open) {
            return (uint32_t)(open - job->tile_states);
        }
    }
    return HIDDEN_WITNESS;
}

/* Tiles do not change during projection, so threads that race for a page find the same witness. */
uint32_t SL_KERNEL(sl_tiles_drop_hidden)(const sl_tiles_job *job, const uint32_t *slots,
                                         uint32_t count, uint32_t *kept) {
    const uint8_t *states = job->tile_states;
    atomic_uint *witnesses = job->witnesses;
    const uint32_t last = job->witness_count - 1;
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = slots[i];
        const uint32_t page = MIN(slot / SL_PAGE_SPLATS, last);
        uint32_t state = states[atomic_load_explicit(&witnesses[page], memory_order_relaxed)];
        if (__builtin_expect(state == STATE_CLOSED, 0)) {
            const uint32_t witness = find_witness(job, page);
            atomic_store_explicit(&witnesses[page], witness, memory_order_relaxed);
            state = states[witness];
        }
        kept[kept_count] = slot;
        kept_count += state;
    }
    return kept_count;
}
