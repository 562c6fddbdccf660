/* The .splat format of antimatter15/splat: no header, and 32 bytes for each splat. */
#include "formats/reader.h"

typedef struct record {
    float centre[3], scale[3];
    uint8_t rgba[4], wxyz[4];
} record;

static_assert(sizeof(record) == 32, "as in the file");

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const record *records = (const record *)context + first;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < 3; k++) {
            splats[i].centre[k] = records[i].centre[k];
            splats[i].log_scale[k] = logf(fabsf(records[i].scale[k]));
            splats[i].colour[k] = (float)records[i].rgba[k] / 255;
        }
        for (uint32_t k = 0; k < 4; k++) {
            splats[i].rotation[k] = ((float)records[i].wxyz[k] - 128) / 128;
        }
        splats[i].opacity = (float)records[i].rgba[3] / 255;
    }
}

bool sl_read_dot_splat(sl_bytes file, sl_sink *sink, sl_error *error) {
    if (file.size % sizeof(record) != 0) {
        return SL_FAIL(error, "is cut off, or not a .splat: its %zu bytes are no multiple of 32",
                       file.size);
    }
    const sl_scene_info header = {.format = "splat", .splats = file.size / sizeof(record)};
    return sl_sink_begin(sink, &header, error) &&
           sl_sink_fill(sink, 0, decode, file.data, header.splats, error);
}
