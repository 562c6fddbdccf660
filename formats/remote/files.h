/* The files of a remote scene as they were first seen, and copies on disk of those downloaded. Any
 * thread may make these calls. */
#ifndef SL_FORMATS_REMOTE_FILES_H
#define SL_FORMATS_REMOTE_FILES_H

#include "formats/fetch.h"
#include "formats/remote/transfer.h"

typedef struct sl_remote_file {
    char *url, *moved_to;
    uint64_t size, version;
    bool ignores_range;
    uint8_t head[SL_PEEK_BYTES];
    atomic_int_fast64_t copy_offset; /* in the file of copies, or -1. Nothing else changes */
} sl_remote_file;

typedef struct sl_remote_files {
    const sl_host *host;
    pthread_mutex_t lock;
    void *tree; /* of sl_remote_file, by URL */
    uint32_t count;
    int copies;                      /* a scratch file, or -1 until the first */
    uint64_t copies_end, room_bytes; /* no more is copied than there is room for */
} sl_remote_files;

void sl_remote_files_free(sl_remote_files *files);

sl_remote_file *sl_remote_find(sl_remote_files *files, const char *url); /* or NULL */

/* The file as it was first seen: by this reply, which must then be for its start, or an earlier
 * one. NULL without memory. Takes reply->moved_to. */
sl_remote_file *sl_remote_note(sl_remote_files *files, const sl_http_request *request,
                               const sl_http_reply *reply);

/* Copies a whole file if there is room. A failure ends the copying, with a notice. */
void sl_remote_copy(sl_remote_files *files, sl_remote_file *file, sl_bytes bytes);

/* For sl_file_unmap. False if there is no copy. */
bool sl_remote_map_copy(const sl_remote_files *files, const sl_remote_file *file, sl_bytes *bytes);

#endif
