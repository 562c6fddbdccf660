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

/* The process's resident memory; 0 if that cannot be read. */
uint64_t sl_resident_bytes(void);

/* Each in the order of the frames. A row may come later than the events, which it does not read. */
void sl_trace_events(sl_trace *trace, const sl_frame_report *report);
void sl_trace_row(const sl_trace *trace, double time_s, const sl_frame_report *report,
                  uint64_t rss_bytes);
void sl_trace_free(sl_trace *trace);

#endif
