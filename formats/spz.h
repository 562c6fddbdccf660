/* Niantic's SPZ, as the README of nianticlabs/spz specifies it: versions 1 to 3 in one gzip
 * stream, and version 4 with a zstd stream for each attribute. */
#ifndef SL_FORMATS_SPZ_H
#define SL_FORMATS_SPZ_H

#include "formats/reader.h"

enum {
    SL_SPZ_CENTRES,
    SL_SPZ_OPACITIES,
    SL_SPZ_COLOURS,
    SL_SPZ_SCALES,
    SL_SPZ_ROTATIONS,
    SL_SPZ_SH,
    SL_SPZ_STREAMS
};

typedef struct sl_spz {
    sl_bytes file;
    uint32_t version, count;
    uint32_t sh_degree; /* as stored: up to 4 */
    bool antialiased, has_extensions;
    float unit;                      /* of the fixed-point centres */
    uint32_t widths[SL_SPZ_STREAMS]; /* bytes for each splat */
    uint64_t unpacked_bytes;         /* of all streams */
    uint8_t *memory;                 /* this and the streams are set by sl_spz_load */
    const uint8_t *streams[SL_SPZ_STREAMS];
} sl_spz;

/* Reads the header, and holds nothing but `file`. */
bool sl_spz_open(sl_spz *spz, sl_bytes file, sl_error *error);

/* Unpacks the streams. Unload after a failure too. */
bool sl_spz_load(sl_spz *spz, const sl_host *host, sl_error *error);
void sl_spz_unload(sl_spz *spz, const sl_host *host);

/* An sl_decoder for a loaded sl_spz. Coefficients above its SH degree are zeroed. */
void sl_spz_decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats);

#endif
