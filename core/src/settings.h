#ifndef SL_SETTINGS_H
#define SL_SETTINGS_H

#include "base/json.h"

#include <splatloom/splatloom.h>
#include <sys/param.h>

/* A plugin with its parameters. */
typedef struct sl_choice {
    const sl_plugin *plugin; /* NULL if none was chosen */
    sl_value *values;
} sl_choice;

typedef struct sl_link {
    double latency_s, jitter_s, bytes_per_s;
    double reorder_rate, failure_rate;
    uint32_t parallel;
    uint64_t seed;
    uint32_t most_parallel; /* that `parallel` may be raised to */
} sl_link;

typedef struct sl_job_settings {
    bool async;
    double deadline_s; /* INFINITY without `async` */
    double turn_rad, move_share;
    uint32_t batch_slots;
    double delay_s, jitter_s, s_per_splat;
    uint64_t seed;
} sl_job_settings;

typedef enum sl_budget_unit { SL_IN_BYTES, SL_IN_SCENES, SL_IN_PEAK_DEMANDS } sl_budget_unit;

enum { SL_MAX_LISTED_ADAPTERS = 16 };

struct sl_settings {
    sl_context *context;
    cJSON *resolved;
    sl_choice choices[SL_KIND_COUNT];
    const sl_plugin *listed_adapters[SL_MAX_LISTED_ADAPTERS]; /* if any, only these are asked */
    uint32_t listed_count;
    sl_budget_unit budget_unit;
    double budget;
    double working_share;
    double detail_px;
    uint64_t max_splats;
    double revisit_s;
    sl_link link;
    sl_job_settings jobs;
    bool wall_clock, replay;
    uint32_t threads;
    float background[3];
};

/* Reads `plugin`'s parameters from `object`, which may be NULL, and notes them in `resolved`. The
 * caller frees choice->values, after a failure too. */
bool sl_choice_read(const sl_plugin *plugin, const cJSON *object, cJSON *resolved,
                    sl_choice *choice, sl_error *error);

#endif
