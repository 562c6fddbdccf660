/* frames.csv and events.jsonl. */
#ifndef SL_APP_REPORT_TRACE_H
#define SL_APP_REPORT_TRACE_H

#include "app/experiment/log.h"
#include "app/output.h"

/* Start it zeroed. */
typedef struct sl_trace {
    sl_buffer frames, events;
} sl_trace;

bool sl_trace_open(sl_trace *trace, sl_error *error);
bool sl_trace_add(sl_trace *trace, sl_log log, uint32_t run, const char *variant, uint32_t repeat,
                  sl_error *error);
void sl_trace_free(sl_trace *trace);

#endif
