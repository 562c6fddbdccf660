#include "formats/loom/packed_scene.h"

#include "formats/lod/pack.h"
#include "formats/loom/cache.h"
#include "formats/loom/draft.h"
#include "formats/loom/loom.h"
#include "formats/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A scene that cannot be cached is packed in memory below this size in the pool. */
#define IN_MEMORY_BYTES 48000000

enum { CACHE, CACHE_FROM, CACHE_LIMIT };
const sl_param sl_packed_params[] = {
    [CACHE] = {"cache", SL_PARAM_TEXT, "",
               .help =
                   "The folder for packed scenes; empty is splatloom in the user's cache folder."},
    [CACHE_FROM] =
        {"cache_from", SL_PARAM_BYTES, "8MB", 0, 64e6,
         .help = "A scene that is smaller than this in the pool is packed in memory instead."},
    [CACHE_LIMIT] = {"cache_limit", SL_PARAM_BYTES, "20GB", 0, INFINITY,
                     .help =
                         "The scenes used longest ago are removed to keep the cache under this."},
    {0},
};

typedef struct packed_scene {
    sl_io_queue queue;
    const sl_host *host;
    const sl_value *values;
    sl_reader read;
    sl_loom loom;
    char *source;
    sl_fetch *fetch;
    sl_format format;
    sl_cache_entry entry;
    bool is_cached;
} packed_scene;

typedef struct packing {
    sl_pack_job job;
    packed_scene *scene;
    sl_draft draft;
    bool in_memory;
    char temporary[PATH_MAX];
} packing;

/* An entry that is stale, damaged or of another version is as good as none. */
static bool open_cached(packed_scene *scene, bool facts_only) {
    sl_error ignored;
    scene->is_cached =
        sl_loom_open(&scene->loom, scene->host, open(scene->entry.path, O_RDONLY | O_CLOEXEC),
                     facts_only, &ignored) &&
        scene->loom.header.stamp == scene->entry.stamp;
    if (scene->is_cached) {
        (void)futimens(scene->loom.descriptor, NULL);
    } else {
        sl_loom_close(&scene->loom);
    }
    return scene->is_cached;
}

static bool use_memory(packing *self, sl_error *error) {
    self->in_memory = true;
    self->job.descriptor = memfd_create("splatloom", MFD_CLOEXEC);
    return self->job.descriptor >= 0 || SL_NO_MEMORY(error);
}

/* The scene can still be drawn, at the price of packing it each time. */
static bool do_without_cache(packing *self, uint64_t pool_bytes, const sl_error *reason,
                             sl_error *error) {
    sl_error note = *reason;
    sl_error_prefix(&note, "packing %s for this process only, as it cannot be cached: ",
                    sl_source_label(self->job.source).text);
    self->job.host->log(self->job.host, note.message);
    if (pool_bytes < IN_MEMORY_BYTES) {
        return use_memory(self, error);
    }
    sl_temporary_path(self->temporary);
    self->job.beside = self->temporary;
    return sl_scratch_file(self->temporary, &self->job.descriptor, error);
}

static bool can_tell_changes(const packed_scene *scene, sl_error *reason) {
    if (scene->format == SL_FORMAT_TILESET) {
        return SL_FAIL(reason, "it is a tileset, whose files may change unseen");
    }
    return !scene->fetch || sl_fetch_stamp(scene->fetch) != 0 ||
           SL_FAIL(reason, "it is several files, or its server gives no ETag or date");
}

static bool prepare(sl_pack_job *job, uint64_t pool_bytes, sl_error *error) {
    packing *self = (packing *)job;
    packed_scene *scene = self->scene;
    if (pool_bytes < (uint64_t)scene->values[CACHE_FROM].integer) {
        return use_memory(self, error);
    }
    /* The levels above the finest add a third, and at most a half. */
    sl_error reason;
    if (!can_tell_changes(scene, &reason) ||
        !sl_cache_make_room(&scene->entry, pool_bytes + pool_bytes / 2,
                            (uint64_t)scene->values[CACHE_LIMIT].integer, &reason) ||
        !sl_draft_open(&self->draft, scene->host, scene->entry.path, &reason)) {
        return do_without_cache(self, pool_bytes, &reason, error);
    }
    /* If another process was packing it, there is nothing left to do. */
    if (open_cached(scene, false)) {
        return SL_FAIL(error, "is packed already");
    }
    job->beside = scene->entry.path;
    job->descriptor = fcntl(self->draft.descriptor, F_DUPFD_CLOEXEC, 0);
    return job->descriptor >= 0 || SL_FAIL(error, "%s", strerror(errno));
}

