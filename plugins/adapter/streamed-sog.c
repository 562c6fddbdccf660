/* One image set serves many tiles, so a few sets are kept decoded, and those from a server on disk
 * too. Which ones is settled as the requests come, and not as they are served, so that the bytes
 * charged never depend on timing. The loads of one slot are served in that same order. */
#include "formats/io_queue.h"
#include "formats/own_levels.h"
#include "formats/streamed_tiles.h"
#include "formats/survey.h"

#include <errno.h>

enum { MAX_SLOTS = 256 };

enum { DECODED_LIMIT, DISK_LIMIT };
static const sl_param params[] = {
    [DECODED_LIMIT] =
        {"decoded_limit", SL_PARAM_BYTES, "128MB", 0, 64e9,
         .help = "Memory beside the budget for image sets that are kept decoded. One always is."},
    [DISK_LIMIT] = {"disk_limit", SL_PARAM_BYTES, "2GB", 0, INFINITY,
                    .help = "Room in the temporary folder for downloaded image sets. A scene on "
                            "disk is charged as if it used that."},
    {0},
};

/* Chunks count from 1 here, so that 0 is none. */
typedef struct slot {
    uint32_t promised; /* these two are the session's thread's */
    uint64_t last_use;
    uint32_t held; /* and these belong to the load that is being served */
    sl_sog sog;
} slot;

typedef struct adapter {
    sl_io_queue queue;
    const sl_host *host;
    const sl_value *values;
    sl_fetch *fetch;
    sl_streamed_sog scene;
    sl_streamed_tiles made;
    slot *slots;
    uint32_t slot_count;
    uint64_t uses;
    bool *is_on_disk; /* by chunk, as this session has been charged */
    uint64_t disk_bytes;
} adapter;

static uint32_t claim(const char *source) {
    return sl_scene_is_named(source, "lod-meta.json") ? 50 : 0;
}

typedef struct filling {
    const adapter *self;
    const sl_load *load;
    const sl_sog *sog;
} filling;

static void fill_page(void *context, uint32_t page) {
    const filling *job = context;
    const sl_sog_run *run = &job->self->made.runs[job->load->ticket.tile];
    for (uint32_t i = 0; i < sl_splats_on_page(run->count, page); i++) {
        sl_splat splat;
        sl_sog_decode(job->sog, run->offset + page * SL_PAGE_SPLATS + i, 1, &splat);
        sl_load_put(job->load, &job->self->scene.info, page * SL_PAGE_SPLATS + i, &splat);
    }
}

static sl_outcome fill_tile(void *context, sl_fetch *fetch, const sl_load *load, uint32_t group,
                            sl_error *error) {
    adapter *self = context;
    slot *place = &self->slots[group - 1];
    const uint32_t chunk = self->made.runs[load->ticket.tile].chunk;
    if (place->held != chunk + 1) {
        place->held = 0;
        sl_sog_close(&place->sog);
        errno = 0;
        if (!sl_streamed_load(&self->scene, fetch, chunk, false, &place->sog, error)) {
            return sl_io_failure(fetch, load, error);
        }
        place->held = chunk + 1;
    }
    self->host->parallel_for(self->host, load->page_count, fill_page,
                             &(filling){self, load, &place->sog});
    return SL_LOADED;
}

static slot *slot_for(const adapter *self, uint32_t tile) {
    const uint32_t chunk = self->made.runs[tile].chunk;
    slot *chosen = self->slots;
    for (slot *other = self->slots; other < self->slots + self->slot_count; other++) {
        if (chosen->promised != chunk + 1 &&
            (other->promised == chunk + 1 || other->last_use < chosen->last_use)) {
            chosen = other;
        }
    }
    return chosen;
}

static uint64_t charge(void *instance, uint32_t tile) {
    adapter *self = instance;
    const uint32_t chunk = self->made.runs[tile].chunk;
    slot *chosen = slot_for(self, tile);
    const uint64_t bytes = chosen->promised == chunk + 1 || self->is_on_disk[chunk]
                               ? 0
                               : self->scene.chunks[chunk].source_bytes;
    if (bytes > 0 && self->disk_bytes + bytes <= (uint64_t)self->values[DISK_LIMIT].integer) {
        self->is_on_disk[chunk] = true;
        self->disk_bytes += bytes;
    }
    chosen->promised = chunk + 1;
    chosen->last_use = ++self->uses;
    return bytes;
}

static uint64_t load_tile(void *instance, const sl_load *load) {
    adapter *self = instance;
    const uint64_t bytes = charge(self, load->ticket.tile);
    sl_io_push(&self->queue, load, (uint32_t)(slot_for(self, load->ticket.tile) - self->slots) + 1);
    return bytes;
}

static void forget(void *instance) {
    adapter *self = instance;
    for (uint32_t i = 0; i < self->slot_count; i++) {
        self->slots[i].promised = 0;
        self->slots[i].last_use = 0;
    }
    memset(self->is_on_disk, 0, self->scene.file_count + 1);
    self->disk_bytes = 0;
}

static bool open_scene(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                       sl_error *error) {
    adapter *self = instance;
    if (facts_only) {
        return sl_survey_source(self->host, NULL, sl_read_file, source, info, error);
    }
    char path[PATH_MAX];
    sl_scene_file(source, path);
    if (!sl_fetch_create(self->host, source, &self->fetch, error)) {
        return false;
    }
    sl_fetch_keep(self->fetch, (uint64_t)self->values[DISK_LIMIT].integer);
    if (!sl_streamed_open(&self->scene, self->host, self->fetch, path, error) ||
        !sl_streamed_make_tiles(&self->scene, &self->made, error) ||
        !sl_fetch_confirm(self->fetch, error)) {
        return false;
    }
    *info = self->scene.info;
    double largest_bytes = 1;
    for (uint32_t i = 0; i <= self->scene.file_count; i++) {
        largest_bytes = fmax(largest_bytes, (double)self->scene.chunks[i].decoded_bytes);
    }
    const uint32_t count =
        (uint32_t)fmax(1, fmin(self->values[DECODED_LIMIT].number / largest_bytes, MAX_SLOTS));
    self->slots = sl_allocate(self->host, count * sizeof *self->slots, error);
    self->slot_count = self->slots ? count : 0;
    self->is_on_disk = sl_allocate(self->host, self->scene.file_count + 1, error);
    return self->slots && self->is_on_disk &&
           sl_io_start(&self->queue, self->host, self->fetch, 1, fill_tile, self, error);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    adapter *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
        self->values = values;
    }
    return self;
}

static void destroy(void *instance) {
    adapter *self = instance;
    const sl_host *host = self->host;
    sl_io_stop(&self->queue);
    for (uint32_t i = 0; i < self->slot_count; i++) {
        sl_sog_close(&self->slots[i].sog);
    }
    sl_streamed_close(&self->scene);
    sl_fetch_destroy(self->fetch);
    host->deallocate(host, self->is_on_disk);
    host->deallocate(host, self->slots);
    host->deallocate(host, self->made.tiles);
    host->deallocate(host, self->made.runs);
    host->deallocate(host, self);
}

static const sl_adapter vtable = {claim,         open_scene, load_tile,       sl_io_cancel,
                                  sl_io_release, forget,     .charge = charge};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "streamed-sog",
    .summary = "Streamed SOG (lod-meta.json) with its own levels of detail, loaded on demand.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
