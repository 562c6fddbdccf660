/* Allocations that are counted, so that a plugin's or a session's scratch is a measured figure. */
#ifndef SL_MEMORY_H
#define SL_MEMORY_H

#include <splatloom/error.h>
#include <stdatomic.h>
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

/* Counts memory that comes from elsewhere, or with a negative amount no longer. */
void sl_memory_count(sl_memory *memory, int64_t bytes);

/* Asks for huge pages inside a block, which makes it cheaper to touch and to stride through. */
void sl_memory_advise_huge(void *block, size_t bytes);

/* Slots or pages. Start it zeroed, and put `items` back at the end. */
typedef struct sl_array {
    uint32_t *items;
    uint32_t count;
} sl_array;

/* Makes room for `count` in all, and keeps what it has. */
bool sl_array_reserve(sl_array *array, sl_memory *memory, size_t count, sl_error *error);
bool sl_array_copy(sl_array *to, const sl_array *from, sl_memory *memory, sl_error *error);
bool sl_array_equals(const sl_array *a, const sl_array *b);
void sl_array_swap(sl_array *a, sl_array *b);

#endif
