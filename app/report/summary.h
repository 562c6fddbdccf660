/* results.json in words, for the terminal, the report and the tables. */
#ifndef SL_APP_REPORT_SUMMARY_H
#define SL_APP_REPORT_SUMMARY_H

#include "app/experiment/group.h"

#define SL_NOT_RUN "has not been run"
#define SL_EXACT "exact"

typedef enum sl_tone { SL_PLAIN, SL_BETTER, SL_WORSE, SL_UNCLEAR, SL_FAULT } sl_tone;

/* Gets plain text, a line at a time. */
typedef struct sl_lines {
    void (*write)(void *user, sl_tone tone, const char *line);
    void *user;
} sl_lines;

SL_PRINTF(3, 4) void sl_say(sl_lines lines, sl_tone tone, const char *format, ...);

/* Adds 1 to the uint32_t that is its `user`. */
void sl_count_line(void *count, sl_tone tone, const char *line);

/* A long group has too many runs to give each a column and sentences of its own. */
bool sl_group_is_long(const cJSON *results, sl_group group);

/* What tells a run from the others in its group. */
const char *sl_run_label(const cJSON *results, const cJSON *run);

/* What was run, and what a reader must know before believing the table. */
void sl_group_heading(const cJSON *results, sl_group group, sl_lines lines);
void sl_group_notes(const cJSON *results, sl_group group, sl_lines lines);

/* verdicts.c */

typedef struct sl_verdict {
    sl_tone tone;
    char change[40];   /* "-12.3%" or "=" */
    char interval[80]; /* "-14.0% to -10.1%", SL_EXACT or "" */
    char words[120];   /* "better", "no verdict: ..." or "" */
} sl_verdict;

/* Of one of `comparisons` or `overall`. All is empty for NULL, or a figure that it lacks. */
sl_verdict sl_verdict_of(const sl_metric_row *row, const cJSON *comparison);

/* The verdicts on the main figures, and why any has none. Those of a long group are counted. */
void sl_group_verdicts(const cJSON *results, sl_group group, sl_lines lines);

/* The same across the sweep, and then the failed jobs and the expectations. It may say nothing. */
void sl_overall_lines(const cJSON *results, sl_lines lines);

/* False, with the first fault, if a job failed or an expectation was not met. */
bool sl_all_passed(const cJSON *results, sl_error *error);

#endif
