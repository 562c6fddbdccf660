/* splatloom-bench: the rows of scripts/bench that need the C API. */
#ifndef SL_BENCH_BENCH_H
#define SL_BENCH_BENCH_H

#include <splatloom/splatloom.h>

/* ---- main.c ---- */

enum { SL_BENCH_VIEWS = 9 };

typedef struct sl_bench_row {
    const char *work;
    double splats; /* on average */
    uint32_t threads;
    double ours_ms[SL_BENCH_VIEWS], peer_ms[SL_BENCH_VIEWS];
} sl_bench_row;

void sl_bench_print(const sl_bench_row *row);

/* Zeroed, and on huge pages as the session's memory is. It lives until the process ends, which is
 * at once if there is none. */
void *sl_bench_array(size_t count, size_t size);

/* ---- source.c: a scene read straight from its adapter, with the levels that splatloom builds */

typedef struct sl_bench_source {
    sl_settings *settings;
    sl_instance *adapter;
    sl_scene_info scene;
} sl_bench_source;

/* Close it after a failure too. */
bool sl_bench_open(sl_context *context, const char *name, sl_bench_source *source, sl_error *error);
void sl_bench_close(sl_bench_source *source);

/* Fills a load's pages with the tile that its ticket names, and waits. It uses its own port. */
bool sl_bench_load(const sl_bench_source *source, sl_load load);

/* From one seeded point to another, in the part of the scene that matters. */
sl_camera sl_bench_camera(const sl_scene_info *scene, unsigned short seed[3]);

/* ---- mosaic.c ---- */

/* The adapter "mosaic": copies of one scene, side by side on the ground, with at least this many
 * tiles between them. */
enum { SL_MOSAIC_TILES = 100000 };
const sl_plugin *sl_mosaic_of(const sl_bench_source *source);

/* ---- kernels.c and planning.c: each prints its rows ---- */

bool sl_bench_kernels(sl_context *context, const sl_bench_source *source, sl_kind kind,
                      const char *isa, sl_error *error);
bool sl_bench_planning(sl_context *context, const sl_bench_source *source, sl_error *error);

#endif
