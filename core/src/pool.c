#include "pool.h"

#include "base/compare.h"
#include "base/units.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A slot has 32 bits. */
#define MAX_PAGES ((1U << 24) - 1)

/* The pages' infos follow them, so that neither moves while a job reads it. */
static size_t mapped_bytes(const sl_pages *pages) {
    return (size_t)pages->pool.page_limit * (pages->pool.page_bytes + sizeof(sl_page_info));
}

bool sl_pages_init(sl_pages *pages, const sl_scene *scene, uint64_t budget_bytes, sl_memory *memory,
                   sl_error *error) {
    /* The budget may grow, and a tile may be loaded again while its old pages are releasing. */
    const uint32_t limit =
        scene->page_count < MAX_PAGES / 2 ? 2 * (uint32_t)scene->page_count + 1 : MAX_PAGES;
    *pages = (sl_pages){.pool = {.page_bytes = scene->page_bytes,
                                 .page_limit = limit,
                                 .sh_degree = scene->info.sh_degree,
                                 .antialiased = scene->info.antialiased},
                        .memory = memory};
    void *base = mmap(NULL, mapped_bytes(pages), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) {
        return SL_FAIL(error, "out of memory: no address space for a pool of %s",
                       sl_bytes_label((double)mapped_bytes(pages)).text);
    }
    pages->pool.base = pages->base = base;
    const size_t pool_bytes = (size_t)limit * scene->page_bytes;
    pages->pool.info = pages->info = (void *)(pages->base + pool_bytes);
    sl_memory_advise_huge(base, budget_bytes < pool_bytes ? budget_bytes : pool_bytes);
    return true;
}

void sl_pages_free(sl_pages *pages) {
    if (pages->base) {
        munmap(pages->base, mapped_bytes(pages));
        sl_memory_count(pages->memory, -(int64_t)(pages->touched_count * sizeof(sl_page_info)));
    }
    sl_memory_put(pages->memory, pages->free_list);
    *pages = (sl_pages){0};
}

bool sl_pages_take(sl_pages *pages, uint32_t count, uint32_t *taken) {
    assert(count <= pages->pool.page_limit - sl_pages_in_use(pages));
    const uint32_t touched_before = pages->touched_count;
    uint32_t *free_list = sl_memory_grow(pages->memory, pages->free_list,
                                         (size_t)touched_before + count, sizeof *free_list);
    if (!free_list) {
        return false;
    }
    pages->free_list = free_list;
    for (uint32_t i = 0; i < count; i++) {
        taken[i] = pages->free_count > 0 ? free_list[--pages->free_count] : pages->touched_count++;
    }
    sl_memory_count(pages->memory,
                    (int64_t)((pages->touched_count - touched_before) * sizeof(sl_page_info)));
    pages->peak_count = MAX(pages->peak_count, sl_pages_in_use(pages));
    return true;
}

void sl_pages_give_back(sl_pages *pages, uint32_t page) {
    assert(sl_pages_in_use(pages) > 0);
    pages->free_list[pages->free_count++] = page;
    pages->trimmed = false;
}

static int highest_first(const void *a, const void *b) { return sl_compare_u32(b, a); }

void sl_pages_trim(sl_pages *pages) {
    if (pages->trimmed || pages->free_count == 0) {
        return;
    }
    /* Otherwise the kernel would fill the gaps again to make huge pages. */
    (void)madvise(pages->base, mapped_bytes(pages), MADV_NOHUGEPAGE);
    const size_t system_page = (size_t)sysconf(_SC_PAGESIZE);
    const uint32_t *list = pages->free_list;
    qsort(pages->free_list, pages->free_count, sizeof *list, highest_first);
    for (uint32_t i = 0, run; i < pages->free_count; i += run) {
        for (run = 1; i + run < pages->free_count && list[i + run] == list[i] - run;) {
            run++;
        }
        const size_t start = (size_t)list[i + run - 1] * pages->pool.page_bytes;
        const size_t first = (start + system_page - 1) / system_page * system_page;
        const size_t end =
            (start + (size_t)run * pages->pool.page_bytes) / system_page * system_page;
        if (first < end) {
            (void)madvise(pages->base + first, end - first, MADV_DONTNEED);
        }
    }
    pages->trimmed = true;
}
