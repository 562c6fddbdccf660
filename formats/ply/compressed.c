/* PlayCanvas's compressed PLY: four words a splat, between the bounds that its chunk of 256 gives,
 * and a byte for each SH number. Old files have no bounds for colours, and no SH. */
#include "formats/ply/ply.h"

#include <inttypes.h>

enum { CHUNK_SPLATS = 256 };
enum { CENTRE = 0, SCALE = 3, COLOUR = 6, RANGES = 9 };
enum { PACKED_CENTRE, PACKED_SCALE, PACKED_ROTATION, PACKED_COLOUR, WORDS };

typedef struct layout {
    const sl_ply_element *chunks, *vertices, *sh;
    uint32_t mins[RANGES], maxs[RANGES], words[WORDS], sh_offsets[45]; /* offsets in their rows */
    uint32_t range_count, sh_count;
    float sh_values[256];
} layout;

static bool find_offset(const sl_ply_element *element, const char *prefix, const char *ending,
                        sl_number_type type, uint32_t *offset, sl_error *error) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s%s", prefix, ending);
    const sl_ply_property *property = sl_ply_find(element, name);
    *offset = property ? property->offset : 0;
    return (property && property->type == type && !element->has_lists) ||
           SL_FAIL(error, "is a compressed PLY whose %s element lacks %s, or has other types",
                   element->name, name);
}

static bool find_layout(layout *file, uint32_t *sh_degree, sl_error *error) {
    static const char *const ranges[RANGES] = {"x",       "y", "z", "scale_x", "scale_y",
                                               "scale_z", "r", "g", "b"};
    static const char *const words[WORDS] = {"position", "scale", "rotation", "color"};
    file->range_count = sl_ply_find(file->chunks, "min_r") ? RANGES : COLOUR;
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->range_count; i++) {
        ok = find_offset(file->chunks, "min_", ranges[i], SL_F32, &file->mins[i], error) &&
             find_offset(file->chunks, "max_", ranges[i], SL_F32, &file->maxs[i], error);
    }
    for (uint32_t i = 0; ok && i < WORDS; i++) {
        ok = find_offset(file->vertices, "packed_", words[i], SL_U32, &file->words[i], error);
    }
    const sl_ply_property *sh[45] = {0};
    ok = ok && (!file->sh || sl_ply_find_sh(file->sh, sh, sh_degree, error));
    for (; ok && file->sh_count < 45 && sh[file->sh_count]; file->sh_count++) {
        ok = find_offset(file->sh, "", sh[file->sh_count]->name, SL_U8,
                         &file->sh_offsets[file->sh_count], error);
    }
    /* A byte stands for the middle of its step from -4 to 4, and the two outermost for the ends. */
    for (uint32_t i = 0; i < 256; i++) {
        file->sh_values[i] = (i == 0 ? 0 : i == 255 ? 256 : (float)i + 0.5F) / 32 - 4;
    }
    return ok;
}

static float fraction(uint32_t word, uint32_t shift, uint32_t bits) {
    const uint32_t top = (1U << bits) - 1;
    return (float)(word >> shift & top) / (float)top;
}

static float between(const layout *file, const uint8_t *chunk, uint32_t range, float part) {
    return range >= file->range_count ? part
                                      : sl_f32_at(chunk + file->mins[range]) * (1 - part) +
                                            sl_f32_at(chunk + file->maxs[range]) * part;
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    static const uint32_t shifts[3] = {21, 11, 0};
    static const uint32_t bits[3] = {11, 10, 11};
    const layout *file = context;
    for (uint64_t index = first; index < first + count; index++) {
        sl_splat *splat = &splats[index - first];
        const uint8_t *chunk = file->chunks->rows + index / CHUNK_SPLATS * file->chunks->row_bytes;
        const uint8_t *vertex = file->vertices->rows + index * file->vertices->row_bytes;
        uint32_t words[WORDS];
        for (uint32_t i = 0; i < WORDS; i++) {
            words[i] = sl_u32_at(vertex + file->words[i]);
        }
        float parts[3];
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] = between(file, chunk, CENTRE + k,
                                       fraction(words[PACKED_CENTRE], shifts[k], bits[k]));
            splat->log_scale[k] =
                between(file, chunk, SCALE + k, fraction(words[PACKED_SCALE], shifts[k], bits[k]));
            splat->colour[k] =
                between(file, chunk, COLOUR + k, fraction(words[PACKED_COLOUR], 24 - 8 * k, 8));
            parts[k] = (fraction(words[PACKED_ROTATION], 20 - 10 * k, 10) - 0.5F) * 1.41421356F;
        }
        splat->opacity = fraction(words[PACKED_COLOUR], 0, 8);
        sl_quaternion_complete(parts, words[PACKED_ROTATION] >> 30, splat->rotation);
        const uint8_t *sh = file->sh_count ? file->sh->rows + index * file->sh->row_bytes : NULL;
        for (uint32_t i = 0; sh && i < file->sh_count; i++) {
            splat->sh[i] = file->sh_values[sh[file->sh_offsets[i]]];
        }
    }
}

bool sl_ply_read_compressed(sl_ply *ply, sl_sink *sink, sl_error *error) {
    layout file = {sl_ply_find_element(ply, "chunk"), ply->vertices,
                   sl_ply_find_element(ply, "sh")};
    sl_scene_info header = {.format = "compressed-ply",
                            .splats = ply->vertices->count,
                            .antialiased = ply->antialiased};
    if (ply->format != SL_PLY_LITTLE_ENDIAN || !file.chunks) {
        return SL_FAIL(error, "is a compressed PLY, but has no chunks or is not little-endian");
    }
    if (file.chunks->count < (header.splats + CHUNK_SPLATS - 1) / CHUNK_SPLATS ||
        (file.sh && file.sh->count != header.splats)) {
        return SL_FAIL(error, "its chunk or sh rows do not fit its %" PRIu64 " splats",
                       header.splats);
    }
    return find_layout(&file, &header.sh_degree, error) && sl_ply_locate(ply, sink, error) &&
           sl_sink_begin(sink, &header, error) &&
           sl_sink_fill(sink, 0, decode, &file, header.splats, error);
}
