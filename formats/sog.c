#include "formats/sog.h"

#include "formats/unpack.h"

#include <sys/param.h>
#include <webp/decode.h>

enum { PALETTE_COLUMNS = 64 };

/* A WebP of a few bytes can claim a gigabyte. Writers pad theirs by far less than this. */
#define MOST_PIXELS(splats) (8ULL * (splats) + (1 << 22))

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

static bool prepare_image(void *context, uint32_t index, sl_error *error) {
    sl_sog *sog = context;
    sl_sog_image *image = &sog->images[index];
    if (!sl_bundle_read(&sog->bundle, image->name, &image->file, error)) {
        return false;
    }
    int width;
    int height;
    if (!WebPGetInfo(image->file.data, image->file.size, &width, &height)) {
        return SL_FAIL(error, "%s: is not a WebP image", image->name);
    }
    image->width = (uint32_t)width;
    image->height = (uint32_t)height;
    if (index != SL_SOG_CENTROIDS && image->width * image->height < sog->count) {
        return SL_FAIL(error, "%s: has %dx%d pixels, too few for %u splats", image->name, width,
                       height, sog->count);
    }
    if (index != SL_SOG_CENTROIDS &&
        (uint64_t)image->width * image->height > MOST_PIXELS(sog->count)) {
        return SL_FAIL(error, "%s: has %dx%d pixels, far too many for %u splats", image->name,
                       width, height, sog->count);
    }
    image->rgba = sl_allocate(sog->bundle.host, (size_t)image->width * image->height * 4, error);
    return image->rgba != NULL;
}

static float position(const sl_sog *sog, uint32_t axis, uint8_t high, uint8_t low) {
    const double power = sog->high_factors[axis][high] * sog->low_factors[axis][low];
    return (float)((power - 1) / MIN(power, 1));
}

sl_bounds sl_sog_bounds(const sl_sog *sog) {
    const float limit = (float)SL_MAX_COORDINATE;
    sl_splat largest = {.log_scale = {-INFINITY, -INFINITY, -INFINITY},
                        .rotation = {1},
                        .opacity = fmaxf(sog->opacity_book[255], 1)};
    for (uint32_t i = 0; i < 3 * 256; i++) {
        largest.log_scale[0] = fmaxf(largest.log_scale[0], sog->scale_books[i % 3][i / 3]);
    }
    sl_packed_splat packed;
    sl_splat_pack(&largest, 0, &packed);
    sl_bounds bounds = {.radius = sl_radius_unpack(packed.radius)};
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds.min[axis] = sl_clamp(position(sog, axis, 0, 0), -limit, limit);
        bounds.max[axis] = sl_clamp(position(sog, axis, 255, 255), bounds.min[axis], limit);
    }
    return bounds;
}

uint64_t sl_sog_decoded_bytes(const sl_sog *sog) {
    const uint64_t splat_images = sog->image_count - (sog->sh_degree > 0);
    const uint64_t palette =
        (uint64_t)sog->palette_count * sl_sh_coefficients(sog->stored_sh_degree);
    return 4 * (splat_images * sog->count + palette) + sizeof *sog;
}

static void decode_image(void *context, uint32_t index) {
    sl_sog *sog = context;
    sl_sog_image *image = &sog->images[index];
    image->decoded =
        WebPDecodeRGBAInto(image->file.data, image->file.size, image->rgba,
                           (size_t)image->width * image->height * 4, (int)image->width * 4) != NULL;
    sl_bundle_release(&sog->bundle, &image->file);
}

bool sl_sog_load(sl_sog *sog, bool centres_only, sl_error *error) {
    const sl_host *host = sog->bundle.host;
    sog->image_count = centres_only ? SL_SOG_MEANS_HIGH + 1 : sog->image_count;
    if (!sl_fetch_each(sl_bundle_parallel(&sog->bundle), 0, sog->image_count, sog->image_count,
                       prepare_image, sog, error)) {
        return false;
    }
    host->parallel_for(host, sog->image_count, decode_image, sog);
    for (uint32_t i = 0; i < sog->image_count; i++) {
        if (!sog->images[i].decoded) {
            return SL_FAIL(error, "%s: is cut off or damaged", sog->images[i].name);
        }
    }
    return true;
}

void sl_sog_close(sl_sog *sog) {
    const sl_host *host = sog->bundle.host;
    if (!host) {
        return;
    }
    for (uint32_t i = 0; i < SL_SOG_IMAGES; i++) {
        sl_bundle_release(&sog->bundle, &sog->images[i].file);
        host->deallocate(host, sog->images[i].rgba);
    }
    cJSON_Delete(sog->meta);
    sl_bundle_close(&sog->bundle);
    *sog = (sl_sog){0};
}

