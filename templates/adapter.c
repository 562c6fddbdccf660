/* An adapter. splatloom/adapter.h has the contract.
 *
 * It reads .splat files. Each run of splats in the file is a tile, under a root that only groups
 * them, so there are no levels of detail. */
#include <splatloom/adapter.h>
#include <splatloom/splat.h>

enum { TILE_SPLATS = 4 * SL_PAGE_SPLATS };

typedef struct record {
    float centre[3], scale[3];
    uint8_t rgba[4], wxyz[4];
} record;

/* State belongs here, and not in globals: several instances may live at once. */
typedef struct adapter {
    const sl_host *host;
    FILE *file;
    sl_tile *tiles;
} adapter;

static uint32_t claim(const char *source) {
    const char *ending = strrchr(source, '.');
    return ending && strcmp(ending, ".splat") == 0 ? 50 : 0;
}

static bool read_splat(FILE *file, sl_packed_splat *packed) {
    record stored;
    if (fread(&stored, sizeof stored, 1, file) != 1) {
        return false;
    }
    sl_splat splat = {.opacity = (float)stored.rgba[3] / 255};
    for (uint32_t k = 0; k < 3; k++) {
        splat.centre[k] = stored.centre[k];
        splat.log_scale[k] = logf(stored.scale[k]);
        splat.colour[k] = (float)stored.rgba[k] / 255;
    }
    for (uint32_t k = 0; k < 4; k++) {
        splat.rotation[k] = (float)stored.wxyz[k] - 128;
    }
    if (!sl_splat_valid(&splat, 0)) {
        return false;
    }
    sl_splat_pack(&splat, 0, packed);
    return true;
}

/* Reads the whole file once, since the core selects tiles by their bounds. */
static bool make_tiles(adapter *self, sl_scene_info *info, sl_error *error) {
    info->tile_count = 1 + (uint32_t)((info->splats + TILE_SPLATS - 1) / TILE_SPLATS);
    self->tiles = sl_allocate(self->host, info->tile_count * sizeof *self->tiles, error);
    if (!self->tiles) {
        return false;
    }
    info->tiles = self->tiles;
    sl_tile *root = &self->tiles[0];
    *root = (sl_tile){sl_bounds_empty(), .first_child = 1, .child_count = info->tile_count - 1};
    for (uint64_t i = 0; i < info->splats; i++) {
        sl_packed_splat splat;
        if (!read_splat(self->file, &splat)) {
            return SL_FAIL(error, "splat %zu is damaged", (size_t)i);
        }
        sl_bounds bounds = {.radius = sl_radius_unpack(splat.radius)};
        memcpy(bounds.min, splat.centre, sizeof bounds.min);
        memcpy(bounds.max, splat.centre, sizeof bounds.max);
        sl_tile *tile = &self->tiles[1 + i / TILE_SPLATS];
        if (tile->splat_count++ == 0) {
            tile->bounds = bounds;
        }
        tile->source_bytes += sizeof(record);
        sl_bounds_add(&tile->bounds, &bounds);
        sl_bounds_add(&root->bounds, &bounds);
    }
    for (uint32_t k = 0; k < 3; k++) {
        info->min[k] = info->focus_min[k] = root->bounds.min[k];
        info->max[k] = info->focus_max[k] = root->bounds.max[k];
    }
    return true;
}

static bool open_source(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                        sl_error *error) {
    (void)facts_only;
    adapter *self = instance;
    self->file = fopen(source, "rb");
    if (!self->file || fseek(self->file, 0, SEEK_END) != 0) {
        return SL_FAIL(error, "%m");
    }
    const uint64_t bytes = (uint64_t)ftell(self->file);
    rewind(self->file);
    if (bytes == 0 || bytes % sizeof(record) != 0) {
        return SL_FAIL(error, "is no .splat file, whose size is a multiple of 32 bytes");
    }
    *info = (sl_scene_info){
        .format = "splat", .splats = bytes / sizeof(record), .mean_opacity = NAN, .up = {0, -1, 0}};
    return make_tiles(self, info, error);
}

/* It finishes before it returns. An adapter for a slow source would do so later, from a thread. */
static uint64_t load(void *instance, const sl_load *request) {
    const adapter *self = instance;
    const uint32_t id = request->ticket.tile;
    bool ok = fseek(self->file, (long)(sizeof(record) * TILE_SPLATS * (id - 1)), SEEK_SET) == 0;
    for (uint32_t i = 0; ok && i < self->tiles[id].splat_count; i++) {
        sl_packed_splat splat;
        ok = read_splat(self->file, &splat);
        if (ok) {
            sl_page_put(sl_load_page(request, i / SL_PAGE_SPLATS), i % SL_PAGE_SPLATS, &splat, 0);
        }
    }
    /* The lease is 0, since it holds nothing for a loaded tile. */
    request->port->finish(request->port, request->ticket, ok ? SL_LOADED : SL_LOAD_CORRUPT, 0);
    return self->tiles[id].source_bytes;
}

static void release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    (void)instance;
    (void)tile;
    port->close_lease(port, lease);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    (void)values;
    adapter *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
    }
    return self;
}

static void destroy(void *instance) {
    adapter *self = instance;
    if (self->file) {
        (void)fclose(self->file);
    }
    self->host->deallocate(self->host, self->tiles);
    self->host->deallocate(self->host, self);
}

static const sl_adapter vtable = {.claim = claim,
                                  .open = open_source,
                                  .load = load,
                                  .release = release,
                                  .example = "../sample.splat"};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "@NAME@",
    .summary = "Reads .splat files, a run of splats at a time.",
    .create = create,
    .destroy = destroy,
};
