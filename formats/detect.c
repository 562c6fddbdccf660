/* Hands a source to the reader of its format. */
#include "formats/gltf/gltf.h"
#include "formats/recognise.h"

#include <sys/stat.h>

sl_format sl_detect(const char *source) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    sl_bytes file;
    sl_error ignored;
    const sl_format format =
        sl_file_map(path, &file, &ignored) ? sl_recognise(path, file) : SL_FORMAT_UNKNOWN;
    sl_file_unmap(&file);
    return format;
}

static bool read_mapped(const char *path, sl_bytes file, sl_sink *sink, sl_error *error) {
    switch (sl_recognise(path, file)) {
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
        return sl_read_gltf(file, &(sl_bundle){sink->host, path}, NULL, sink, error);
    case SL_FORMAT_SOG:
        return sl_read_sog(path, sink, error);
    case SL_FORMAT_STREAMED_SOG:
        return sl_read_streamed_sog(path, sink, error);
    case SL_FORMAT_LFS_POINTER:
        return SL_FAIL(error, "is a Git LFS pointer, not the file itself; run `git lfs pull`");
    default:
        return sl_refuse_file(path, file, error);
    }
}

bool sl_read_file(const char *source, sl_sink *sink, sl_error *error) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return sl_refuse_folder(path, error);
    }
    sl_bytes file;
    const bool ok = sl_file_map(path, &file, error) && read_mapped(path, file, sink, error);
    sl_file_unmap(&file);
    /* Bad JSON inside a scene is a bad file, not bad settings. */
    error->status = ok ? SL_OK : SL_FAILED;
    return ok || (strcmp(path, source) != 0 && SL_FAIL_IN(error, "%s: ", sl_path_name(path)));
}
