#include "formats/io_queue.h"
#include "formats/own_levels.h"
#include "formats/survey.h"
#include "formats/tileset/tiles.h"

#include <errno.h>

typedef struct adapter {
    sl_io_queue queue;
    const sl_host *host;
    sl_fetch *fetch;
    char path[PATH_MAX];
    sl_tileset tileset;
    sl_tileset_tiles made;
} adapter;

static uint32_t claim(const char *source) {
    return sl_scene_is_named(source, "tileset.json") ? 50 : 0;
}

typedef struct filling {
    sl_sink sink;
    const sl_scene_info *scene;
    const sl_load *load;
} filling;

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    const filling *job = (filling *)sink;
    for (uint32_t i = 0; i < count; i++) {
        sl_load_put(job->load, job->scene, (uint32_t)first + i, &splats[i]);
    }
}

static sl_outcome fill_tile(void *context, sl_fetch *fetch, const sl_load *load, uint32_t group,
                            sl_error *error) {
    (void)group;
    const adapter *self = context;
    const uint32_t node = self->made.nodes[load->ticket.tile];
    if (node == SL_GATE) {
        sl_load_put(load, &self->tileset.info, 0, NULL);
        return SL_LOADED;
    }
    filling job = {{self->host, .put = put, .fetch = fetch}, &self->tileset.info, load};
    errno = 0;
    return sl_tileset_read_node(&self->tileset, node, &job.sink, error)
               ? SL_LOADED
               : sl_io_failure(fetch, load, error);
}

static uint64_t load_tile(void *instance, const sl_load *load) {
    adapter *self = instance;
    sl_io_push(&self->queue, load, 0);
    return self->made.tiles[load->ticket.tile].source_bytes;
}

static bool open_scene(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                       sl_error *error) {
    adapter *self = instance;
    if (facts_only) {
        return sl_survey_source(self->host, NULL, sl_read_file, source, info, error);
    }
    sl_scene_file(source, self->path);
    sl_bytes text = {0};
    const bool ok =
        sl_fetch_create(self->host, source, &self->fetch, error) &&
        sl_fetch_map(self->fetch, self->path, &text, error) &&
        sl_tileset_open(&self->tileset, self->host, self->fetch, self->path, text, error) &&
        sl_fetch_confirm(self->fetch, error) &&
        sl_tileset_make_tiles(&self->tileset, &self->made, error);
    sl_file_unmap(&text);
    *info = self->tileset.info;
    info->memory_bytes = self->tileset.node_count * sizeof(sl_tileset_node) +
                         self->tileset.content_count * sizeof(sl_content);
    return ok && sl_io_start(&self->queue, self->host, self->fetch, self->host->thread_count,
                             fill_tile, self, error);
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
    const sl_host *host = self->host;
    sl_io_stop(&self->queue);
    sl_tileset_close(&self->tileset);
    sl_fetch_destroy(self->fetch);
    host->deallocate(host, self->made.tiles);
    host->deallocate(host, self->made.nodes);
    host->deallocate(host, self);
}

static const sl_adapter vtable = {claim, open_scene, load_tile, sl_io_cancel, sl_io_release};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "3d-tiles",
    .summary = "3D Tiles tilesets of splats with their own levels of detail, loaded on demand.",
    .create = create,
    .destroy = destroy,
};
