/* A SOG's images. */
#include "formats/sog.h"

#include "formats/unpack.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <webp/decode.h>

/* A WebP of a few bytes can claim a gigabyte. Writers pad theirs by far less than this. */
#define MOST_PIXELS(splats) (8ULL * (splats) + (1 << 22))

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

/* exp(n) - 1 for n above 0, and 1 - exp(-n) below. */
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

/* libwebp takes a second image from malloc, which then keeps that much for each thread, outside any
 * budget. Asking for as much again gets those pages, to give back to the system. */
static void shed_scratch(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *block = bytes > 2 * page ? malloc(bytes) : NULL;
    if (block) {
        const size_t lead = -(uintptr_t)block % page;
        (void)madvise(block + lead, (bytes - lead) / page * page, MADV_DONTNEED);
    }
    free(block);
}

static void decode_image(void *context, uint32_t index) {
    sl_sog *sog = context;
    sl_sog_image *image = &sog->images[index];
    const size_t bytes = (size_t)image->width * image->height * 4;
    image->decoded = WebPDecodeRGBAInto(image->file.data, image->file.size, image->rgba, bytes,
                                        (int)image->width * 4) != NULL;
    shed_scratch(bytes);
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
