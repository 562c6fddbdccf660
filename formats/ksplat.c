/* The .ksplat format of mkkellogg/GaussianSplats3D: a header, one for each section, and then each
 * section's buckets and splats. Compressed centres are 16-bit offsets from their bucket's. */
#include "formats/reader.h"
#include "formats/unpack.h"

enum { HEADER_BYTES = 4096, SECTION_HEADER_BYTES = 1024, BUCKET_BYTES = 12 };
enum { PLAIN, HALVES, HALVES_AND_SH_BYTES }; /* compression levels */

typedef struct section {
    uint32_t level;
    float sh_min, sh_max;
    uint32_t count, sh_degree, splat_bytes;
    uint32_t bucket_splats, full_buckets, partial_buckets;
    float zero, unit; /* of compressed centres */
    const uint8_t *partial_sizes, *buckets, *splats;
    uint64_t *partial_ends; /* the splat that follows each partial bucket */
} section;

static uint32_t number_bytes(uint32_t level) { return level == PLAIN ? 4 : 2; }
static uint32_t sh_number_bytes(uint32_t level) { return 4 >> level; }

static uint64_t full_splats(const section *part) {
    return (uint64_t)part->full_buckets * part->bucket_splats;
}

/* Takes the section's data off `rest`. */
static bool read_section(section *part, const uint8_t *header, sl_bytes *rest, sl_error *error) {
    const uint32_t capacity = sl_u32_at(header + 4);
    const uint64_t bucket_count = sl_u32_at(header + 12);
    const uint64_t bucket_bytes = bucket_count * sl_u16_at(header + 20);
    part->count = sl_u32_at(header);
    part->bucket_splats = sl_u32_at(header + 8);
    part->zero = sl_u32_at(header + 24) ? (float)sl_u32_at(header + 24) : 32767;
    part->unit = sl_f32_at(header + 16) / 2 / part->zero;
    part->full_buckets = sl_u32_at(header + 32);
    part->partial_buckets = sl_u32_at(header + 36);
    part->sh_degree = sl_u16_at(header + 40);
    if (part->count > capacity || part->sh_degree > SL_MAX_SH_DEGREE) {
        return SL_FAIL(error, "is damaged: a section has a bad count or SH degree");
    }
    part->splat_bytes = 10 * number_bytes(part->level) + 4 +
                        3 * sl_sh_coefficients(part->sh_degree) * sh_number_bytes(part->level);
    part->partial_sizes = sl_bytes_take(rest, 4ULL * part->partial_buckets);
    part->buckets = sl_bytes_take(rest, bucket_bytes);
    part->splats = sl_bytes_take(rest, (uint64_t)capacity * part->splat_bytes);
    if (!part->partial_sizes || !part->buckets || !part->splats) {
        return SL_FAIL(error, "is cut off: it is shorter than its headers promise");
    }
    uint64_t in_buckets = full_splats(part);
    for (uint64_t i = 0; i < part->partial_buckets && in_buckets < part->count; i++) {
        in_buckets += sl_u32_at(part->partial_sizes + 4 * i);
    }
    const uint64_t used_bytes =
        ((uint64_t)part->full_buckets + part->partial_buckets) * BUCKET_BYTES;
    return part->level == PLAIN || (in_buckets >= part->count && used_bytes <= bucket_bytes) ||
           SL_FAIL(error, "is damaged: a section's buckets do not hold its splats");
}

