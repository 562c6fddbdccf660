#include "formats/lod/tree.h"

#include "base/file.h"
#include "formats/lod/merge.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <xxhash.h>

enum { TILE_PAGES = SL_TILE_SPLATS / SL_PAGE_SPLATS, MAX_WORKSHOPS = 64, MAX_DEPTH = 32 };

typedef struct sl_workshop {
    sl_merger *merger;
    sl_splat *splats;
    uint8_t *pages; /* of one tile */
    sl_point points[SL_TILE_SPLATS], spare[SL_TILE_SPLATS];
} workshop;

/* The points below a tile. */
typedef struct span {
    uint32_t id, first, count;
} span;

/* One depth of a bucket's tree. */
typedef struct level {
    sl_tree *tree;
    const span *spans;
    uint32_t count;
    const uint8_t *records;
    sl_point *points, *spare;
    atomic_uint next;
    atomic_int failure; /* an errno */
} level;

bool sl_tree_init(sl_tree *tree, const sl_host *host, int descriptor, const sl_scene_info *scene,
                  uint32_t buckets, sl_error *error) {
    /* Leaves are about half full at the least, and there are no more parents than leaves. */
    const uint64_t capacity = 6 * (scene->splats / SL_TILE_SPLATS) + 4 * (uint64_t)buckets + 4;
    *tree = (sl_tree){host,       descriptor,         scene->sh_degree,
                      .count = 1, (uint32_t)capacity, SL_LOOM_TILES_OFFSET};
    const uint32_t threads = (uint32_t)MIN(MIN(host->thread_count, MAX_WORKSHOPS), capacity / 8);
    tree->entries = sl_allocate(host, capacity * sizeof *tree->entries, error);
    tree->workshops = sl_allocate(host, threads * sizeof *tree->workshops, error);
    bool ok = tree->entries && tree->workshops;
    while (ok && tree->workshop_count < threads) {
        workshop *shop = &tree->workshops[tree->workshop_count++];
        shop->merger = sl_allocate(host, sl_merger_bytes(), error);
        shop->splats = sl_allocate(host, SL_MERGE_SPLATS * sizeof *shop->splats, error);
        shop->pages = sl_allocate(host, (size_t)TILE_PAGES * sl_page_bytes(tree->sh_degree), error);
        ok = shop->merger && shop->splats && shop->pages;
    }
    return ok;
}

void sl_tree_free(sl_tree *tree) {
    const sl_host *host = tree->host;
    for (uint32_t i = 0; i < tree->workshop_count; i++) {
        host->deallocate(host, tree->workshops[i].merger);
        host->deallocate(host, tree->workshops[i].splats);
        host->deallocate(host, tree->workshops[i].pages);
    }
    host->deallocate(host, tree->workshops);
    host->deallocate(host, tree->entries);
}

uint32_t sl_tree_fanout(uint64_t count, uint64_t limit) {
    while (limit * SL_TILE_CHILDREN < count) {
        limit *= SL_TILE_CHILDREN;
    }
    return count > limit ? (uint32_t)((count - 1) / limit) + 1 : 1;
}

uint32_t sl_tree_add_children(sl_tree *tree, uint32_t parent, uint32_t count) {
    assert(tree->count + count <= tree->capacity);
    tree->entries[parent].first_child = tree->count;
    tree->entries[parent].child_count = count;
    tree->count += count;
    return tree->count - count;
}

/* ---- One tile ---- */

static size_t tile_bytes(const sl_tree *tree, const sl_loom_entry *entry) {
    return (size_t)sl_pages_for(entry->splat_count) * sl_page_bytes(tree->sh_degree);
}

static sl_pool pool_of(const sl_tree *tree, const workshop *shop) {
    return (sl_pool){shop->pages, NULL, sl_page_bytes(tree->sh_degree), TILE_PAGES,
                     tree->sh_degree};
}

static void put_splat(const sl_pool *pool, uint32_t slot, const sl_packed_splat *splat) {
    sl_page_put((sl_page *)sl_pool_page(pool, slot / SL_PAGE_SPLATS), slot % SL_PAGE_SPLATS, splat,
                pool->sh_degree);
}

