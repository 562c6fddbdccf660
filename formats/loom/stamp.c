#include "formats/loom/stamp.h"

#include "base/compare.h"
#include "base/units.h"
#include "formats/gltf/document.h"
#include "formats/loom/loom.h"
#include "formats/recognise.h"
#include "formats/unpack.h"

#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { HASH_STEP_BYTES = 32 << 20 };

typedef struct stamper {
    uint64_t stamp;
    void *seen; /* a search tree of the files' identities, since they may name one another */
    uint32_t depth;
    sl_hash_progress progress; /* set to go by content */
    uint64_t hashed_bytes;
} stamper;

static void stamp_file(stamper *self, const char *path);

/* Any string may name a file, as it stands or as a URI. */
static void stamp_named(stamper *self, const cJSON *item, const char *beside) {
    for (uint32_t as_uri = 0; as_uri < 2 && cJSON_IsString(item); as_uri++) {
        char *path = (as_uri ? sl_fetch_link : sl_fetch_beside)(NULL, beside, item->valuestring,
                                                                &(sl_error){0});
        if (path) {
            stamp_file(self, path);
        }
        free(path);
    }
    for (const cJSON *child = item->child; child; child = child->next) {
        stamp_named(self, child, beside);
    }
}

/* NULL for a file that names no others. */
static cJSON *json_of(const char *path) {
    sl_bytes file;
    sl_error ignored;
    const sl_format format =
        sl_file_map(path, &file, &ignored) ? sl_recognise(path, file) : SL_FORMAT_UNKNOWN;
    sl_bytes text = file;
    const bool has_json = format == SL_FORMAT_GLTF
                              ? sl_gltf_split(file, &text, &(sl_bytes){0}, &ignored) &&
                                    sl_bytes_mention(text, "\"uri\"")
                              : format == SL_FORMAT_SOG || format == SL_FORMAT_STREAMED_SOG ||
                                    format == SL_FORMAT_TILESET;
    cJSON *json = has_json && !sl_bytes_start_with(file, "PK")
                      ? sl_json_parse((const char *)text.data, text.size, &ignored)
                      : NULL;
    sl_file_unmap(&file);
    return json;
}

static bool is_new(stamper *self, const struct stat *status) {
    uint64_t *identity = malloc(sizeof *identity);
    if (!identity) {
        return true;
    }
    *identity = XXH3_64bits_withSeed(&status->st_ino, sizeof status->st_ino, status->st_dev);
    uint64_t *const *found = tsearch(identity, &self->seen, sl_compare_u64);
    const bool is_first = !found || *found == identity;
    if (!found || !is_first) {
        free(identity);
    }
    return is_first;
}

/* A .loom's header has the checksum of its index, and that has those of the tiles. */
static void hash_content(stamper *self, const char *path) {
    sl_bytes file;
    if (!sl_file_map(path, &file, &(sl_error){0})) {
        return;
    }
    const size_t size =
        sl_bytes_start_with(file, SL_LOOM_MAGIC) ? MIN(file.size, SL_LOOM_TILES_OFFSET) : file.size;
    for (size_t done = 0; done < size; done += HASH_STEP_BYTES) {
        const sl_bytes step = {file.data + done, MIN(size - done, HASH_STEP_BYTES)};
        self->stamp = XXH3_64bits_withSeed(step.data, step.size, self->stamp);
        self->hashed_bytes += step.size;
        sl_file_shed(step);
        char work[64];
        (void)snprintf(work, sizeof work, "hashing the scene (%s)",
                       sl_bytes_label((double)self->hashed_bytes).text);
        self->progress(work, (double)(done + step.size) / (double)size);
    }
    sl_file_unmap(&file);
}

/* The change time catches a file that was replaced by one of the same size and date. */
static void stamp_file(stamper *self, const char *path) {
    struct stat status;
    if (self->depth == SL_MAX_TREE_DEPTH || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !is_new(self, &status)) {
        return;
    }
    const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    if (self->progress) {
        hash_content(self, path);
    } else {
        self->stamp = XXH3_64bits_withSeed(facts, sizeof facts, self->stamp);
    }
    cJSON *json = json_of(path);
    if (json) {
        self->depth++;
        stamp_named(self, json, path);
        self->depth--;
    }
    cJSON_Delete(json);
}

static uint64_t stamp_all(stamper self, const char *path) {
    stamp_file(&self, path);
    tdestroy(self.seen, free);
    return self.stamp;
}

uint64_t sl_stamp_files(const char *path, uint64_t seed) {
    return stamp_all((stamper){seed}, path);
}

uint64_t sl_hash_scene(const char *path, sl_hash_progress progress) {
    return stamp_all((stamper){.progress = progress}, path);
}
