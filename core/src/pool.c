#include "pool.h"

#include "base/units.h"

#include <sys/mman.h>

static size_t mapped_bytes(const sl_pages *pages) {
    return (size_t)pages->pool.page_limit * pages->pool.page_bytes;
}

bool sl_pages_init(sl_pages *pages, const sl_scene *scene, uint32_t limit, uint32_t expected_pages,
                   sl_memory *memory, sl_error *error) {
    pages->info = sl_memory_get(memory, limit, sizeof *pages->info);
    pages->free_list = sl_memory_get(memory, limit, sizeof *pages->free_list);
    pages->pool = (sl_pool){.info = pages->info,
                            .page_bytes = scene->page_bytes,
                            .page_limit = limit,
                            .sh_degree = scene->info.sh_degree,
                            .antialiased = scene->info.antialiased};
    void *base = mmap(NULL, mapped_bytes(pages), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pages->pool.base = pages->base = base == MAP_FAILED ? NULL : base;
    if (!pages->base || !pages->info || !pages->free_list) {
        return SL_FAIL(error, "out of memory: no address space for a pool of %s",
                       sl_bytes_label((double)mapped_bytes(pages)).text);
    }
    sl_memory_advise_huge(base, (size_t)expected_pages * scene->page_bytes);
    return true;
}

void sl_pages_free(sl_pages *pages, sl_memory *memory) {
    if (pages->base) {
        munmap(pages->base, mapped_bytes(pages));
    }
    sl_memory_put(memory, pages->info);
    sl_memory_put(memory, pages->free_list);
}

uint32_t sl_pages_take(sl_pages *pages) {
    assert(sl_pages_in_use(pages) < pages->pool.page_limit);
    return pages->free_count > 0 ? pages->free_list[--pages->free_count] : pages->peak_count++;
}

void sl_pages_give_back(sl_pages *pages, uint32_t page) {
    assert(sl_pages_in_use(pages) > 0);
    pages->free_list[pages->free_count++] = page;
}
