/* Readers turn a source into plain splats, and push them into a sink. Their messages leave the
 * source's name to the caller. */
#ifndef SL_FORMATS_READER_H
#define SL_FORMATS_READER_H

#include "formats/fetch.h"

#include <limits.h>
#include <splatloom/adapter.h>
#include <splatloom/splat.h>
#include <sys/param.h>

#define SL_SH_NOTICE "spherical harmonics above degree 3 are left out"
#define SL_MAX_SOURCE_SPLATS 4000000000U

enum { SL_SINK_BATCH = 64, SL_SINK_STEP = 1 << 19 };

typedef struct sl_sink sl_sink;
struct sl_sink {
    const sl_host *host;
    /* The header has format, splats (all that will be put), sh_degree and antialiased, and where
     * the reader knows them origin, up and the viewpoint. */
    bool (*begin)(sl_sink *sink, const sl_scene_info *header, sl_error *error);
    /* Up to SL_SINK_BATCH splats, valid or not, from any thread. */
    void (*put)(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count);
    /* Optional. Every splat before `end` has been put, and at most SL_SINK_STEP since the last
     * call. */
    bool (*flush)(sl_sink *sink, uint64_t end, sl_error *error);
    uint64_t total;  /* set by sl_sink_begin */
    bool is_part;    /* of a larger scene, whose reader tells the progress */
    sl_bytes mapped; /* the file that is being decoded, which is shed after each step; or none */
    sl_fetch *fetch; /* of a remote source; sl_read_file makes one if there is none */
};

typedef bool (*sl_reader)(const char *source, sl_sink *sink, sl_error *error);

static inline uint32_t sl_sh_kept(uint32_t stored_degree) {
    return MIN(stored_degree, SL_MAX_SH_DEGREE);
}

/* The header may have the SH degree that the file stores: it is cut, with a notice. */
bool sl_sink_begin(sl_sink *sink, const sl_scene_info *header, sl_error *error);

/* Decodes splats first..first+count-1 of a reader's own numbering. Must be thread-safe. */
typedef void (*sl_decoder)(const void *context, uint64_t first, uint32_t count, sl_splat *splats);

/* Decodes splats 0..count-1 on all threads, and puts them from `place`, where the last call ended.
 */
bool sl_sink_fill(sl_sink *sink, uint64_t place, sl_decoder decode, const void *context,
                  uint64_t count, sl_error *error);

typedef enum sl_format {
    SL_FORMAT_UNKNOWN,
    SL_FORMAT_LFS_POINTER,
    SL_FORMAT_PLY,
    SL_FORMAT_DOT_SPLAT,
    SL_FORMAT_KSPLAT,
    SL_FORMAT_SPZ,
    SL_FORMAT_GLTF,
    SL_FORMAT_SOG,
    SL_FORMAT_STREAMED_SOG,
    SL_FORMAT_TILESET,
    SL_FORMAT_LOOM
} sl_format;

#define SL_FORMAT_NAMES                                                                            \
    "PLY, SPZ, SOG, streamed SOG, glTF, GLB, 3D Tiles, .splat, .ksplat and .loom"

/* The source itself, or if it is a folder that holds one scene, that scene's file. */
void sl_scene_file(const char *source, char path[PATH_MAX]);

/* Whether the source's name, or that of a folder's index, ends so. It reads no file. */
bool sl_scene_is_named(const char *source, const char *ending);

/* Of a remote source it reads only the start. A local one that cannot be read is of no format. */
bool sl_detect(sl_fetch *fetch, const char *source, sl_format *format, sl_error *error);

/* Any of the formats below; of those with levels, the finest. */
bool sl_read_file(const char *source, sl_sink *sink, sl_error *error);

bool sl_read_loom(const char *path, sl_sink *sink, sl_error *error);
bool sl_read_ply(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_dot_splat(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_ksplat(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_spz(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_sog(const char *path, sl_sink *sink, sl_error *error);
bool sl_read_streamed_sog(const char *path, sl_sink *sink, sl_error *error);
bool sl_read_tileset(const char *path, sl_bytes file, sl_sink *sink, sl_error *error);

/* The format has no signature, but its header is mostly padding. */
bool sl_is_ksplat(sl_bytes file);

/* Whether a source is sl_read_synthetic's to read or to refuse. */
bool sl_is_synthetic(const char *source);

/* "synthetic:museum", with an optional "?splats=N&seed=N". */
bool sl_read_synthetic(const char *source, sl_sink *sink, sl_error *error);

#endif
