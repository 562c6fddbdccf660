/* Allocations that are counted, so that a plugin's or a session's scratch is a measured figure. */
#ifndef SL_MEMORY_H
#define SL_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start it zeroed. Any thread may use it. */
typedef struct sl_memory {
    atomic_uint_fast64_t bytes, peak_bytes;
} sl_memory;

/* Zeroed and aligned to 64 bytes; NULL if there is none. */
void *sl_memory_get(sl_memory *memory, size_t count, size_t size);
void sl_memory_put(sl_memory *memory, void *block);

/* Returns `array`, or a copy with more room, so that it holds `count` elements. On NULL the array
 * is as it was. */
void *sl_memory_grow(sl_memory *memory, void *array, size_t count, size_t size);

/* Asks for huge pages inside a block, which makes it cheaper to touch and to stride through. */
void sl_memory_advise_huge(void *block, size_t bytes);

#endif
