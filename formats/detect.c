/* Which reader a file needs: by its signature where the format has one, and else by its name. */
#include "formats/reader.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define KNOWN_FORMATS                                                                              \
    "binary PLY, .splat, SOG 2 (.sog or meta.json) and streamed SOG (lod-meta.json)"

static bool starts_with(sl_bytes file, const char *signature) {
    return file.size >= strlen(signature) && memcmp(file.data, signature, strlen(signature)) == 0;
}

static bool read_folder(const char *folder, sl_sink *sink, sl_error *error) {
    static const char *const names[] = {"lod-meta.json", "meta.json"};
    for (uint32_t i = 0; i < 2; i++) {
        char path[PATH_MAX + 16];
        (void)snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        if (access(path, F_OK) == 0) {
            return sl_read_file(path, sink, error) || SL_FAIL_IN(error, "%s: ", names[i]);
        }
    }
    return SL_FAIL(error, "is a folder with no lod-meta.json or meta.json; name a scene file");
}

static bool read_mapped(const char *path, sl_bytes file, sl_sink *sink, sl_error *error) {
    if (starts_with(file, "ply\n") || starts_with(file, "ply\r\n")) {
        return sl_read_ply(file, sink, error);
    }
    if (starts_with(file, "version https://git-lfs")) {
        return SL_FAIL(error, "is a Git LFS pointer, not the file itself; run `git lfs pull`");
    }
    if (sl_text_ends_with(path, ".splat")) {
        return sl_read_dot_splat(file, sink, error);
    }
    if (sl_text_ends_with(path, ".json") && memmem(file.data, file.size, "\"lodLevels\"", 11)) {
        return sl_read_streamed_sog(path, sink, error);
    }
    if (starts_with(file, "PK\3\4") || sl_text_ends_with(path, ".json")) {
        return sl_read_sog(path, sink, error);
    }
    return SL_FAIL(error, "is in none of the formats that can be read: " KNOWN_FORMATS);
}

bool sl_read_file(const char *path, sl_sink *sink, sl_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return read_folder(path, sink, error);
    }
    sl_bytes file;
    const bool ok = sl_file_map(path, &file, error) && read_mapped(path, file, sink, error);
    sl_file_unmap(&file);
    /* Bad JSON inside a scene is a bad file, not bad settings. */
    error->status = ok ? SL_OK : SL_FAILED;
    return ok;
}
