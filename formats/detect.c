/* Which reader a file needs: by its signature where the format has one, and else by its name. */
#include "formats/gltf/gltf.h"
#include "formats/loom/loom.h"
#include "formats/unpack.h"

#include <sys/stat.h>
#include <unistd.h>

void sl_scene_file(const char *source, char path[PATH_MAX]) {
    static const char *const names[] = {"lod-meta.json", "meta.json"};
    for (uint32_t i = 0; i < 2; i++) {
        if (snprintf(path, PATH_MAX, "%s/%s", source, names[i]) < PATH_MAX &&
            access(path, F_OK) == 0) {
            return;
        }
    }
    (void)snprintf(path, PATH_MAX, "%s", source);
}

static sl_format format_of(const char *path, sl_bytes file) {
    if (sl_bytes_start_with(file, SL_LOOM_MAGIC)) {
        return SL_FORMAT_LOOM;
    }
    if (sl_bytes_start_with(file, "ply\n") || sl_bytes_start_with(file, "ply\r\n")) {
        return SL_FORMAT_PLY;
    }
    if (sl_bytes_start_with(file, "version https://git-lfs")) {
        return SL_FORMAT_LFS_POINTER;
    }
    if (sl_text_ends_with(path, ".splat")) {
        return SL_FORMAT_DOT_SPLAT;
    }
    if (sl_bytes_start_with(file, "NGSP") || sl_bytes_start_with(file, "\x1f\x8b")) {
        return SL_FORMAT_SPZ;
    }
    if (sl_bytes_start_with(file, "glTF") || sl_text_ends_with(path, ".gltf")) {
        return SL_FORMAT_GLTF;
    }
    if (sl_text_ends_with(path, ".json") && memmem(file.data, file.size, "\"lodLevels\"", 11)) {
        return SL_FORMAT_STREAMED_SOG;
    }
    return sl_bytes_start_with(file, "PK\3\4") || sl_text_ends_with(path, ".json")
               ? SL_FORMAT_SOG
               : SL_FORMAT_UNKNOWN;
}

sl_format sl_detect(const char *source) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    sl_bytes file;
    sl_error ignored;
    const sl_format format =
        sl_file_map(path, &file, &ignored) ? format_of(path, file) : SL_FORMAT_UNKNOWN;
    sl_file_unmap(&file);
    return format;
}

static bool read_mapped(const char *path, sl_bytes file, sl_sink *sink, sl_error *error) {
    switch (format_of(path, file)) {
    case SL_FORMAT_LOOM:
        return sl_read_loom(path, sink, error);
    case SL_FORMAT_PLY:
        return sl_read_ply(file, sink, error);
    case SL_FORMAT_DOT_SPLAT:
        return sl_read_dot_splat(file, sink, error);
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
        return SL_FAIL(error,
                       "is in none of the formats that can be read: binary PLY, .splat, SOG 2 "
                       "(.sog or meta.json), streamed SOG (lod-meta.json) and .loom");
    }
}

bool sl_read_file(const char *source, sl_sink *sink, sl_error *error) {
    char path[PATH_MAX];
    sl_scene_file(source, path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return SL_FAIL(error, "is a folder with no lod-meta.json or meta.json; name a scene file");
    }
    sl_bytes file;
    const bool ok = sl_file_map(path, &file, error) && read_mapped(path, file, sink, error);
    sl_file_unmap(&file);
    /* Bad JSON inside a scene is a bad file, not bad settings. */
    error->status = ok ? SL_OK : SL_FAILED;
    return ok || (strcmp(path, source) != 0 && SL_FAIL_IN(error, "%s: ", sl_path_name(path)));
}
