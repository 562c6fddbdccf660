/* A SOG's meta.json. */
#include "formats/sog.h"

#include "formats/unpack.h"

#include <webp/decode.h>

enum { PALETTE_COLUMNS = 64 };

static bool has_model(const cJSON *meta, const char *name) {
    const char *model = cJSON_GetStringValue(sl_json_get(meta, "model"));
    return model && strcmp(model, name) == 0;
}

bool sl_sog_is_antialiased(const cJSON *meta) { return has_model(meta, "antialiased"); }

/* Version 1 has even steps over a range for each channel, or over one for all. */
static bool read_range(const sl_sog *sog, const char *key, uint32_t channel, float book[256],
                       sl_error *error) {
    double ends[2];
    for (uint32_t i = 0; i < 2; i++) {
        const cJSON *item = sl_json_get(sl_json_get(sog->meta, key), i ? "maxs" : "mins");
        ends[i] = cJSON_GetNumberValue(cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)channel)
                                                           : item);
    }
    for (uint32_t i = 0; i < 256; i++) {
        book[i] = (float)(ends[0] + (ends[1] - ends[0]) * i / 255);
    }
    return isfinite(ends[1] - ends[0]) ||
           SL_FAIL(error, "%s.mins and maxs must have a number for each channel", key);
}

/* What each byte of a channel stands for. */
static bool read_codebook(const sl_sog *sog, const char *key, uint32_t channel, float book[256],
                          sl_error *error) {
    if (sog->version == 1) {
        return read_range(sog, key, channel, book, error);
    }
    const cJSON *array = sl_json_get(sl_json_get(sog->meta, key), "codebook");
    const int size = cJSON_IsArray(array) ? cJSON_GetArraySize(array) : 0;
    if (size < 1 || size > 256) {
        return SL_FAIL(error, "%s.codebook must have up to 256 numbers", key);
    }
    /* JSON writers turn an infinite entry into null. Splats that use a missing one are skipped. */
    const cJSON *item = array->child;
    for (uint32_t i = 0; i < 256; i++, item = item ? item->next : NULL) {
        book[i] = (float)cJSON_GetNumberValue(item);
    }
    return true;
}

static bool read_files(sl_sog *sog, const char *key, uint32_t count, sl_error *error) {
    const cJSON *files = sl_json_get(sl_json_get(sog->meta, key), "files");
    for (uint32_t i = 0; i < count; i++) {
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(files, (int)i));
        uint64_t size;
        if (!name) {
            return SL_FAIL(error, "%s.files must name %u image%s", key, count,
                           count > 1 ? "s" : "");
        }
        if (!sl_bundle_peek(&sog->bundle, name, sog->images[sog->image_count].head, &size, error)) {
            return false;
        }
        sog->images[sog->image_count++].name = name;
        sog->source_bytes += size;
    }
    return true;
}

/* Early writers give neither the bands nor the palette's size: the palette's image tells both. */
static bool read_sh(sl_sog *sog, sl_error *error) {
    if (!read_files(sog, "shN", 2, error) || !read_codebook(sog, "shN", 0, sog->sh_book, error)) {
        return false;
    }
    const sl_sog_image *palette = &sog->images[SL_SOG_CENTROIDS];
    int width = 0;
    int height = 0;
    (void)WebPGetInfo(palette->head, sizeof palette->head, &width, &height);
    for (uint32_t degree = 1; degree <= SL_MAX_SH_DEGREE + 1; degree++) {
        if ((uint32_t)width == PALETTE_COLUMNS * sl_sh_coefficients(degree)) {
            sog->stored_sh_degree = degree;
            sog->sh_degree = sl_sh_kept(degree);
        }
    }
    sog->palette_count = PALETTE_COLUMNS * (uint32_t)height;
    const cJSON *bands = sl_json_get(sl_json_get(sog->meta, "shN"), "bands");
    return (sog->sh_degree > 0 &&
            (!bands || cJSON_GetNumberValue(bands) == sog->stored_sh_degree)) ||
           SL_FAIL(error, "%s: is not a WebP image as wide as shN.bands needs", palette->name);
}

/* The opacity byte is a logit in version 1, linear in 2, and a square root in 3. */
static bool read_books(sl_sog *sog, sl_error *error) {
    bool ok = sog->version > 1 || read_range(sog, "sh0", 3, sog->opacity_book, error);
    for (uint32_t k = 0; ok && k < 3; k++) {
        ok = read_codebook(sog, "scales", k, sog->scale_books[k], error) &&
             read_codebook(sog, "sh0", k, sog->colour_books[k], error);
    }
    const bool has_discs = has_model(sog->meta, "2dgs");
    for (uint32_t i = 0; i < 256; i++) {
        sog->scale_books[2][i] = has_discs ? -INFINITY : sog->scale_books[2][i];
        sog->opacity_book[i] = sog->version == 1   ? sl_sigmoid(sog->opacity_book[i])
                               : sog->version == 2 ? (float)i / 255
                                                   : (float)(i * i) / (204 * 204);
    }
    return ok;
}

/* A coordinate is exp(|n|) - 1 with the sign of n, which is linear in its two bytes. So exp(n) is a
 * product of one factor for each byte. */
static void tabulate_positions(sl_sog *sog) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double step = (sog->maxs[axis] - sog->mins[axis]) / 65535;
        for (uint32_t byte = 0; byte < 256; byte++) {
            sog->high_factors[axis][byte] = exp(sog->mins[axis] + step * 256 * byte);
            sog->low_factors[axis][byte] = exp(step * byte);
        }
    }
}

static bool read_meta(sl_sog *sog, sl_error *error) {
    const cJSON *version = sl_json_get(sog->meta, "version");
    const cJSON *means = sl_json_get(sog->meta, "means");
    if (!means) {
        return SL_FAIL(error, "is JSON, but not a SOG's meta.json or lod-meta.json");
    }
    sog->version = 1;
    if (version && (!sl_json_index(version, 3, &sog->version) || sog->version == 0)) {
        return SL_FAIL(error, "is SOG version %s, and only versions 1 to 3 can be read",
                       sl_json_quote(version).text);
    }
    const cJSON *count = sog->version == 1 ? cJSON_GetArrayItem(sl_json_get(means, "shape"), 0)
                                           : sl_json_get(sog->meta, "count");
    if (!sl_json_index(count, SL_SOG_MAX_SPLATS, &sog->count) ||
        !sl_json_numbers(sl_json_get(means, "mins"), 3, sog->mins) ||
        !sl_json_numbers(sl_json_get(means, "maxs"), 3, sog->maxs)) {
        return SL_FAIL(error, "count, means.mins or means.maxs is missing or out of range");
    }
    tabulate_positions(sog);
    sog->antialiased = sl_sog_is_antialiased(sog->meta);
    return read_files(sog, "means", 2, error) && read_files(sog, "scales", 1, error) &&
           read_files(sog, "quats", 1, error) && read_files(sog, "sh0", 1, error) &&
           read_books(sog, error) &&
           (!cJSON_IsObject(sl_json_get(sog->meta, "shN")) || read_sh(sog, error));
}

bool sl_sog_open(sl_sog *sog, const sl_host *host, sl_fetch *fetch, const char *path,
                 sl_error *error) {
    *sog = (sl_sog){0};
    sl_bytes text = {0};
    if (sl_bundle_open(&sog->bundle, host, fetch, path, &text, error)) {
        sog->meta = sl_bytes_json(text, SL_JSON_LIMIT_BYTES, error);
    }
    sog->source_bytes = text.size;
    sl_bundle_release(&sog->bundle, &text);
    return sog->meta && read_meta(sog, error);
}
