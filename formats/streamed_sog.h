/* The index of a streamed SOG (lod-meta.json), as specified in PlayCanvas's user manual. */
#ifndef SL_FORMATS_STREAMED_SOG_H
#define SL_FORMATS_STREAMED_SOG_H

#include "formats/sog.h"

enum { SL_SOG_MAX_LEVELS = 32 };

/* One image set, which holds runs of many leaves. */
typedef struct sl_sog_chunk {
    char *name; /* as messages show it */
    char *path;
    bool surveyed; /* its meta.json has been read, which sets the rest */
    bool broken;   /* or could not be, but its tiles have coarser ones to stand in for them */
    uint32_t count, sh_degree;
    bool antialiased;
    bool is_cut; /* to SH degree 3 */
    uint64_t source_bytes, decoded_bytes;
    sl_bounds bounds;
} sl_sog_chunk;

typedef struct sl_sog_run {
    uint32_t chunk, offset, count;
} sl_sog_run;

typedef struct sl_streamed_sog {
    const sl_host *host;
    sl_fetch *fetch; /* while it is opened or read as a whole */
    cJSON *meta;
    const cJSON *tree;
    sl_sog_chunk *chunks; /* those of `filenames`, then the environment */
    uint32_t file_count;
    uint32_t asked_count; /* chunks that were surveyed one by one, as the tree needed them */
    bool is_cut;          /* a chunk in use is */
    sl_scene_info info;   /* format, and of the chunks in use sh_degree and antialiased */
} sl_streamed_sog;

/* Close it after a failure too. */
bool sl_streamed_open(sl_streamed_sog *scene, const sl_host *host, sl_fetch *fetch,
                      const char *path, sl_error *error);
void sl_streamed_close(sl_streamed_sog *scene);

/* A leaf's run at one level, surveyed and checked against its chunk. Its count is 0 if it has none.
 * If it is `dispensable`, a chunk that cannot be opened is no failure until it is loaded. */
bool sl_streamed_run(sl_streamed_sog *scene, const cJSON *node, uint32_t level, bool dispensable,
                     sl_sog_run *run, sl_error *error);

/* The same for the environment. */
bool sl_streamed_environment(sl_streamed_sog *scene, sl_sog_run *run, sl_error *error);

/* Opens and decodes a surveyed chunk. Close the sog after a failure too. */
bool sl_streamed_load(const sl_streamed_sog *scene, sl_fetch *fetch, uint32_t index,
                      bool centres_only, sl_sog *sog, sl_error *error);

#endif
