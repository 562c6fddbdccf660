/* The results of the jobs that a folder keeps. docs/results.md describes the files. */
#ifndef SL_APP_REPORT_RESULTS_H
#define SL_APP_REPORT_RESULTS_H

#include "base/json.h"

/* Writes the four files and prints the summary. False also if the results hold a failure. Sets
 * *results for the caller to delete, unless they could not be gathered. */
bool sl_results_publish(const char *folder, const cJSON *plan, cJSON **results, sl_error *error);

#endif