static void fill_leaf(const level *job, const span *leaf, workshop *shop) {
    const sl_pool pool = pool_of(job->tree, shop);
    const size_t stride = sl_packed_bytes(pool.sh_degree);
    sl_point *points = job->points + leaf->first;
    sl_points_order(points, shop->spare, leaf->count, SL_PAGE_SPLATS);
    memset(shop->pages, 0, tile_bytes(job->tree, &job->tree->entries[leaf->id]));
    for (uint32_t i = 0; i < leaf->count; i++) {
        __builtin_prefetch(job->records + points[i + 16 < leaf->count ? i + 16 : i].index * stride);
        put_splat(&pool, i, (const void *)(job->records + points[i].index * stride));
    }
}

static bool fill_parent(const sl_tree *tree, sl_loom_entry *entry, workshop *shop) {
    const sl_pool pool = pool_of(tree, shop);
    uint32_t count = 0;
    float inherited = 0;
    for (uint32_t i = 0; i < entry->child_count; i++) {
        const sl_loom_entry *child = &tree->entries[entry->first_child + i];
        if (!sl_read_at(tree->descriptor, shop->pages, tile_bytes(tree, child), child->offset)) {
            return false;
        }
        for (uint32_t slot = 0; slot < child->splat_count; slot++) {
            sl_slot_splat(&pool, slot, &shop->splats[count++]);
        }
        inherited = fmaxf(inherited, child->error);
        if (child->splat_count > 0) {
            sl_bounds_add(&entry->bounds, &child->bounds);
        }
    }
    if (count > 0) {
        const float moved =
            sl_merge(shop->merger, shop->splats, count, entry->splat_count, pool.sh_degree);
        entry->error = sl_clamp(hypotf(moved, inherited), 0, (float)SL_MAX_COORDINATE);
    }
    for (uint32_t i = 0; i < entry->splat_count; i++) {
        const float *at = shop->splats[i].centre;
        shop->points[i] = (sl_point){{at[0], at[1], at[2]}, i};
    }
    sl_points_order(shop->points, shop->spare, entry->splat_count, SL_PAGE_SPLATS);
    memset(shop->pages, 0, tile_bytes(tree, entry));
    for (uint32_t i = 0; i < entry->splat_count; i++) {
        sl_packed_splat packed;
        sl_splat_pack(&shop->splats[shop->points[i].index], pool.sh_degree, &packed);
        put_splat(&pool, i, &packed);
    }
    return true;
}

static bool build_tile(const level *job, const span *tile, workshop *shop) {
    const sl_tree *tree = job->tree;
    sl_loom_entry *entry = &tree->entries[tile->id];
    entry->bounds = entry->splat_count > 0 ? sl_bounds_empty() : (sl_bounds){0};
    if (entry->child_count == 0) {
        fill_leaf(job, tile, shop);
    } else if (!fill_parent(tree, entry, shop)) {
        return false;
    }
    const sl_pool pool = pool_of(tree, shop);
    for (uint32_t page = 0; page < sl_pages_for(entry->splat_count); page++) {
        const sl_bounds bounds =
            sl_page_bounds(sl_pool_page(&pool, page), sl_splats_on_page(entry->splat_count, page));
        sl_bounds_add(&entry->bounds, &bounds);
    }
    entry->checksum = XXH3_64bits(shop->pages, tile_bytes(tree, entry));
    return sl_write_at(tree->descriptor, shop->pages, tile_bytes(tree, entry), entry->offset);
}

/* ---- One depth ---- */

static void build_tiles(void *context, uint32_t thread) {
    level *job = context;
    for (uint32_t i; !job->failure && (i = job->next++) < job->count;) {
        if (!build_tile(job, &job->spans[i], &job->tree->workshops[thread])) {
            job->failure = errno;
        }
    }
}

/* A parent is as large as its average child. Places are given out in order, so that the file is the
 * same at any thread count. */
