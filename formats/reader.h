/* Readers turn a source into plain splats, and push them into a sink. Their messages leave the
 * source's name to the caller. */
#ifndef SL_FORMATS_READER_H
#define SL_FORMATS_READER_H

#include "base/file.h"

#include <splatloom/adapter.h>
#include <splatloom/splat.h>

#define SL_MAX_SOURCE_SPLATS 4000000000U

typedef struct sl_source_header {
    /* The reader fills format, splats (all that it will put), sh_degree and antialiased, and where
     * it knows them origin, up and the viewpoint. */
    sl_scene_info info;
    uint64_t source_bytes; /* 0 if nothing is read */
} sl_source_header;

typedef struct sl_sink sl_sink;
struct sl_sink {
    const sl_host *host;
    bool (*begin)(sl_sink *sink, const sl_source_header *header, sl_error *error);
    /* From any thread and in any order, each splat once, valid or not. */
    void (*put)(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count);
    uint64_t total; /* set by sl_sink_begin */
};

bool sl_sink_begin(sl_sink *sink, const sl_source_header *header, sl_error *error);

/* Decodes splats first..first+count-1 of a reader's own numbering. Must be thread-safe. */
typedef void (*sl_decoder)(const void *context, uint64_t first, uint32_t count, sl_splat *splats);

/* Decodes `count` splats from `first` on all threads, and puts them at `place` and up. */
void sl_sink_fill(sl_sink *sink, uint64_t place, sl_decoder decode, const void *context,
                  uint64_t first, uint64_t count);

/* Any of the formats below, or a folder that holds a SOG. */
bool sl_read_file(const char *path, sl_sink *sink, sl_error *error);

bool sl_read_ply(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_dot_splat(sl_bytes file, sl_sink *sink, sl_error *error);
bool sl_read_sog(const char *path, sl_sink *sink, sl_error *error);
bool sl_read_streamed_sog(const char *path, sl_sink *sink, sl_error *error);

/* "synthetic:museum", with an optional "?splats=N&seed=N". */
bool sl_read_synthetic(const char *source, sl_sink *sink, sl_error *error);

#endif
