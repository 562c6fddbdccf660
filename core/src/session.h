#ifndef SL_SESSION_H
#define SL_SESSION_H

#include "pipeline.h"

#include <splatloom/prefetch.h>

struct sl_session {
    const sl_settings *settings;
    const sl_settings *chosen[SL_ADAPTER]; /* by kind: those that choose its plugin */
    char *resolved_text;
    double working_share;
    sl_memory memory;
    sl_counters counters;
    sl_summary peaks; /* its byte figures, for scenes and plugins that have gone */
    uint64_t demand_hash;
    sl_residency residency;
    sl_relay relay;

    sl_pose pose;
    sl_view views[SL_RECENT_VIEWS]; /* the latest first */
    uint32_t view_count;            /* 0 makes the next frame start an epoch */

    bool was_early; /* the last frame */

    /* The rest belongs to the scene. */
    const sl_scene *scene;
    sl_instance *instances[SL_ADAPTER]; /* by kind; the adapter is the scene's */
    sl_demand demand;
    uint64_t demand_budget_bytes; /* that it was selected for; 0 once the camera has moved */
    sl_demand forecast;           /* for the prefetch plugin's questions */
    uint32_t *prefetch_tiles;
    bool has_foreseen;
    bool is_sparse; /* the last frame showed the proxy or a thinned list */
    sl_canvas canvas;
    sl_pipeline pipeline;
    bool has_drawn,
        has_base; /* at some time: any splat, and all of the coarsest level that can be had */
};

static inline sl_limits sl_session_limits(const sl_session *session) {
    return (sl_limits){(uint64_t)((double)session->residency.budget_bytes * session->working_share),
                       session->settings->max_splats, session->settings->detail_px,
                       session->residency.budget_bytes};
}

/* report.c: the first starts a report from the frame's plan, and the second counts a whole one. */
void sl_report_plan(sl_session *session, sl_frame_report *report);
void sl_report_count(sl_session *session, const sl_frame_report *report);

/* False, with the reason, for an eviction policy that needs the demand to come. */
bool sl_is_online(const sl_instance *eviction, sl_error *error);

#endif