static bool build_level(level *job, sl_error *error) {
    sl_tree *tree = job->tree;
    for (const span *tile = job->spans; tile < job->spans + job->count; tile++) {
        sl_loom_entry *entry = &tree->entries[tile->id];
        uint32_t below = 0;
        for (uint32_t i = 0; i < entry->child_count; i++) {
            below += tree->entries[entry->first_child + i].splat_count;
        }
        const uint32_t even =
            below ? sl_pages_for((below - 1) / entry->child_count + 1) * SL_PAGE_SPLATS : 0;
        entry->splat_count = entry->child_count == 0 ? tile->count : MIN(even, below);
        entry->offset = tree->end;
        tree->end += tile_bytes(tree, entry);
    }
    job->next = 0;
    const uint32_t threads = MIN(job->count, tree->workshop_count);
    tree->host->parallel_for(tree->host, threads, build_tiles, job);
    return !job->failure ||
           SL_FAIL(error, "cannot write its packed form: %s", strerror(job->failure));
}

bool sl_tree_build_parent(sl_tree *tree, uint32_t id, sl_error *error) {
    return build_level(&(level){tree, &(span){id}, 1}, error);
}

/* Where part `index` of `parts` even ones starts, in whole pages. */
static uint32_t part_start(uint32_t count, uint32_t index, uint32_t parts) {
    return index < parts
               ? (uint32_t)((uint64_t)sl_pages_for(count) * index / parts) * SL_PAGE_SPLATS
               : count;
}

static void split_parts(const level *job, const span *tile, uint32_t first, uint32_t end,
                        uint32_t parts) {
    if (end - first > 1) {
        const uint32_t middle = (first + end) / 2;
        const uint32_t start = part_start(tile->count, first, parts);
        sl_points_split(job->points + tile->first + start, job->spare + tile->first + start,
                        part_start(tile->count, end, parts) - start,
                        part_start(tile->count, middle, parts) - start);
        split_parts(job, tile, first, middle, parts);
        split_parts(job, tile, middle, end, parts);
    }
}

static void split_tile(void *context, uint32_t index) {
    const level *job = context;
    const uint32_t parts = job->tree->entries[job->spans[index].id].child_count;
    split_parts(job, &job->spans[index], 0, parts, parts);
}

/* Appends the children's spans, and returns how many. */
static uint32_t plan_children(sl_tree *tree, span tile, span *children) {
    const uint32_t parts = sl_tree_fanout(tile.count, SL_TILE_SPLATS);
    if (parts == 1) {
        return 0;
    }
    const uint32_t first = sl_tree_add_children(tree, tile.id, parts);
    for (uint32_t i = 0; i < parts; i++) {
        const uint32_t start = part_start(tile.count, i, parts);
        children[i] =
            (span){first + i, tile.first + start, part_start(tile.count, i + 1, parts) - start};
    }
    return parts;
}

bool sl_tree_build_bucket(sl_tree *tree, uint32_t id, const uint8_t *records, sl_point *points,
                          uint32_t count, sl_error *error) {
    const sl_host *host = tree->host;
    span *spans =
        sl_allocate(host, (6 * (size_t)(count / SL_TILE_SPLATS) + 1) * sizeof *spans, error);
    level job = {tree, .records = records, points,
                 sl_allocate(host, count * sizeof *points, error)};
    bool ok = spans && job.spare;
    uint32_t starts[MAX_DEPTH + 2] = {0, 1};
    uint32_t depth = 0;
    if (ok) {
        spans[0] = (span){id, 0, count};
    }
    for (; ok && starts[depth] < starts[depth + 1]; depth++) {
        starts[depth + 2] = starts[depth + 1];
        for (uint32_t i = starts[depth]; i < starts[depth + 1]; i++) {
            starts[depth + 2] += plan_children(tree, spans[i], spans + starts[depth + 2]);
        }
        job.spans = spans + starts[depth];
        host->parallel_for(host, starts[depth + 1] - starts[depth], split_tile, &job);
    }
    while (ok && depth-- > 0) {
        job.spans = spans + starts[depth];
        job.count = starts[depth + 1] - starts[depth];
        ok = build_level(&job, error);
    }
    host->deallocate(host, job.spare);
    host->deallocate(host, spans);
    return ok;
}
