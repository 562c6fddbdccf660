#include "formats/bundle.h"

#include <assert.h>
#include <stdlib.h>
#include <zip.h>

/* A lossless WebP of the largest size that the format allows is smaller. */
#define MAX_MEMBER_BYTES (1U << 30)

/* Zipping a SOG's folder by hand puts its files one level down. */
#define ANY_FOLDER ZIP_FL_NODIR

static bool open_archive(sl_bundle *bundle, sl_error *error) {
    sl_bytes *file = &bundle->file;
    if (!sl_fetch_map(bundle->fetch, bundle->path, file, error)) {
        return false;
    }
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(file->data, file->size, 0, &cause);
    bundle->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!bundle->archive) {
        zip_source_free(source);
        sl_error_set(error, SL_FAILED, "is cut off or damaged: %s", zip_error_strerror(&cause));
    }
    zip_error_fini(&cause);
    return bundle->archive != NULL;
}

bool sl_bundle_open(sl_bundle *bundle, const sl_host *host, sl_fetch *fetch, const char *path,
                    sl_bytes *meta, sl_error *error) {
    *bundle = (sl_bundle){host, fetch, path};
    *meta = (sl_bytes){0};
    return sl_text_ends_with(sl_source_label(path).text, ".json")
               ? sl_fetch_map(fetch, path, meta, error)
               : open_archive(bundle, error) && sl_bundle_read(bundle, "meta.json", meta, error);
}

void sl_bundle_close(sl_bundle *bundle) {
    if (bundle->archive) {
        zip_discard(bundle->archive);
    }
    bundle->archive = NULL;
    sl_file_unmap(&bundle->file);
}

static bool find_member(const sl_bundle *bundle, const char *name, zip_stat_t *status,
                        sl_error *error) {
    if (zip_stat(bundle->archive, name, 0, status) != 0 &&
        zip_stat(bundle->archive, name, ANY_FOLDER, status) != 0) {
        return SL_FAIL(error, "%s: is not in the archive", name);
    }
    return status->size <= MAX_MEMBER_BYTES ||
           SL_FAIL(error, "%s: unpacks to more than the limit of 1 GiB", name);
}

static bool unzip(const sl_bundle *bundle, const char *name, sl_bytes *bytes, sl_error *error) {
    zip_stat_t status;
    uint8_t *data = find_member(bundle, name, &status, error)
                        ? sl_allocate(bundle->host, status.size + 1, error)
                        : NULL;
    if (!data) {
        return false;
    }
    *bytes = (sl_bytes){data, status.size};
    /* Asking for one byte more reaches the end, where libzip checks the CRC. */
    zip_file_t *member = zip_fopen_index(bundle->archive, status.index, 0);
    const bool whole = member && zip_fread(member, data, status.size) == (zip_int64_t)status.size &&
                       zip_fread(member, data + status.size, 1) == 0;
    if (!whole) {
        sl_error_set(error, SL_FAILED, "%s: is damaged: %s", name,
                     member ? zip_file_strerror(member) : zip_strerror(bundle->archive));
    }
    if (member) {
        zip_fclose(member);
    }
    sl_file_shed(bundle->file);
    return whole;
}

/* Frees the path, which is NULL if there is an error already. */
static bool read_path(const sl_bundle *bundle, const char *name, char *path, sl_bytes *bytes,
                      sl_error *error) {
    *bytes = (sl_bytes){0};
    const bool ok = (path && sl_fetch_map(bundle->fetch, path, bytes, error)) ||
                    SL_FAIL_IN(error, "%s: ", sl_fetch_label(bundle->fetch, name).text);
    free(path);
    return ok;
}

bool sl_bundle_read(const sl_bundle *bundle, const char *name, sl_bytes *bytes, sl_error *error) {
    *bytes = (sl_bytes){0};
    return bundle->archive
               ? unzip(bundle, name, bytes, error)
               : read_path(bundle, name, sl_fetch_beside(bundle->fetch, bundle->path, name, error),
                           bytes, error);
}

bool sl_bundle_follow(const sl_bundle *bundle, const char *uri, sl_bytes *bytes, sl_error *error) {
    assert(!bundle->archive);
    char *path = sl_fetch_link(bundle->fetch, bundle->path, uri, error);
    return read_path(bundle, path && !bundle->fetch ? sl_path_name(path) : uri, path, bytes, error);
}

/* Damage is left for the whole read to report. */
static bool peek_member(const sl_bundle *bundle, const char *name, uint8_t *head, uint64_t *size,
                        sl_error *error) {
    zip_stat_t status;
    if (!find_member(bundle, name, &status, error)) {
        return false;
    }
    *size = status.comp_size;
    zip_file_t *member = zip_fopen_index(bundle->archive, status.index, 0);
    if (member) {
        (void)zip_fread(member, head, SL_PEEK_BYTES);
        zip_fclose(member);
    }
    return true;
}

bool sl_bundle_peek(const sl_bundle *bundle, const char *name, uint8_t head[SL_PEEK_BYTES],
                    uint64_t *size, sl_error *error) {
    memset(head, 0, SL_PEEK_BYTES);
    if (bundle->archive) {
        return peek_member(bundle, name, head, size, error);
    }
    char *path = sl_fetch_beside(bundle->fetch, bundle->path, name, error);
    const bool ok = path && sl_fetch_head(bundle->fetch, path, head, SL_PEEK_BYTES, size, error);
    free(path);
    return ok || SL_FAIL_IN(error, "%s: ", sl_fetch_label(bundle->fetch, name).text);
}

void sl_bundle_release(const sl_bundle *bundle, sl_bytes *bytes) {
    if (bundle->archive) {
        bundle->host->deallocate(bundle->host, (void *)bytes->data);
        *bytes = (sl_bytes){0};
    } else {
        sl_file_unmap(bytes);
    }
}
