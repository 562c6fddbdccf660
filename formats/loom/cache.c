#include "formats/loom/cache.h"

#include "base/compare.h"
#include "base/file.h"
#include "base/hash.h"
#include "formats/loom/draft.h"
#include "formats/loom/stamp.h"
#include "formats/reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Raise it when readers, the museum or merging give other tiles than before. */
#define PACKER_REVISION 2

enum { NAME_DIGITS = 16 };

void sl_cache_find(const char *folder, sl_fetch *fetch, const char *source, sl_cache_entry *entry) {
    const char *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const bool has_xdg = xdg && *xdg == '/';
    const char *base = *folder ? folder : has_xdg ? xdg : home;
    char file[PATH_MAX];
    char real[PATH_MAX];
    sl_scene_file(source, file);
    const sl_source_name label = sl_source_label(source);
    const char *key = !fetch && realpath(file, real) ? real : label.text;
    const uint64_t name = XXH3_64bits(key, strlen(key));
    const uint64_t seed = sl_hash(name, PACKER_REVISION);
    entry->stamp = fetch ? sl_hash(seed, sl_fetch_stamp(fetch)) : sl_stamp_files(file, seed);
    const int length =
        snprintf(entry->path, sizeof entry->path, "%s%s/%016" PRIx64 ".loom", base ? base : "",
                 *folder   ? ""
                 : has_xdg ? "/splatloom"
                           : "/.cache/splatloom",
                 name);
    if (!base || !*base || length >= (int)sizeof entry->path) {
        *entry->path = '\0';
    }
}

static int is_ours(const struct dirent *file) {
    const char *ending = file->d_name + strspn(file->d_name, "0123456789abcdef");
    return ending == file->d_name + NAME_DIGITS &&
           (strcmp(ending, ".loom") == 0 || strcmp(ending, ".loom" SL_DRAFT_ENDING) == 0);
}

static void remove_if_abandoned(int folder, const char *name) {
    int descriptor = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    struct stat held;
    struct stat named;
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
        fstat(descriptor, &held) == 0 && fstatat(folder, name, &named, 0) == 0 &&
        held.st_ino == named.st_ino) {
        (void)unlinkat(folder, name, 0);
    }
    sl_close(&descriptor);
}

typedef struct kept {
    double used_s; /* first, for sl_compare_doubles */
    uint64_t bytes;
    const char *name;
} kept;

/* A process that has a file open keeps it. */
static void remove_oldest(int folder, struct dirent **files, uint32_t file_count,
                          uint64_t room_bytes) {
    kept *list = calloc(file_count, sizeof *list);
    uint32_t count = 0;
    uint64_t total = 0;
    for (uint32_t i = 0; list && i < file_count; i++) {
        struct stat status;
        if (fstatat(folder, files[i]->d_name, &status, 0) == 0) {
            list[count] =
                (kept){(double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9,
                       (uint64_t)status.st_size, files[i]->d_name};
            total += list[count].bytes;
            count += !sl_text_ends_with(files[i]->d_name, SL_DRAFT_ENDING);
        }
    }
    if (count > 0) {
        qsort(list, count, sizeof *list, sl_compare_doubles);
    }
    for (uint32_t i = 0; i < count && total > room_bytes; i++) {
        (void)unlinkat(folder, list[i].name, 0);
        total -= list[i].bytes;
    }
    free(list);
}

bool sl_cache_make_room(const sl_cache_entry *entry, uint64_t bytes, uint64_t limit_bytes,
                        sl_error *error) {
    if (!*entry->path) {
        return SL_FAIL(error, "neither XDG_CACHE_HOME nor HOME is set");
    }
    if (bytes > limit_bytes) {
        return SL_FAIL(error, "it is larger than adapter.cache_limit");
    }
    char path[PATH_MAX];
    sl_path_folder(entry->path, path);
    /* Scenes may be private. */
    if (!sl_folder_reach(path, 0700, error)) {
        return false;
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent **files = NULL;
    const int count = scandir(path, &files, is_ours, NULL);
    for (int i = 0; i < count; i++) {
        if (sl_text_ends_with(files[i]->d_name, SL_DRAFT_ENDING)) {
            remove_if_abandoned(folder, files[i]->d_name);
        }
    }
    if (count > 0) {
        remove_oldest(folder, files, (uint32_t)count, limit_bytes - bytes);
    }
    for (int i = 0; i < count; i++) {
        free(files[i]);
    }
    free(files);
    sl_close(&folder);
    return true;
}