static bool pack(packed_scene *scene, sl_error *error) {
    packing self = {{scene->host, scene->read, scene->source, scene->entry.stamp, SL_BUCKET_SPLATS,
                     prepare, -1, .fetch = scene->fetch},
                    scene};
    bool ok = sl_pack(&self.job, error);
    if (ok && self.draft.is_open) {
        ok = scene->is_cached = sl_draft_publish(&self.draft, error);
    }
    sl_draft_discard(&self.draft);
    if (!ok) {
        sl_close(&self.job.descriptor);
        return scene->is_cached;
    }
    ok = sl_loom_open(&scene->loom, scene->host, self.job.descriptor, false, error);
    scene->loom.info.memory_bytes = self.in_memory ? scene->loom.header.index_offset : 0;
    return ok;
}

static sl_outcome read_tile(void *context, sl_fetch *fetch, const sl_load *load, uint32_t group,
                            sl_error *error) {
    (void)group;
    const packed_scene *scene = context;
    const sl_outcome outcome = sl_loom_read_tile(&scene->loom, fetch, load, error);
    if (outcome == SL_LOAD_CORRUPT && scene->is_cached) {
        (void)unlink(scene->entry.path);
        sl_error_prefix(error, "in its cached copy, which will be packed afresh next time, ");
    }
    if (outcome != SL_LOADED) {
        sl_error_prefix(error, "%s: ", sl_source_label(scene->source).text);
    }
    return outcome;
}

static bool open_loom(packed_scene *scene, bool facts_only, sl_error *error) {
    if (!scene->read) {
        return sl_loom_open_source(&scene->loom, scene->host, scene->fetch, scene->source,
                                   facts_only, error);
    }
    sl_cache_find(scene->values[CACHE].text, scene->fetch, scene->source, &scene->entry);
    if (!open_cached(scene, facts_only)) {
        if (facts_only) {
            return sl_survey_source(scene->host, scene->fetch, scene->read, scene->source,
                                    &scene->loom.info, error);
        }
        if (!pack(scene, error)) {
            return false;
        }
    }
    scene->loom.info.format = scene->loom.header.source_format;
    /* The tiles come from the packed copy. */
    sl_fetch_destroy(scene->fetch);
    scene->fetch = NULL;
    return true;
}

/* Does its work once, for whichever slot is called first. */
static bool sniff(packed_scene *scene, const char *source, sl_error *error) {
    if (scene->source) {
        return true;
    }
    char path[PATH_MAX];
    sl_scene_file(source, path);
    scene->source = strdup(scene->read ? source : path);
    return (scene->source || SL_NO_MEMORY(error)) &&
           sl_fetch_create(scene->host, source, &scene->fetch, error) &&
           (scene->read != sl_read_file || sl_detect(scene->fetch, source, &scene->format, error));
}

bool sl_packed_refer(void *instance, const char *source, const char **adapter, sl_error *error) {
    packed_scene *scene = instance;
    const bool ok = sniff(scene, source, error);
    *adapter = scene->format == SL_FORMAT_LOOM           ? "loom"
               : scene->format == SL_FORMAT_STREAMED_SOG ? "streamed-sog"
               : scene->format == SL_FORMAT_TILESET      ? "3d-tiles"
                                                         : NULL;
    return ok;
}

bool sl_packed_open(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                    sl_error *error) {
    packed_scene *scene = instance;
    const bool ok = sniff(scene, source, error) && open_loom(scene, facts_only, error) &&
                    (facts_only || sl_io_start(&scene->queue, scene->host, scene->fetch,
                                               scene->host->thread_count, read_tile, scene, error));
    *info = scene->loom.info;
    return ok;
}

uint64_t sl_packed_load(void *instance, const sl_load *load) {
    packed_scene *scene = instance;
    sl_io_push(&scene->queue, load, 0);
    return (uint64_t)load->page_count * load->page_bytes;
}

void *sl_packed_create(const sl_host *host, const sl_value *values, sl_reader read,
                       sl_error *error) {
    packed_scene *scene = sl_allocate(host, sizeof *scene, error);
    if (scene) {
        scene->host = host;
        scene->values = values;
        scene->read = read;
    }
    return scene;
}

void sl_packed_destroy(void *instance) {
    packed_scene *scene = instance;
    sl_io_stop(&scene->queue);
    sl_loom_close(&scene->loom);
    sl_fetch_destroy(scene->fetch);
    free(scene->source);
    scene->host->deallocate(scene->host, scene);
}
