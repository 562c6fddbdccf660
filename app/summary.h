/* The results for people: the table on the terminal, and the words that it shares with the report.
 */
#ifndef SL_APP_SUMMARY_H
#define SL_APP_SUMMARY_H

#include "app/experiment.h"
#include "app/metrics.h"

/* Start `group` zeroed. False after the last. */
bool sl_group_next(const sl_experiment *experiment, const cJSON *results, sl_group *group);

/* What tells a run from the others in its group. */
const char *sl_run_label(const sl_experiment *experiment, uint32_t index);

/* Gets plain text, a line at a time. */
typedef void (*sl_line_writer)(FILE *out, const char *line);

/* What was run, and what a reader must know before believing the table. */
void sl_group_heading(const sl_experiment *experiment, sl_group group, FILE *out,
                      sl_line_writer write);
void sl_group_notes(const sl_experiment *experiment, const cJSON *results, sl_group group,
                    FILE *out, sl_line_writer write);

void sl_summary_print(const sl_experiment *experiment, const cJSON *results, FILE *out);

#endif
