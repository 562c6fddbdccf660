#include "formats/loom/loom.h"

#include "formats/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* The vectors lie in the same order in the header as here. */
#define VECTORS(of)                                                                                \
    {                                                                                              \
        (of)->origin, (of)->min, (of)->max, (of)->focus_min, (of)->focus_max, (of)->up, (of)->eye, \
            (of)->target                                                                           \
    }

enum { VECTOR_COUNT = 8 };

static uint64_t header_checksum(const sl_loom_header *header) {
    return XXH3_64bits(header, offsetof(sl_loom_header, checksum));
}

bool sl_loom_finish(int descriptor, const sl_scene_info *scene, uint64_t stamp,
                    const sl_loom_entry *entries, uint64_t end, sl_error *error) {
    const size_t index_bytes = scene->tile_count * sizeof *entries;
    sl_loom_header header = {.version = SL_LOOM_VERSION,
                             .flags = (scene->antialiased ? SL_LOOM_ANTIALIASED : 0) |
                                      (scene->has_viewpoint ? SL_LOOM_HAS_VIEWPOINT : 0),
                             .sh_degree = scene->sh_degree,
                             .tile_count = scene->tile_count,
                             .splats = scene->splats,
                             .skipped = scene->skipped,
                             .index_offset = end,
                             .index_checksum = XXH3_64bits(entries, index_bytes),
                             .stamp = stamp,
                             .mean_opacity = scene->mean_opacity};
    memcpy(header.magic, SL_LOOM_MAGIC, sizeof header.magic);
    (void)snprintf(header.source_format, sizeof header.source_format, "%s", scene->format);
    const double *const from[] = VECTORS(scene);
    double *const to[] = VECTORS(&header);
    for (uint32_t i = 0; i < VECTOR_COUNT; i++) {
        memcpy(to[i], from[i], sizeof header.origin);
    }
    header.checksum = header_checksum(&header);
    return (sl_write_at(descriptor, entries, index_bytes, end) &&
            sl_write_at(descriptor, &header, sizeof header, 0)) ||
           SL_FAIL(error, "cannot write its packed form: %s", strerror(errno));
}

static sl_outcome read_bytes(const sl_loom *loom, sl_fetch *fetch, void *data, size_t size,
                             uint64_t offset, sl_error *error) {
    if (fetch) {
        return sl_fetch_range(fetch, loom->url, data, size, offset, error) ? SL_LOADED
                                                                           : SL_LOAD_CORRUPT;
    }
    if (sl_read_at(loom->descriptor, data, size, offset)) {
        return SL_LOADED;
    }
    const int cause = errno;
    sl_error_set(error, SL_FAILED, "%s",
                 cause == ENODATA ? "the file has been cut off" : strerror(cause));
    return cause == ENODATA ? SL_LOAD_CORRUPT : SL_LOAD_FAILED;
}

/* `size` is the file's. */
static bool check_header(sl_loom *loom, uint64_t size, sl_error *error) {
    const sl_loom_header *header = &loom->header;
    if (size < sizeof *header) {
        return SL_FAIL(error, "is cut off in its header");
    }
    if (memcmp(header->magic, SL_LOOM_MAGIC, sizeof header->magic) != 0) {
        return SL_FAIL(error, "is not a .loom file");
    }
    if (header->version != SL_LOOM_VERSION) {
        return SL_FAIL(error, "is .loom version %u, and this splatloom reads version %d; update it",
                       header->version, SL_LOOM_VERSION);
    }
    if (header->checksum != header_checksum(header) || header->sh_degree > SL_MAX_SH_DEGREE ||
        header->tile_count - 1 >= SL_LOOM_MAX_TILES || header->source_format[15] != '\0') {
        return SL_FAIL(error, "its header is corrupt");
    }
    if (header->index_offset > size ||
        size - header->index_offset < header->tile_count * sizeof(sl_loom_entry)) {
        return SL_FAIL(error, "is cut off: it ends at byte %" PRIu64 ", before its index does",
                       size);
    }
    loom->info = (sl_scene_info){.format = "loom",
                                 .splats = header->splats,
                                 .skipped = header->skipped,
                                 .sh_degree = header->sh_degree,
                                 .antialiased = header->flags & SL_LOOM_ANTIALIASED,
                                 .mean_opacity = header->mean_opacity,
                                 .has_viewpoint = header->flags & SL_LOOM_HAS_VIEWPOINT};
    const double *const from[] = VECTORS(header);
    double *const to[] = VECTORS(&loom->info);
    for (uint32_t i = 0; i < VECTOR_COUNT; i++) {
        memcpy(to[i], from[i], sizeof header->origin);
    }
    return true;
}

