/* The .loom file. docs/loom.md specifies it; these structs are its bytes. */
#ifndef SL_FORMATS_LOOM_H
#define SL_FORMATS_LOOM_H

#include "formats/fetch.h"

#include <splatloom/adapter.h>

#define SL_LOOM_MAGIC "\x89LOOM\r\n\x1a"

enum {
    SL_LOOM_VERSION = 1,
    SL_LOOM_TILES_OFFSET = 4096,
    SL_LOOM_MAX_TILES = 1 << 23,
    SL_LOOM_MAX_TILE_SPLATS = 1 << 16,
    SL_LOOM_ANTIALIASED = 1, /* flags */
    SL_LOOM_HAS_VIEWPOINT = 2
};

typedef struct sl_loom_header {
    char magic[8];
    uint32_t version, flags, sh_degree, tile_count;
    uint64_t splats, skipped;
    uint64_t index_offset, index_checksum;
    uint64_t stamp;
    double mean_opacity;
    double origin[3], min[3], max[3], focus_min[3], focus_max[3], up[3], eye[3], target[3];
    char source_format[16];
    uint64_t checksum;
} sl_loom_header;

typedef struct sl_loom_entry {
    sl_bounds bounds;
    float error;
    uint32_t first_child, child_count, splat_count, reserved;
    uint64_t offset, checksum;
} sl_loom_entry;

static_assert(sizeof(sl_loom_header) == 288 && sizeof(sl_loom_entry) == 64 &&
                  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "docs/loom.md");

/* Writes the index at `end`, where the tiles end, and then the header. */
bool sl_loom_finish(int descriptor, const sl_scene_info *scene, uint64_t stamp,
                    const sl_loom_entry *entries, uint64_t end, sl_error *error);

typedef struct sl_loom {
    const sl_host *host;
    int descriptor;  /* or -1, */
    const char *url; /* for one on a server */
    sl_loom_header header;
    sl_scene_info info;
    sl_loom_entry *entries;
} sl_loom;

/* Reads the header, and unless facts_only the index. Owns the descriptor, even on failure. */
bool sl_loom_open(sl_loom *loom, const sl_host *host, int descriptor, bool facts_only,
                  sl_error *error);

/* The same by a path or URL, which it keeps. */
bool sl_loom_open_source(sl_loom *loom, const sl_host *host, sl_fetch *fetch, const char *source,
                         bool facts_only, sl_error *error);
void sl_loom_close(sl_loom *loom); /* accepts one that is zeroed */

/* Reads a tile straight into its pages, from any thread. A failure has a message. */
sl_outcome sl_loom_read_tile(const sl_loom *loom, sl_fetch *fetch, const sl_load *load,
                             sl_error *error);

#endif
