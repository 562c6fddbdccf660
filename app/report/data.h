/* What the report's scripts read: the type Data of page.js. */
#ifndef SL_APP_REPORT_DATA_H
#define SL_APP_REPORT_DATA_H

#include "app/report/summary.h"

/* The most base64 of pictures. Each run's worst frame has its turn before any second worst. */
enum { SL_REPORT_PICTURE_BYTES = 16 << 20 };

/* It refers to the two, and must be deleted before them. NULL without memory. */
cJSON *sl_report_data(const cJSON *results, const cJSON *details);

const char *sl_tone_name(sl_tone tone); /* its class in report.css */

/* The bytes at the start of a line that say the verdict, before its figures; 0 for other lines. */
size_t sl_verdict_bytes(sl_tone tone, const char *line);

#endif