/* The core checks that the tiles form a tree. */
static bool read_index(sl_loom *loom, sl_fetch *fetch, sl_error *error) {
    const sl_loom_header *header = &loom->header;
    const size_t bytes = header->tile_count * sizeof *loom->entries;
    sl_tile *tiles = sl_allocate(loom->host, header->tile_count * sizeof *tiles, error);
    loom->info.tiles = tiles;
    loom->entries = sl_allocate(loom->host, bytes, error);
    if (!tiles || !loom->entries) {
        return false;
    }
    if (read_bytes(loom, fetch, loom->entries, bytes, header->index_offset, error) != SL_LOADED) {
        return SL_FAIL_IN(error, "cannot read its index: ");
    }
    bool sound = XXH3_64bits(loom->entries, bytes) == header->index_checksum;
    uint64_t total_bytes = 0;
    uint64_t leaf_splats = 0;
    for (uint32_t id = 0; sound && id < header->tile_count; id++) {
        const sl_loom_entry *entry = &loom->entries[id];
        tiles[id] = (sl_tile){entry->bounds, entry->first_child, entry->child_count,
                              entry->splat_count, .error = entry->error};
        tiles[id].source_bytes = sl_tile_bytes(&tiles[id], sl_page_bytes(header->sh_degree));
        total_bytes += tiles[id].source_bytes;
        leaf_splats += entry->child_count == 0 ? entry->splat_count : 0;
        sound = entry->splat_count <= SL_LOOM_MAX_TILE_SPLATS &&
                entry->offset <= header->index_offset &&
                tiles[id].source_bytes <= header->index_offset - entry->offset;
    }
    loom->info.tile_count = header->tile_count;
    return (sound && total_bytes <= header->index_offset && leaf_splats == header->splats) ||
           SL_FAIL(error, "its index is corrupt");
}

bool sl_loom_open(sl_loom *loom, const sl_host *host, int descriptor, bool facts_only,
                  sl_error *error) {
    *loom = (sl_loom){host, descriptor};
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 ||
        (!sl_read_at(descriptor, &loom->header, sizeof loom->header, 0) && errno != ENODATA)) {
        return SL_FAIL(error, "%s", strerror(errno));
    }
    return check_header(loom, (uint64_t)status.st_size, error) &&
           (facts_only || read_index(loom, NULL, error));
}

bool sl_loom_open_source(sl_loom *loom, const sl_host *host, sl_fetch *fetch, const char *source,
                         bool facts_only, sl_error *error) {
    if (!fetch) {
        return sl_loom_open(loom, host, open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK), facts_only,
                            error);
    }
    *loom = (sl_loom){host, -1, source};
    uint64_t size;
    return sl_fetch_head(fetch, source, &loom->header, sizeof loom->header, &size, error) &&
           check_header(loom, size, error) && (facts_only || read_index(loom, fetch, error));
}

void sl_loom_close(sl_loom *loom) {
    if (loom->host) {
        loom->host->deallocate(loom->host, loom->entries);
        loom->host->deallocate(loom->host, (void *)loom->info.tiles);
        sl_close(&loom->descriptor);
    }
    *loom = (sl_loom){0};
}

static sl_outcome read_in_runs(const sl_loom *loom, const sl_load *load, uint64_t offset,
                               sl_error *error) {
    sl_outcome outcome = SL_LOADED;
    for (uint32_t i = 0, run; outcome == SL_LOADED && i < load->page_count; i += run) {
        run = sl_page_run(load->pages + i, load->page_count - i);
        outcome = read_bytes(loom, NULL, sl_load_page(load, i), (size_t)run * load->page_bytes,
                             offset + (uint64_t)i * load->page_bytes, error);
    }
    return outcome;
}

