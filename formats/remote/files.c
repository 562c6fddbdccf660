#include "formats/remote/files.h"

#include <assert.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static int compare_files(const void *a, const void *b) {
    return strcmp(((const sl_remote_file *)a)->url, ((const sl_remote_file *)b)->url);
}

static void free_file(void *item) {
    sl_remote_file *file = item;
    free(file->url);
    free(file->moved_to);
    free(file);
}

void sl_remote_files_free(sl_remote_files *files) {
    tdestroy(files->tree, free_file);
    sl_close(&files->copies);
}

sl_remote_file *sl_remote_find(sl_remote_files *files, const char *url) {
    pthread_mutex_lock(&files->lock);
    sl_remote_file *const *found =
        tfind(&(sl_remote_file){(char *)url}, &files->tree, compare_files);
    sl_remote_file *file = found ? *found : NULL;
    pthread_mutex_unlock(&files->lock);
    return file;
}

sl_remote_file *sl_remote_note(sl_remote_files *files, const sl_http_request *request,
                               const sl_http_reply *reply) {
    sl_remote_file *first = sl_remote_find(files, request->url);
    sl_remote_file *file = first ? NULL : malloc(sizeof *file);
    if (!file) {
        free(reply->moved_to);
        return first;
    }
    *file = (sl_remote_file){strdup(request->url), reply->moved_to,      reply->size,
                             reply->version,       reply->ignored_range, .copy_offset = -1};
    const size_t length = MIN(file->size, SL_PEEK_BYTES);
    if (request->data) {
        assert(request->offset == 0 && request->length >= SL_PEEK_BYTES);
        memcpy(file->head, request->data, length);
    } else {
        (void)sl_read_at(reply->descriptor, file->head, length, 0);
    }
    /* Another thread may have seen it meanwhile. */
    pthread_mutex_lock(&files->lock);
    sl_remote_file *const *found = file->url ? tsearch(file, &files->tree, compare_files) : NULL;
    first = found ? *found : NULL;
    files->count += first == file;
    pthread_mutex_unlock(&files->lock);
    if (first != file) {
        free_file(file);
    }
    return first;
}

static bool append(sl_remote_files *files, sl_bytes bytes, sl_error *error) {
    char beside[PATH_MAX];
    sl_temporary_path(beside);
    return (files->copies >= 0 || sl_scratch_file(beside, &files->copies, error)) &&
           (sl_write_at(files->copies, bytes.data, bytes.size, files->copies_end) ||
            SL_FAIL(error, "%m"));
}

void sl_remote_copy(sl_remote_files *files, sl_remote_file *file, sl_bytes bytes) {
    sl_error error;
    pthread_mutex_lock(&files->lock);
    const bool is_wanted = file->copy_offset < 0 && bytes.size <= files->room_bytes;
    if (is_wanted && append(files, bytes, &error)) {
        file->copy_offset = (int64_t)files->copies_end;
        files->copies_end += roundup(bytes.size, (size_t)sysconf(_SC_PAGESIZE));
        files->room_bytes -= bytes.size;
    } else if (is_wanted) {
        files->room_bytes = 0;
        sl_error_prefix(&error, "no more downloads are kept, so some will be fetched again: ");
        files->host->log(files->host, error.message);
    }
    pthread_mutex_unlock(&files->lock);
}

bool sl_remote_map_copy(const sl_remote_files *files, const sl_remote_file *file, sl_bytes *bytes) {
    const int64_t offset = file->copy_offset;
    const void *data = offset < 0
                           ? MAP_FAILED
                           : mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, files->copies, offset);
    *bytes = data == MAP_FAILED ? (sl_bytes){0} : (sl_bytes){data, file->size};
    return data != MAP_FAILED;
}
