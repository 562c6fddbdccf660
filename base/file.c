#include "base/file.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool sl_descriptor_map(int descriptor, sl_bytes *bytes, sl_error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return SL_FAIL(error, "%s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return SL_FAIL(error, "is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    if (status.st_size == 0) {
        return SL_FAIL(error, "the file is empty");
    }
    const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) {
        return SL_FAIL(error, "%s", strerror(errno));
    }
    *bytes = (sl_bytes){data, (size_t)status.st_size};
    return true;
}

bool sl_file_map(const char *path, sl_bytes *bytes, sl_error *error) {
    *bytes = (sl_bytes){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return SL_FAIL(error, "%s", strerror(errno));
    }
    const bool mapped = sl_descriptor_map(descriptor, bytes, error);
    close(descriptor);
    return mapped;
}

void sl_file_unmap(sl_bytes *bytes) {
    if (bytes->data) {
        munmap((void *)bytes->data, bytes->size);
    }
    *bytes = (sl_bytes){0};
}

void sl_file_shed(sl_bytes mapped) {
    (void)madvise((void *)mapped.data, mapped.size, MADV_DONTNEED);
}

char *sl_file_read(const char *path, size_t limit_bytes, size_t *size, sl_error *error) {
    FILE *file = fopen(path, "rbe");
    /* A pipe has no size, but only the pages that it fills are ever committed. */
    struct stat status;
    const bool is_smaller = file && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
                            status.st_size > 0 && (size_t)status.st_size <= limit_bytes;
    const size_t room = is_smaller ? (size_t)status.st_size : limit_bytes + 1;
    char *text = file ? malloc(room) : NULL;
    *size = text ? fread(text, 1, room, file) : 0;
    bool ok = (text && !ferror(file)) || SL_FAIL(error, "%s", strerror(errno));
    ok = ok && (*size <= limit_bytes ||
                SL_FAIL(error, "is larger than the limit of %zu MiB", limit_bytes >> 20));
    if (file) {
        (void)fclose(file);
    }
    if (!ok) {
        free(text);
        return NULL;
    }
    return text;
}

static bool transfer(int descriptor, uint8_t *data, size_t size, uint64_t offset, bool writing) {
    for (size_t done = 0; done < size;) {
        const off_t at = (off_t)(offset + done);
        const ssize_t step = writing ? pwrite(descriptor, data + done, size - done, at)
                                     : pread(descriptor, data + done, size - done, at);
        errno = step == 0 ? ENODATA : errno;
        if (step <= 0 && errno != EINTR) {
            return false;
        }
        done += step > 0 ? (size_t)step : 0;
    }
    return true;
}

bool sl_read_at(int descriptor, void *data, size_t size, uint64_t offset) {
    return transfer(descriptor, data, size, offset, false);
}

bool sl_write_at(int descriptor, const void *data, size_t size, uint64_t offset) {
    return transfer(descriptor, (void *)data, size, offset, true);
}

bool sl_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

uint64_t sl_file_stamp(const char *path) {
    struct stat status;
    return stat(path, &status) != 0
               ? 0
               : sl_hash(sl_hash(sl_hash(status.st_ino, (uint64_t)status.st_size),
                                 (uint64_t)status.st_ctim.tv_sec),
                         (uint64_t)status.st_ctim.tv_nsec);
}

void sl_close(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

bool sl_scratch_file(const char *beside, int *descriptor, sl_error *error) {
    char *path = sl_path_beside(beside, ".splatloom-XXXXXX");
    *descriptor = path ? mkostemp(path, O_CLOEXEC) : -1;
    const bool ok =
        (*descriptor >= 0 && unlink(path) == 0) ||
        SL_FAIL(error, "cannot make a scratch file beside %s: %s", beside, strerror(errno));
    free(path);
    return ok;
}

void sl_temporary_path(char path[PATH_MAX]) {
    const char *folder = getenv("TMPDIR");
    (void)snprintf(path, PATH_MAX, "%s/scene", folder && *folder ? folder : "/var/tmp");
}

bool sl_scratch_folder(char folder[PATH_MAX], sl_error *error) {
    char beside[PATH_MAX];
    char parent[PATH_MAX];
    sl_temporary_path(beside);
    sl_path_folder(beside, parent);
    (void)snprintf(folder, PATH_MAX, "%.4000s/splatloom-XXXXXX", parent);
    return mkdtemp(folder) || SL_FAIL(error, "cannot make a folder in %s: %m", parent);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

bool sl_folder_remove(const char *folder) {
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

bool sl_folder_reach(const char *folder, uint32_t mode, sl_error *error) {
    struct stat status;
    if (stat(folder, &status) == 0) {
        errno = ENOTDIR;
        return (S_ISDIR(status.st_mode) && access(folder, W_OK | X_OK) == 0) ||
               SL_FAIL(error, "cannot write in %s: %s", folder, strerror(errno));
    }
    const int cause = errno;
    char parent[PATH_MAX];
    sl_path_folder(folder, parent);
    if (cause != ENOENT || strcmp(parent, folder) == 0) {
        return SL_FAIL(error, "cannot write in %s: %s", folder, strerror(cause));
    }
    return sl_folder_reach(parent, mode, error) &&
           (!mode || mkdir(folder, mode) == 0 || errno == EEXIST ||
            SL_FAIL(error, "cannot make %s: %s", folder, strerror(errno)));
}

/* stat refuses a loop, and a link that the kernel protects this user from. */
bool sl_path_follow(const char *path, char file[PATH_MAX]) {
    if (stat(path, &(struct stat){0}) != 0 && errno != ENOENT) {
        return false;
    }
    char target[PATH_MAX + 1] = "";
    if (readlink(path, target, PATH_MAX) < 0) {
        (void)snprintf(file, PATH_MAX, "%s", path);
        return true;
    }
    char *next = sl_path_beside(path, target);
    const bool ok = next && sl_path_follow(next, file);
    free(next);
    return ok;
}
