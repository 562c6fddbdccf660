#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* Blocks from this size up are mapped: they are then committed only as they are used, and go back
 * to the system at their end. malloc would keep them, in an arena for each thread. AddressSanitizer
 * watches only what comes from malloc. */
#ifdef __SANITIZE_ADDRESS__
#define MAPPED_FROM_BYTES SIZE_MAX
#else
#define MAPPED_FROM_BYTES ((size_t)64 << 10)
#endif

/* Just before each block. */
typedef struct header {
    void *start;
    size_t bytes;
} header;

enum { PADDING_BYTES = sizeof(header) + ALIGNMENT };

void sl_memory_advise_huge(void *block, size_t bytes) {
    const size_t lead = -(uintptr_t)block % HUGE_PAGE_BYTES;
    if (bytes >= lead + HUGE_PAGE_BYTES) {
        const size_t whole = (bytes - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        (void)madvise((uint8_t *)block + lead, whole, MADV_HUGEPAGE);
    }
}

void sl_memory_count(sl_memory *memory, int64_t bytes) {
    const uint64_t total = atomic_fetch_add(&memory->bytes, (uint64_t)bytes) + (uint64_t)bytes;
    uint64_t peak = memory->peak_bytes;
    while (peak < total && !atomic_compare_exchange_weak(&memory->peak_bytes, &peak, total)) {
    }
}

static void *take(size_t bytes) {
    if (bytes < MAPPED_FROM_BYTES) {
        return calloc(1, bytes + PADDING_BYTES);
    }
    void *start = mmap(NULL, bytes + PADDING_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *sl_memory_get(sl_memory *memory, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        return NULL;
    }
    uint8_t *start = take(bytes);
    if (!start) {
        return NULL;
    }
    uint8_t *block = start + sizeof(header);
    block += -(uintptr_t)block % ALIGNMENT;
    ((header *)(void *)block)[-1] = (header){start, bytes};
    sl_memory_advise_huge(block, bytes);
    sl_memory_count(memory, (int64_t)bytes);
    return block;
}

void sl_memory_put(sl_memory *memory, void *block) {
    if (!block) {
        return;
    }
    const header before = ((const header *)block)[-1];
    sl_memory_count(memory, -(int64_t)before.bytes);
    if (before.bytes < MAPPED_FROM_BYTES) {
        free(before.start);
    } else {
        munmap(before.start, before.bytes + PADDING_BYTES);
    }
}

void *sl_memory_grow(sl_memory *memory, void *array, size_t count, size_t size) {
    const size_t held = array ? ((const header *)array - 1)->bytes : 0;
    if (array && held >= count * size) {
        return array;
    }
    void *grown = sl_memory_get(memory, count + count / 2 + 16, size);
    if (grown && array) {
        memcpy(grown, array, held);
        sl_memory_put(memory, array);
    }
    return grown;
}

bool sl_array_reserve(sl_array *array, sl_memory *memory, size_t count, sl_error *error) {
    uint32_t *items = sl_memory_grow(memory, array->items, count, sizeof *items);
    array->items = items ? items : array->items;
    return items || SL_NO_MEMORY(error);
}

bool sl_array_copy(sl_array *to, const sl_array *from, sl_memory *memory, sl_error *error) {
    if (!sl_array_reserve(to, memory, from->count, error)) {
        return false;
    }
    to->count = from->count;
    if (from->count > 0) {
        memcpy(to->items, from->items, from->count * sizeof *from->items);
    }
    return true;
}

bool sl_array_equals(const sl_array *a, const sl_array *b) {
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

void sl_array_swap(sl_array *a, sl_array *b) {
    const sl_array held = *a;
    *a = *b;
    *b = held;
}
