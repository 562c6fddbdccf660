#ifndef SL_SESSION_H
#define SL_SESSION_H

#include "pipeline.h"

#include <splatloom/prefetch.h>

struct sl_session {
    const sl_scene *scene;
    const sl_settings *settings;
    char *resolved_settings;
    sl_instance *instances[SL_ADAPTER]; /* by kind; the adapter is the scene's */
    sl_memory memory;
    sl_counters counters;
    bool started_up; /* has had something to draw */
    bool closed;

    sl_view views[SL_RECENT_VIEWS]; /* the latest first */
    uint32_t view_count;
    double working_share;
    sl_limits limits;
    sl_demand demand;
    uint64_t demand_hash;
    sl_demand forecast; /* for the prefetch plugin's questions */
    uint32_t *prefetch_tiles;

    sl_residency residency;
    sl_pipeline pipeline;
};

#endif
