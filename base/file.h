/* Files and folders. */
#ifndef SL_BASE_FILE_H
#define SL_BASE_FILE_H

#include "base/name.h"

#include <splatloom/error.h>
#include <stdint.h>

typedef struct sl_bytes {
    const uint8_t *data;
    size_t size;
} sl_bytes;

/* Maps a regular file for reading. Messages here and below leave the path to the caller. */
bool sl_file_map(const char *path, sl_bytes *bytes, sl_error *error);
bool sl_descriptor_map(int descriptor, sl_bytes *bytes, sl_error *error);
void sl_file_unmap(sl_bytes *bytes);

/* Takes what has been read of a mapped file out of the process's memory. It can be read again. */
void sl_file_shed(sl_bytes mapped);

/* Reads a file or a pipe of at most limit_bytes. The caller frees the result. */
char *sl_file_read(const char *path, size_t limit_bytes, size_t *size, sl_error *error);

/* All of the bytes, or false with errno set: to ENODATA if the file ends first. */
bool sl_read_at(int descriptor, void *data, size_t size, uint64_t offset);
bool sl_write_at(int descriptor, const void *data, size_t size, uint64_t offset);

bool sl_same_file(const char *a, const char *b); /* false if either is not there */

/* Changes whenever the file is written or replaced. 0 if it is not there. */
uint64_t sl_file_stamp(const char *path);

/* Closes a descriptor unless it is -1, and makes it that. */
void sl_close(int *descriptor);

/* A file without a name, in the folder that holds `beside`. The message names that. */
bool sl_scratch_file(const char *beside, int *descriptor, sl_error *error);

/* A path to give as `beside` for the system's folder of large temporary files. */
void sl_temporary_path(char path[PATH_MAX]);

/* Makes a new folder in that one. */
bool sl_scratch_folder(char folder[PATH_MAX], sl_error *error);
bool sl_folder_remove(const char *folder); /* with all that is in it */

/* Makes a folder, and those above it, with this mode. With a mode of 0 it only checks that they
 * could be made and written in. The message names the folder. */
bool sl_folder_reach(const char *folder, uint32_t mode, sl_error *error);

/* The file that opening `path` would write, which need not exist: where its symbolic links lead.
 * False with errno set. */
bool sl_path_follow(const char *path, char file[PATH_MAX]);

#endif
