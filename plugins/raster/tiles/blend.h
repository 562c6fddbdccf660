#ifndef SL_TILES_BLEND_H
#define SL_TILES_BLEND_H

#include "kernel.h"

enum { QUEUE_SPLATS = 256 };

SL_INLINE const sl_footprint *footprint_at(const sl_footprint *all, uint32_t offset) {
    return (const sl_footprint *)(const void *)((const uint8_t *)all + offset);
}

/* `queue` is at most QUEUE_SPLATS offsets, nearest first, and is read to a whole vector. */
void SL_KERNEL(sl_tiles_blend_bin)(const sl_tiles_job *job, uint32_t column, uint32_t row,
                                   const uint32_t *queue, uint32_t queued);

#endif
