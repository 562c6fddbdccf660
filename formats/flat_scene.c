#include "formats/flat_scene.h"

#include "base/units.h"
#include "formats/survey.h"

#include <stdatomic.h>
#include <unistd.h>

/* Opacities are summed as integers, so that the order of the threads cannot change the mean. */
#define OPACITY_UNIT 0x1p24F

/* Above SL_MAX_SOURCE_SPLATS. */
#define SKIPPED_INDEX UINT32_MAX

typedef struct flat_scene {
    sl_sink sink;
    sl_reader reader;
    sl_source_header header;
    size_t stride;
    uint8_t *records; /* sl_packed_splats, cut to `stride`, in the source's order */
    atomic_uint_fast64_t opacity_sum;
    sl_point *points; /* while opening */
    sl_tiling tiling;
    uint32_t *order; /* the records of each tile in turn */
} flat_scene;

static sl_packed_splat *record(const flat_scene *scene, uint64_t index) {
    return (sl_packed_splat *)(void *)(scene->records + index * scene->stride);
}

static bool begin(sl_sink *sink, const sl_source_header *header, sl_error *error) {
    flat_scene *scene = (flat_scene *)sink;
    const uint64_t count = header->info.splats;
    scene->header = *header;
    scene->stride = sl_packed_bytes(header->info.sh_degree);
    /* The allocations would succeed, and the kernel would end the process later. */
    const double needed = (double)(count * (scene->stride + 2 * sizeof(sl_point)));
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > installed) {
        return SL_FAIL(error, "opening it takes %s of memory, and this machine has %s",
                       sl_bytes_label(needed).text, sl_bytes_label(installed).text);
    }
    scene->records =
        sl_allocate(sink->host, count * scene->stride + sizeof(sl_packed_splat), error);
    scene->points = sl_allocate(sink->host, count * sizeof *scene->points, error);
    return scene->records && scene->points;
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    flat_scene *scene = (flat_scene *)sink;
    const uint32_t degree = scene->header.info.sh_degree;
    uint64_t opacity_sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sl_point *point = &scene->points[first + i];
        point->index = SKIPPED_INDEX;
        if (sl_splat_valid(&splats[i], degree)) {
            sl_splat_pack(&splats[i], degree, record(scene, first + i));
            memcpy(point->centre, splats[i].centre, sizeof point->centre);
            point->index = (uint32_t)(first + i);
            opacity_sum += (uint32_t)(sl_clamp(splats[i].opacity, 0, 255) * OPACITY_UNIT);
        }
    }
    scene->opacity_sum += opacity_sum;
}

static void drop_skipped(flat_scene *scene) {
    sl_scene_info *info = &scene->header.info;
    uint64_t kept = 0;
    for (uint64_t i = 0; i < info->splats; i++) {
        if (kept != i) {
            scene->points[kept] = scene->points[i];
        }
        kept += scene->points[i].index != SKIPPED_INDEX;
    }
    info->skipped = info->splats - kept;
    info->splats = kept;
    info->mean_opacity = kept ? (double)scene->opacity_sum / OPACITY_UNIT / (double)kept : 0;
}

static void widen(sl_bounds *bounds, const float min[3], const float max[3], float radius) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] = min[axis] < bounds->min[axis] ? min[axis] : bounds->min[axis];
        bounds->max[axis] = max[axis] > bounds->max[axis] ? max[axis] : bounds->max[axis];
    }
    bounds->radius = radius > bounds->radius ? radius : bounds->radius;
}

static void finish_leaf(void *context, uint32_t id) {
    const flat_scene *scene = context;
    sl_tile *tile = &scene->tiling.tiles[id];
    if (tile->splat_count == 0) {
        return;
    }
    sl_bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};
    const uint32_t first = scene->tiling.firsts[id];
    for (uint32_t i = first; i < first + tile->splat_count; i++) {
        const sl_point *point = &scene->points[i];
        scene->order[i] = point->index;
        widen(&bounds, point->centre, point->centre,
              sl_radius_unpack(record(scene, point->index)->radius));
    }
    tile->bounds = bounds;
    /* A flat file has no tiles of its own, so each is charged its share of the file. */
    const uint64_t file_bytes = scene->header.source_bytes;
    tile->source_bytes =
        file_bytes ? (uint64_t)((double)file_bytes * tile->splat_count / (double)scene->sink.total)
                   : tile->splat_count * scene->stride;
}

static bool make_tiles(flat_scene *scene, sl_error *error) {
    const sl_host *host = scene->sink.host;
    const uint32_t count = (uint32_t)scene->header.info.splats;
    if (!sl_tile_points(host, scene->points, count, &scene->tiling, error)) {
        return false;
    }
    scene->order = sl_allocate(host, count * sizeof *scene->order, error);
    if (!scene->order) {
        return false;
    }
    host->parallel_for(host, scene->tiling.count, finish_leaf, scene);
    sl_tile *tiles = scene->tiling.tiles;
    for (uint32_t id = scene->tiling.count; id-- > 0;) {
        if (tiles[id].child_count > 0) {
            const sl_bounds *second = &tiles[tiles[id].first_child + 1].bounds;
            tiles[id].bounds = tiles[tiles[id].first_child].bounds;
            widen(&tiles[id].bounds, second->min, second->max, second->radius);
        }
    }
    scene->header.info.tiles = tiles;
    scene->header.info.tile_count = scene->tiling.count;
    return true;
}

bool sl_flat_open(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                  sl_error *error) {
    flat_scene *scene = instance;
    bool ok = scene->reader(source, &scene->sink, error);
    if (ok) {
        drop_skipped(scene);
        sl_survey_points(scene->points, (uint32_t)scene->header.info.splats, &scene->header.info);
        ok = facts_only || make_tiles(scene, error);
        *info = scene->header.info;
    }
    scene->sink.host->deallocate(scene->sink.host, scene->points);
    return ok;
}

void sl_flat_load(void *instance, const sl_load *load) {
    const flat_scene *scene = instance;
    const uint32_t count = scene->tiling.tiles[load->ticket.tile].splat_count;
    const uint32_t *order = scene->order + scene->tiling.firsts[load->ticket.tile];
    const uint32_t degree = scene->header.info.sh_degree;
    for (uint32_t first = 0; first < count; first += SL_PAGE_SPLATS) {
        sl_page *page = sl_load_page(load, first / SL_PAGE_SPLATS);
        for (uint32_t i = 0; i < SL_PAGE_SPLATS && first + i < count; i++) {
            sl_page_put(page, i, record(scene, order[first + i]), degree);
        }
    }
    const sl_lease lease = load->port->open_lease(load->port);
    load->port->finish(load->port, load->ticket, lease ? SL_LOADED : SL_LOAD_FAILED, lease);
}

void sl_flat_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    (void)instance;
    (void)tile;
    port->close_lease(port, lease);
}

void *sl_flat_create(const sl_host *host, sl_reader reader, sl_error *error) {
    flat_scene *scene = sl_allocate(host, sizeof *scene, error);
    if (scene) {
        scene->sink = (sl_sink){host, begin, put};
        scene->reader = reader;
    }
    return scene;
}

void sl_flat_destroy(void *instance) {
    flat_scene *scene = instance;
    const sl_host *host = scene->sink.host;
    host->deallocate(host, scene->order);
    host->deallocate(host, scene->tiling.firsts);
    host->deallocate(host, scene->tiling.tiles);
    host->deallocate(host, scene->records);
    host->deallocate(host, scene);
}
