/* results.json. docs/results.md describes it. */
#ifndef SL_APP_RESULTS_H
#define SL_APP_RESULTS_H

#include "app/audit.h"
#include "app/experiment.h"
#include "app/quality.h"

enum { SL_RESULTS_FORMAT = 1 };

/* Of the values that are not NAN. */
typedef struct sl_mean {
    double sum, count;
} sl_mean;

static inline void sl_mean_add(sl_mean *mean, double value) {
    if (!isnan(value)) {
        *mean = (sl_mean){mean->sum + value, mean->count + 1};
    }
}

/* What a run measures beside the session's own figures. */
typedef struct sl_measures {
    double *stage_ms[SL_STAGE_COUNT];
    uint32_t stage_count[SL_STAGE_COUNT];
    sl_mean splats, overdraw, coverage;
    uint64_t peak_demand_bytes;
    sl_quality quality;
    sl_audit audit;
    sl_frame_report unsatisfiable; /* the worst such frame, or zeroes */
    uint32_t lost_tiles;           /* the most in a frame */
    uint64_t peak_rss_bytes;
} sl_measures;

/* Each of these returns NULL without memory. */

/* One entry of `runs`, from a closed session. Sorts the stage times. */
cJSON *sl_results_run(const sl_run_plan *plan, const sl_scene *scene, const sl_session *session,
                      sl_measures *measures);

/* The whole file. Takes ownership of `runs`, an array of those entries. */
cJSON *sl_results_make(const sl_app *app, const sl_experiment *experiment, cJSON *runs);

/* What `info --json` prints. */
cJSON *sl_scene_json(const sl_scene_info *scene);

#endif
