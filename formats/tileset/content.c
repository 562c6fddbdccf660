#include "formats/tileset/content.h"

#include "formats/gltf/primitive.h"
#include "formats/recognise.h"
#include "formats/transform.h"

#include <sys/mman.h>

enum {
    HEAD_BYTES = 8 << 10,     /* holds most GLBs' JSON */
    SPZ_HEAD_BYTES = 1 << 10, /* holds the packed form of an SPZ's header */
    GLB_JSON_OFFSET = 20
};

static bool check_kind(const char *path, sl_bytes file, sl_error *error) {
    static const char *const older[][2] = {{"b3dm", "a mesh"},
                                           {"i3dm", "instances of a mesh"},
                                           {"pnts", "a point cloud"},
                                           {"cmpt", "a composite of meshes or points"}};
    for (uint32_t i = 0; i < sizeof older / sizeof *older; i++) {
        if (sl_bytes_start_with(file, older[i][0])) {
            return SL_FAIL(error,
                           "is %s (%s), not Gaussian splats: those are glTF with " SL_GLTF_SPLATS,
                           older[i][1], older[i][0]);
        }
    }
    const sl_format format = sl_recognise(sl_source_label(path).text, file);
    return format == SL_FORMAT_GLTF || format == SL_FORMAT_TILESET ||
           SL_FAIL(error, "%s",
                   sl_bytes_start_with(file, "\x1f\x8b")
                       ? "is compressed with gzip; unpack it first"
                       : "is neither a glTF nor a tileset");
}

bool sl_content_map(sl_content *content, sl_fetch *fetch, sl_error *error) {
    return sl_fetch_map(fetch, content->path, &content->file, error) &&
           check_kind(content->path, content->file, error);
}

/* ---- A remote GLB's outline: a copy with zeros in place of all that only decoding reads ---- */

typedef struct outline {
    sl_fetch *fetch;
    const char *url;
    uint8_t *data;
    uint64_t size, head_size; /* the head is the part that is whole */
} outline;

static bool fill(const outline *self, uint64_t start, uint64_t end, sl_error *error) {
    start = MAX(start, self->head_size);
    end = MIN(end, self->size);
    return start >= end ||
           sl_fetch_range(self->fetch, self->url, self->data + start, end - start, start, error);
}

static bool fill_spz_heads(const outline *self, const sl_gltf *gltf, sl_error *error) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < gltf->counts[SL_GLTF_MESHES]; i++) {
        const cJSON *list = sl_json_get(gltf->items[SL_GLTF_MESHES][i].json, "primitives");
        for (const cJSON *item = list ? list->child : NULL; ok && item; item = item->next) {
            const cJSON *spz =
                sl_json_get(sl_json_get(sl_gltf_splat_extension(item), "extensions"), SL_GLTF_SPZ);
            sl_bytes view = {0};
            ok = !spz || sl_gltf_view(gltf, sl_json_get(spz, "bufferView"), &view, error);
            /* A view of another file is not in this one. */
            const uint64_t start = (uintptr_t)view.data - (uintptr_t)self->data;
            ok = ok && (start >= self->size || fill(self, start, start + SPZ_HEAD_BYTES, error));
        }
    }
    return ok;
}

static bool map_outline(const sl_bundle *beside, sl_bytes head, uint64_t size, sl_bytes *file,
                        sl_error *error) {
    uint8_t *data = mmap(NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) {
        return SL_NO_MEMORY(error);
    }
    *file = (sl_bytes){memcpy(data, head.data, head.size), size};
    outline self = {beside->fetch, beside->path, data, size, head.size};
    const uint64_t json_size = size >= GLB_JSON_OFFSET ? sl_u32_at(data + 12) : 0;
    /* The binary chunk's own header follows the JSON, and usually the SPZ that. */
    const uint64_t end = GLB_JSON_OFFSET + json_size + 8 + SPZ_HEAD_BYTES;
    if (!fill(&self, 0, end, error)) {
        return false;
    }
    self.head_size = MAX(end, head.size);
    sl_gltf gltf;
    const bool ok =
        sl_gltf_open(&gltf, *file, beside, error) && fill_spz_heads(&self, &gltf, error);
    sl_gltf_close(&gltf);
    return ok;
}

/* Enough of a content to survey it. Unmap it after a failure too. */
static bool map_for_survey(sl_content *content, const sl_bundle *beside, sl_error *error) {
    uint8_t data[HEAD_BYTES];
    uint64_t size;
    if (!beside->fetch) {
        return sl_content_map(content, beside->fetch, error);
    }
    if (!sl_fetch_head(beside->fetch, beside->path, data, sizeof data, &size, error)) {
        return false;
    }
    const sl_bytes head = {data, MIN(size, sizeof data)};
    return sl_bytes_start_with(head, "glTF")
               ? map_outline(beside, head, size, &content->file, error)
               : sl_content_map(content, beside->fetch, error);
}

/* ---- Reading ---- */

/* Without a `whole` it ends the reading at the header. */
typedef struct part {
    sl_sink sink;
    sl_sink *whole;
    uint64_t place, count;
    sl_scene_info header; /* has a format once it is set */
} part;

static bool begin(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    part *self = (part *)sink;
    self->header = *header;
    return self->whole && (header->splats == self->count ||
                           SL_FAIL(error, "has changed since the scene was opened"));
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    const part *self = (part *)sink;
    self->whole->put(self->whole, self->place + first, splats, count);
}

static bool flush(sl_sink *sink, uint64_t end, sl_error *error) {
    const part *self = (part *)sink;
    return !self->whole->flush || self->whole->flush(self->whole, self->place + end, error);
}

bool sl_content_survey(sl_content *content, const sl_host *host, sl_fetch *fetch, sl_error *error) {
    const sl_bundle beside = {host, fetch, content->path};
    part self = {{host, begin, .is_part = true}};
    if (map_for_survey(content, &beside, error)) {
        content->is_tileset =
            sl_recognise(sl_source_label(content->path).text, content->file) == SL_FORMAT_TILESET;
        if (content->is_tileset) {
            return true;
        }
        (void)sl_read_gltf(content->file, &beside, &(sl_placement){SL_IDENTITY}, &self.sink, error);
    }
    content->count = (uint32_t)self.header.splats;
    content->sh_degree = self.header.sh_degree;
    content->antialiased = self.header.antialiased;
    content->source_bytes = content->file.size;
    sl_file_unmap(&content->file);
    return self.header.format != NULL;
}

bool sl_content_read(const sl_content *content, const sl_placement *placement, sl_sink *sink,
                     uint64_t place, sl_error *error) {
    const sl_bundle beside = {sink->host, sink->fetch, content->path};
    part self = {{sink->host, begin, put, flush, .is_part = true, content->file},
                 sink,
                 place,
                 content->count};
    return sl_read_gltf(content->file, &beside, placement, &self.sink, error);
}
