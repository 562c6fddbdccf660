/* A job in a process of its own. order.c sends it off, and cmd_job.c carries it out. */
#ifndef SL_APP_EXPERIMENT_ORDER_H
#define SL_APP_EXPERIMENT_ORDER_H

#include "app/experiment/jobs.h"
#include "app/output.h"

#include <stdatomic.h>

/* Memory that the two processes share. A config may hold credentials, so it is in no file and on no
 * command line. */
typedef struct sl_order {
    int record, log; /* descriptors to write to */
    sl_identity identity;
    bool keeps_detail, may_stop_early;
    char folder[PATH_MAX];      /* for reference pictures */
    uint64_t peak_demand_bytes; /* as in sl_flight */

    /* From the job. It may be a wreck, so each text is read only up to its size. */
    atomic_uint beats, percent;
    char work[64];
    char culprit[128]; /* the plugin in which it stopped, if that is known */
    bool has_finished;
    sl_error error;

    char config[]; /* JSON */
} sl_order;

/* Start it zeroed. */
typedef struct sl_delivery {
    sl_buffer record, log;
    sl_error failure; /* its status is SL_OK if there is none */
} sl_delivery;

/* What each job hands on to the next. Start it zeroed. */
typedef struct sl_baton {

    /* Finding it takes a third of a replay, and compared jobs mostly share it. */
    uint64_t peak_demand_bytes, demand_key;
} sl_baton;

/* False only for a failure that is not the job's. */
bool sl_order_job(const sl_jobs *jobs, uint32_t number, sl_baton *baton, const char *folder,
                  sl_delivery *delivery, sl_error *error);
void sl_delivery_free(sl_delivery *delivery);

#endif
