#include "formats/recognise.h"

#include "formats/loom/loom.h"
#include "formats/unpack.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_json(sl_bytes file) {
    size_t at = sl_bytes_start_with(file, "\xef\xbb\xbf") ? 3 : 0;
    while (at < file.size && file.data[at] && strchr(" \t\r\n", file.data[at])) {
        at++;
    }
    return at < file.size && (file.data[at] == '{' || file.data[at] == '[');
}

/* By the keys that only one format has. */
static sl_format recognise_json(sl_bytes file) {
    return sl_bytes_mention(file, "\"lodLevels\"")        ? SL_FORMAT_STREAMED_SOG
           : sl_bytes_mention(file, "\"geometricError\"") ? SL_FORMAT_TILESET
           : sl_bytes_mention(file, "\"means\"")          ? SL_FORMAT_SOG
           : sl_bytes_mention(file, "\"accessors\"") || sl_bytes_mention(file, "\"meshes\"")
               ? SL_FORMAT_GLTF
               : SL_FORMAT_UNKNOWN;
}

sl_format sl_recognise(const char *name, sl_bytes file) {
    static const struct {
        const char *text;
        sl_format format;
    } signatures[] = {
        {SL_LOOM_MAGIC, SL_FORMAT_LOOM}, {"ply\n", SL_FORMAT_PLY},
        {"ply\r\n", SL_FORMAT_PLY},      {"ply ", SL_FORMAT_PLY},
        {"NGSP", SL_FORMAT_SPZ},         {"glTF", SL_FORMAT_GLTF},
        {"PK\3\4", SL_FORMAT_SOG},       {"version https://git-lfs", SL_FORMAT_LFS_POINTER}};
    for (uint32_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        if (sl_bytes_start_with(file, signatures[i].text)) {
            return signatures[i].format;
        }
    }
    /* The first float of a .splat could pass for the shorter signatures below. */
    if (sl_text_ends_with(name, ".splat")) {
        return SL_FORMAT_DOT_SPLAT;
    }
    if (sl_bytes_start_with(file, "\x1f\x8b")) {
        return SL_FORMAT_SPZ;
    }
    if (sl_is_ksplat(file) || sl_text_ends_with(name, ".ksplat")) {
        return SL_FORMAT_KSPLAT;
    }
    if (sl_text_ends_with(name, ".gltf")) {
        return SL_FORMAT_GLTF;
    }
    const sl_format format = is_json(file) ? recognise_json(file) : SL_FORMAT_UNKNOWN;
    /* The reader of a damaged one can say where it is damaged. */
    return format != SL_FORMAT_UNKNOWN               ? format
           : sl_text_ends_with(name, "meta.json")    ? SL_FORMAT_SOG
           : sl_text_ends_with(name, "tileset.json") ? SL_FORMAT_TILESET
                                                     : SL_FORMAT_UNKNOWN;
}

bool sl_refuse_file(const char *name, sl_bytes file, sl_error *error) {
    static const char *const others[][2] = {
        {".las", "point cloud"}, {".laz", "point cloud"}, {".e57", "point cloud"},
        {".pcd", "point cloud"}, {".pts", "point cloud"}, {".xyz", "point cloud"},
        {".obj", "mesh"},        {".stl", "mesh"},        {".fbx", "mesh"}};
    for (uint32_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (sl_text_ends_with(name, others[i][0])) {
            return SL_FAIL(error,
                           "is a %s, not Gaussian splats: it has no scales, rotations or opacities",
                           others[i][1]);
        }
    }
    return SL_FAIL(error, "is %sin none of the formats that can be read: " SL_FORMAT_NAMES,
                   is_json(file) ? "JSON, but " : "");
}

static bool join(const char *folder, const char *name, char path[PATH_MAX]) {
    if (strlen(folder) + 1 + strlen(name) >= PATH_MAX) {
        return false;
    }
    (void)stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return true;
}

/* Archives and gzip files are often something else, so those must also be named as scenes. */
static bool is_scene(const char *path) {
    sl_bytes file;
    sl_error ignored;
    const sl_format format =
        sl_file_map(path, &file, &ignored) ? sl_recognise(path, file) : SL_FORMAT_UNKNOWN;
    sl_file_unmap(&file);
    return format == SL_FORMAT_SOG   ? sl_text_ends_with(path, ".sog")
           : format == SL_FORMAT_SPZ ? sl_text_ends_with(path, ".spz")
                                     : format != SL_FORMAT_UNKNOWN;
}

/* Counts the scene files of a folder, and gives the two that sort first. */
static uint32_t list_scenes(const char *folder, char first[2][NAME_MAX + 1]) {
    struct dirent **entries = NULL;
    const int entry_count = scandir(folder, &entries, NULL, versionsort);
    uint32_t count = 0;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        char path[PATH_MAX];
        if (*name != '.' && join(folder, name, path) && is_scene(path) && count++ < 2) {
            (void)snprintf(first[count - 1], NAME_MAX + 1, "%s", name);
        }
        free(entries[i]);
    }
    free(entries);
    return count;
}

/* The original trainer writes point_cloud/iteration_N/point_cloud.ply, beside an input.ply that is
 * a plain point cloud. */
static bool find_last_iteration(const char *folder, char path[PATH_MAX]) {
    char parent[PATH_MAX];
    DIR *listing = join(folder, "point_cloud", parent) ? opendir(parent) : NULL;
    *path = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char other[PATH_MAX];
        if (snprintf(other, PATH_MAX, "%s/%s/point_cloud.ply", parent, entry->d_name) < PATH_MAX &&
            *entry->d_name != '.' && access(other, F_OK) == 0 && strverscmp(other, path) > 0) {
            memcpy(path, other, strlen(other) + 1);
        }
    }
    if (listing) {
        closedir(listing);
    }
    return *path;
}

static bool find_index(const char *folder, char path[PATH_MAX]) {
    static const char *const indexes[] = {"lod-meta.json", "meta.json", "tileset.json"};
    for (uint32_t i = 0; i < sizeof indexes / sizeof *indexes; i++) {
        if (join(folder, indexes[i], path) && access(path, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

bool sl_scene_is_named(const char *source, const char *ending) {
    char path[PATH_MAX];
    if (sl_source_has_scheme(source)) {
        return sl_source_is_url(source) && sl_text_ends_with(sl_source_label(source).text, ending);
    }
    return sl_text_ends_with(find_index(source, path) ? path : source, ending);
}

void sl_scene_file(const char *source, char path[PATH_MAX]) {
    char names[2][NAME_MAX + 1];
    if (sl_source_is_url(source) ||
        (!find_index(source, path) && !find_last_iteration(source, path) &&
         !(list_scenes(source, names) == 1 && join(source, names[0], path)))) {
        (void)snprintf(path, PATH_MAX, "%s", source);
    }
}

bool sl_refuse_folder(const char *folder, sl_error *error) {
    char names[2][NAME_MAX + 1];
    const uint32_t count = list_scenes(folder, names);
    return count < 2
               ? SL_FAIL(error,
                         "is a folder with no scene file; these can be read: " SL_FORMAT_NAMES)
               : SL_FAIL(error, "is a folder with %u scene files, such as %s and %s; name one",
                         count, names[0], names[1]);
}