static const uint8_t *pixel(const sl_sog *sog, uint32_t image, uint64_t index) {
    return sog->images[image].rgba + 4 * index;
}

/* A reserved mode leaves a zero rotation, which has the splat skipped. */
static void decode_smallest_three(const uint8_t *packed, float wxyz[4]) {
    float parts[3];
    for (uint32_t k = 0; k < 3; k++) {
        parts[k] = ((float)packed[k] / 255 - 0.5F) * 1.41421356F;
    }
    sl_quaternion_complete(parts, packed[3] & 3, wxyz);
    if (packed[3] < 252) {
        memset(wxyz, 0, 4 * sizeof *wxyz);
    }
}

/* Version 3 stores the axis, with a length of 127 for a half turn. */
static void decode_exponential_map(const uint8_t *packed, float wxyz[4]) {
    const float axis[3] = {(float)packed[0] - 128, (float)packed[1] - 128, (float)packed[2] - 128};
    const float length = sqrtf(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    const float half_angle = length * (float)(M_PI_2 / 127);
    const float factor = sinf(half_angle) / (length > 0 ? length : 1);
    wxyz[0] = cosf(half_angle);
    for (uint32_t k = 0; k < 3; k++) {
        wxyz[k + 1] = axis[k] * factor;
    }
}

static void decode_sh(const sl_sog *sog, uint64_t index, sl_splat *splat) {
    const uint64_t label =
        sl_u32_at(pixel(sog, SL_SOG_LABELS, index)) & (sog->version == 3 ? 0xffffff : 0xffff);
    if (label >= sog->palette_count) {
        splat->sh[0] = NAN;
        return;
    }
    const uint8_t *entry =
        pixel(sog, SL_SOG_CENTROIDS, label * sl_sh_coefficients(sog->stored_sh_degree));
    for (uint32_t c = 0; c < sl_sh_coefficients(sog->sh_degree); c++) {
        for (uint32_t k = 0; k < 3; k++) {
            splat->sh[3 * c + k] = sog->sh_book[entry[4 * c + k]];
        }
    }
}

void sl_sog_centre(const sl_sog *sog, uint64_t index, float centre[3]) {
    const uint8_t *low = pixel(sog, SL_SOG_MEANS_LOW, index);
    const uint8_t *high = pixel(sog, SL_SOG_MEANS_HIGH, index);
    for (uint32_t k = 0; k < 3; k++) {
        centre[k] = position(sog, k, high[k], low[k]);
    }
}

void sl_sog_decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const sl_sog *sog = context;
    for (uint64_t index = first; index < first + count; index++) {
        sl_splat *splat = &splats[index - first];
        sl_sog_centre(sog, index, splat->centre);
        const uint8_t *scales = pixel(sog, SL_SOG_SCALES, index);
        const uint8_t *colour = pixel(sog, SL_SOG_SH0, index);
        for (uint32_t k = 0; k < 3; k++) {
            splat->log_scale[k] = sog->scale_books[k][scales[k]];
            splat->colour[k] = 0.5F + SL_SH_C0 * sog->colour_books[k][colour[k]];
        }
        splat->opacity = sog->opacity_book[colour[3]];
        if (sog->version == 3) {
            decode_exponential_map(pixel(sog, SL_SOG_QUATS, index), splat->rotation);
        } else {
            decode_smallest_three(pixel(sog, SL_SOG_QUATS, index), splat->rotation);
        }
        memset(splat->sh, 0, sizeof splat->sh);
        if (sog->sh_degree > 0) {
            decode_sh(sog, index, splat);
        }
    }
}

bool sl_read_sog(const char *path, sl_sink *sink, sl_error *error) {
    sl_sog sog;
    bool ok = sl_sog_open(&sog, sink->host, sink->fetch, path, error);
    sl_fetch_expect(sink->fetch, sog.source_bytes);
    sink->host->progress(sink->host, "unpacking", 0);
    ok = ok && sl_sog_load(&sog, false, error);
    const sl_scene_info header = {.format = "sog",
                                  .splats = sog.count,
                                  .sh_degree = sog.stored_sh_degree,
                                  .antialiased = sog.antialiased};
    ok = ok && sl_sink_begin(sink, &header, error) &&
         sl_sink_fill(sink, 0, sl_sog_decode, &sog, sog.count, error);
    sl_sog_close(&sog);
    return ok;
}