static const uint8_t *bucket_of(const section *part, uint64_t index) {
    if (index < full_splats(part)) {
        return part->buckets + index / part->bucket_splats * BUCKET_BYTES;
    }
    uint64_t low = 0;
    for (uint64_t high = part->partial_buckets - 1; low < high;) {
        const uint64_t middle = (low + high) / 2;
        if (part->partial_ends[middle] > index) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return part->buckets + (part->full_buckets + low) * BUCKET_BYTES;
}

static float number_of(const section *part, const uint8_t *numbers, uint32_t i) {
    return part->level == PLAIN ? sl_f32_at(numbers + 4 * i) : sl_f16_at(numbers + 2 * i);
}

/* Each degree has all its coefficients of red, then of green, then of blue. */
static void decode_sh(const section *part, const uint8_t *numbers, float sh[45]) {
    const float step = (part->sh_max - part->sh_min) / 255;
    memset(sh, 0, 45 * sizeof *sh);
    for (uint32_t degree = 1, i = 0; degree <= part->sh_degree; degree++) {
        for (uint32_t channel = 0; channel < 3; channel++) {
            for (uint32_t k = degree * degree - 1; k < sl_sh_coefficients(degree); k++, i++) {
                sh[3 * k + channel] = part->level == HALVES_AND_SH_BYTES
                                          ? part->sh_min + (float)numbers[i] * step
                                          : number_of(part, numbers, i);
            }
        }
    }
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const section *part = context;
    for (uint64_t index = first; index < first + count; index++) {
        sl_splat *splat = &splats[index - first];
        const uint8_t *numbers = part->splats + index * part->splat_bytes;
        const uint8_t *rgba = numbers + 10 * number_bytes(part->level);
        const uint8_t *bucket = part->level == PLAIN ? NULL : bucket_of(part, index);
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] =
                bucket ? sl_f32_at(bucket + 4 * k) +
                             ((float)sl_u16_at(numbers + 2 * k) - part->zero) * part->unit
                       : number_of(part, numbers, k);
            splat->log_scale[k] = logf(fabsf(number_of(part, numbers, 3 + k)));
            splat->colour[k] = (float)rgba[k] / 255;
        }
        for (uint32_t k = 0; k < 4; k++) {
            splat->rotation[k] = number_of(part, numbers, 6 + k);
        }
        splat->opacity = (float)rgba[3] / 255;
        decode_sh(part, rgba + 4, splat->sh);
    }
}

static bool fill(section *part, uint64_t place, sl_sink *sink, sl_error *error) {
    part->partial_ends = sl_allocate(sink->host, part->partial_buckets * sizeof(uint64_t), error);
    uint64_t end = full_splats(part);
    for (uint64_t i = 0; part->partial_ends && i < part->partial_buckets; i++) {
        end += sl_u32_at(part->partial_sizes + 4 * i);
        part->partial_ends[i] = end;
    }
    const bool ok =
        part->partial_ends && sl_sink_fill(sink, place, decode, part, part->count, error);
    sink->host->deallocate(sink->host, part->partial_ends);
    return ok;
}

/* Gathers the header from the sections, and with a sink fills that too. */
static bool read_sections(sl_bytes file, sl_scene_info *header, sl_sink *sink, sl_error *error) {
    const uint8_t *start = sl_bytes_take(&file, HEADER_BYTES);
    const uint64_t count = start ? sl_u32_at(start + 4) : 0;
    const uint8_t *headers = start ? sl_bytes_take(&file, count * SECTION_HEADER_BYTES) : NULL;
    if (!headers) {
        return SL_FAIL(error, "is cut off in its headers");
    }
    section part = {sl_u16_at(start + 20), sl_f32_at(start + 36), sl_f32_at(start + 40)};
    if (start[0] != 0 || start[1] < 1 || part.level > HALVES_AND_SH_BYTES) {
        return SL_FAIL(error,
                       "is .ksplat version %u.%u at compression level %u, and only 0.1 at levels 0 "
                       "to 2 can be read",
                       start[0], start[1], part.level);
    }
    /* Files from before the range was stored have zeros there. */
    part.sh_min = part.sh_min != 0 ? part.sh_min : -1.5F;
    part.sh_max = part.sh_max != 0 ? part.sh_max : 1.5F;
    *header = (sl_scene_info){.format = "ksplat"};
    for (uint64_t i = 0; i < count; i++) {
        if (!read_section(&part, headers + i * SECTION_HEADER_BYTES, &file, error) ||
            (sink && !fill(&part, header->splats, sink, error))) {
            return false;
        }
        header->splats += part.count;
        header->sh_degree = MAX(part.sh_degree, header->sh_degree);
    }
    return true;
}

bool sl_is_ksplat(sl_bytes file) {
    enum { USED_BYTES = 64 };
    static const uint8_t padding[HEADER_BYTES - USED_BYTES];
    return file.size >= HEADER_BYTES && sl_u32_at(file.data) == 0x100 &&
           memcmp(file.data + USED_BYTES, padding, sizeof padding) == 0;
}

bool sl_read_ksplat(sl_bytes file, sl_sink *sink, sl_error *error) {
    sl_scene_info header;
    return read_sections(file, &header, NULL, error) && sl_sink_begin(sink, &header, error) &&
           read_sections(file, &header, sink, error);
}
