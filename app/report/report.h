/* report.html: one file, with no script, that works offline. */
#ifndef SL_APP_REPORT_H
#define SL_APP_REPORT_H

#include "app/runner.h"

/* `runs` follows the experiment's. */
void sl_report_write(const sl_experiment *experiment, const cJSON *results,
                     const sl_run_result *runs, FILE *out);

#endif
