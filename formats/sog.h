/* One SOG image set of version 1, 2 or 3, as specified in PlayCanvas's user manual. */
#ifndef SL_FORMATS_SOG_H
#define SL_FORMATS_SOG_H

#include "base/json.h"
#include "formats/bundle.h"
#include "formats/reader.h"

enum {
    SL_SOG_MEANS_LOW,
    SL_SOG_MEANS_HIGH,
    SL_SOG_SCALES,
    SL_SOG_QUATS,
    SL_SOG_SH0,
    SL_SOG_CENTROIDS,
    SL_SOG_LABELS,
    SL_SOG_IMAGES
};

enum { SL_SOG_MAX_SPLATS = 16383 * 16383 }; /* the largest WebP */

typedef struct sl_sog_image {
    const char *name;
    uint8_t head[SL_PEEK_BYTES];
    sl_bytes file;
    uint8_t *rgba;
    uint32_t width, height;
    bool decoded;
} sl_sog_image;

typedef struct sl_sog {
    sl_bundle bundle;
    cJSON *meta;
    uint32_t version, count, palette_count;
    uint32_t sh_degree, stored_sh_degree;
    bool antialiased;
    uint64_t source_bytes;
    double mins[3], maxs[3];
    double high_factors[3][256], low_factors[3][256];
    float scale_books[3][256], colour_books[3][256], opacity_book[256], sh_book[256];
    uint32_t image_count;
    sl_sog_image images[SL_SOG_IMAGES];
} sl_sog;

/* Reads the meta.json and checks that the images exist. Keeps `path`. Close it after a failure
 * too. */
bool sl_sog_open(sl_sog *sog, const sl_host *host, sl_fetch *fetch, const char *path,
                 sl_error *error);

/* What an open one tells without its images. */
sl_bounds sl_sog_bounds(const sl_sog *sog);
uint64_t sl_sog_decoded_bytes(const sl_sog *sog);

/* Decodes the images, after which sl_sog_centre works and, unless centres_only, sl_sog_decode. */
bool sl_sog_load(sl_sog *sog, bool centres_only, sl_error *error);
void sl_sog_close(sl_sog *sog);

void sl_sog_centre(const sl_sog *sog, uint64_t index, float centre[3]);

/* An sl_decoder for a loaded sl_sog. Coefficients above its SH degree are zeroed. */
void sl_sog_decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats);

/* Whether a meta.json or lod-meta.json says so. */
bool sl_sog_is_antialiased(const cJSON *meta);

#endif
