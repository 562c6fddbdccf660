/* The figures of one job, as results.json holds them. docs/results.md defines each. */
#ifndef SL_APP_EXPERIMENT_FIGURES_H
#define SL_APP_EXPERIMENT_FIGURES_H

#include "app/experiment/audit.h"
#include "app/experiment/experience.h"
#include "app/experiment/quality.h"
#include "app/setup.h"

/* Start it zeroed. */
typedef struct sl_measures {
    sl_summary summary;
    double *stage_ms[SL_STAGE_COUNT];
    uint32_t stage_count[SL_STAGE_COUNT];
    sl_mean splats, overdraw, coverage;
    uint64_t scene_bytes, peak_demand_bytes, peak_rss_bytes;
    sl_quality quality;
    sl_experience experience;
    sl_audit audit;
    sl_frame_report unsatisfiable; /* the worst such frame, or zeroes */
    uint32_t lost_tiles;           /* the most in a frame */
} sl_measures;

/* These fail only without memory. */

/* Adds the numbers that every job has. Sorts the stage times. */
bool sl_figures_put(cJSON *figures, sl_measures *measures);

/* Those, and what its plugins counted, from a closed session. */
cJSON *sl_figures_json(const sl_session *session, sl_measures *measures);

/* Adds `state`, `failed_check` and `demand_hash`. */
bool sl_outcome_put(cJSON *object, const sl_measures *measures);

/* Fully resolved. */
cJSON *sl_settings_json(const sl_setup *setup, const sl_scene *scene, const sl_session *session);

/* What `info --json` prints. */
cJSON *sl_scene_json(const sl_scene_info *scene);

#endif
