/* Hands a source to the reader of its format. */
#include "formats/gltf/gltf.h"
#include "formats/recognise.h"

#include <sys/stat.h>

enum { SNIFFED_BYTES = 16 << 10 };

bool sl_detect(sl_fetch *fetch, const char *source, sl_format *format, sl_error *error) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    uint8_t head[SNIFFED_BYTES];
    uint64_t size;
    const bool ok = sl_fetch_head(fetch, path, head, sizeof head, &size, error);
    *format =
        ok ? sl_recognise(sl_source_label(path).text, (sl_bytes){head, MIN(size, sizeof head)})
           : SL_FORMAT_UNKNOWN;
    return ok || !fetch;
}

static bool read_mapped(const char *path, sl_bytes file, sl_sink *sink, sl_error *error) {
    switch (sl_recognise(sl_source_label(path).text, file)) {
    case SL_FORMAT_LOOM:
        return sl_read_loom(path, sink, error);
    case SL_FORMAT_PLY:
        return sl_read_ply(file, sink, error);
    case SL_FORMAT_DOT_SPLAT:
        return sl_read_dot_splat(file, sink, error);
    case SL_FORMAT_KSPLAT:
        return sl_read_ksplat(file, sink, error);
    case SL_FORMAT_SPZ:
        return sl_read_spz(file, sink, error);
    case SL_FORMAT_GLTF:
        return sl_read_gltf(file, &(sl_bundle){sink->host, sink->fetch, path}, NULL, sink, error);
    case SL_FORMAT_SOG:
        return sl_read_sog(path, sink, error);
    case SL_FORMAT_STREAMED_SOG:
        return sl_read_streamed_sog(path, sink, error);
    case SL_FORMAT_TILESET:
        return sl_read_tileset(path, file, sink, error);
    case SL_FORMAT_LFS_POINTER:
        return SL_FAIL(error, "is a Git LFS pointer, not the file itself; run `git lfs pull`");
    default:
        return sl_refuse_file(sl_source_label(path).text, file, error);
    }
}

bool sl_read_file(const char *source, sl_sink *sink, sl_error *error) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return sl_refuse_folder(path, error);
    }
    sl_fetch *const given = sink->fetch;
    if (!given && !sl_fetch_create(sink->host, source, &sink->fetch, error)) {
        return false;
    }
    sl_bytes file;
    bool ok = sl_fetch_map(sink->fetch, path, &file, error);
    sink->mapped = file;
    ok = ok && read_mapped(path, file, sink, error) && sl_fetch_confirm(sink->fetch, error);
    sink->mapped = (sl_bytes){0};
    sl_file_unmap(&file);
    sl_fetch_destroy(given ? NULL : sink->fetch);
    sink->fetch = given;
    return ok || (strcmp(path, source) != 0 && SL_FAIL_IN(error, "%s: ", sl_path_name(path)));
}
