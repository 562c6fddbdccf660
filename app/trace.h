/* frames.csv and events.jsonl. */
#ifndef SL_APP_TRACE_H
#define SL_APP_TRACE_H

#include "app/output.h"

#include <splatloom/splatloom.h>

/* Start it zeroed. */
typedef struct sl_trace {
    sl_buffer frames, events;
    uint32_t run;
    const char *variant;
    char *variant_json;
    sl_budget_state state;
} sl_trace;

bool sl_trace_open(sl_trace *trace, sl_error *error);
bool sl_trace_begin_run(sl_trace *trace, uint32_t run, const char *variant, sl_error *error);

/* Returns the process's resident memory, which it also writes; 0 if that cannot be read. */
uint64_t sl_trace_frame(sl_trace *trace, double time_s, const sl_frame_report *report);
void sl_trace_free(sl_trace *trace);

#endif
