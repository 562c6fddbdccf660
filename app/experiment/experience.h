/* What someone flying the path would have met with: missing detail, waits after turns, tiles loaded
 * again, and prefetch that came to nothing. docs/results.md defines each figure. */
#ifndef SL_APP_EXPERIMENT_EXPERIENCE_H
#define SL_APP_EXPERIMENT_EXPERIENCE_H

#include "app/json.h"
#include "app/output.h"
#include "app/statistics.h"

#include <splatloom/splatloom.h>

/* Start it zeroed. */
typedef struct sl_experience {
    double bytes_per_s, latency_s;
    uint32_t frames;
    double last_s, last_direction[3];

    double warm_from_s;
    sl_mean missing, missing_warm;

    double swept_deg; /* since the camera began to turn fast */
    double turn_end_s, waited_s;
    bool is_waiting;
    uint32_t turns, turns_never_sharp; /* the last turn is not yet among the second, */
    double wait_sum_s, longest_wait_s; /* nor in these */

    struct sl_tile_past *tiles;
    uint32_t *early; /* the tiles that may be prefetched and still unused */
    uint32_t early_count;
    uint64_t prefetched_bytes, wasted_bytes, unused_bytes;
    sl_buffer reloads_s; /* doubles: from each eviction to the tile's return */
} sl_experience;

/* The link's figures set the length of the cold start. Free it after a failure too. */
bool sl_experience_begin(sl_experience *self, uint32_t tile_count, double bytes_per_s,
                         double latency_s, sl_error *error);

/* For each frame, while its events are valid. `session` is only asked which tiles stand in. */
void sl_experience_frame(sl_experience *self, const sl_session *session, const sl_frame *frame,
                         const sl_frame_report *report, double missing_detail);

/* Adds the figures to a run's `quality`. False without memory. */
bool sl_experience_put(sl_experience *self, cJSON *quality);
void sl_experience_free(sl_experience *self);

#endif