/* One request, however the pages lie in the pool. */
static sl_outcome read_at_once(const sl_loom *loom, sl_fetch *fetch, const sl_load *load,
                               uint64_t offset, sl_error *error) {
    const size_t bytes = (size_t)load->page_count * load->page_bytes;
    uint8_t *tile = sl_allocate(loom->host, bytes, error);
    const sl_outcome outcome =
        tile ? read_bytes(loom, fetch, tile, bytes, offset, error) : SL_LOAD_FAILED;
    for (uint32_t i = 0; outcome == SL_LOADED && i < load->page_count; i++) {
        memcpy(sl_load_page(load, i), tile + (size_t)i * load->page_bytes, load->page_bytes);
    }
    loom->host->deallocate(loom->host, tile);
    return outcome;
}

sl_outcome sl_loom_read_tile(const sl_loom *loom, sl_fetch *fetch, const sl_load *load,
                             sl_error *error) {
    const sl_loom_entry *entry = &loom->entries[load->ticket.tile];
    const sl_outcome outcome = fetch ? read_at_once(loom, fetch, load, entry->offset, error)
                                     : read_in_runs(loom, load, entry->offset, error);
    if (outcome != SL_LOADED) {
        sl_error_prefix(error, "tile %u is missing: ", load->ticket.tile);
        return outcome;
    }
    XXH3_state_t checksum;
    XXH3_INITSTATE(&checksum);
    XXH3_64bits_reset(&checksum);
    for (uint32_t i = 0; i < load->page_count; i++) {
        XXH3_64bits_update(&checksum, sl_load_page(load, i), load->page_bytes);
    }
    if (XXH3_64bits_digest(&checksum) != entry->checksum) {
        sl_error_set(error, SL_FAILED,
                     "tile %u, at byte %" PRIu64 ", is corrupt: its checksum differs",
                     load->ticket.tile, entry->offset);
        return SL_LOAD_CORRUPT;
    }
    return SL_LOADED;
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    for (uint32_t i = 0; i < count; i++) {
        sl_slot_splat(context, (uint32_t)first + i, &splats[i]);
    }
}

static bool read_leaves(const sl_loom *loom, uint8_t *base, sl_sink *sink, sl_error *error) {
    uint32_t pages[SL_LOOM_MAX_TILE_SPLATS / SL_PAGE_SPLATS];
    for (uint32_t i = 0; i < sizeof pages / sizeof *pages; i++) {
        pages[i] = i;
    }
    const sl_pool pool = {base, NULL, sl_page_bytes(loom->info.sh_degree), 0, loom->info.sh_degree};
    uint64_t place = 0;
    for (uint32_t id = 0; id < loom->info.tile_count; id++) {
        const uint32_t count =
            loom->entries[id].child_count == 0 ? loom->entries[id].splat_count : 0;
        const sl_load load = {NULL,  {.tile = id},       base, pool.page_bytes,
                              pages, sl_pages_for(count)};
        if (count > 0 && (sl_loom_read_tile(loom, sink->fetch, &load, error) != SL_LOADED ||
                          !sl_sink_fill(sink, place, decode, &pool, count, error))) {
            return false;
        }
        place += count;
    }
    return true;
}

bool sl_read_loom(const char *path, sl_sink *sink, sl_error *error) {
    sl_loom loom;
    uint8_t *base =
        sl_loom_open_source(&loom, sink->host, sink->fetch, path, false, error)
            ? sl_allocate(sink->host,
                          (size_t)SL_LOOM_MAX_TILE_SPLATS * sl_packed_bytes(loom.info.sh_degree),
                          error)
            : NULL;
    const bool ok =
        base && sl_sink_begin(sink, &loom.info, error) && read_leaves(&loom, base, sink, error);
    sink->host->deallocate(sink->host, base);
    sl_loom_close(&loom);
    return ok;
}
