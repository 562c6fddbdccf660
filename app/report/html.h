/* report.html: one file that works offline, made from saved results alone. */
#ifndef SL_APP_REPORT_HTML_H
#define SL_APP_REPORT_HTML_H

#include <cJSON.h>
#include <splatloom/error.h>

/* Later runs are given no detail, which would take too much memory here and in the browser. */
enum { SL_REPORT_DETAILS = 1000 };

/* `details` is an array that follows the results' `runs`: what sl_detail_json gave for each, or
 * null. A failure to write is left in `out`. */
bool sl_report_html(const cJSON *results, const cJSON *details, FILE *out, sl_error *error);

#endif
