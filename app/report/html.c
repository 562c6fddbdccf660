#include "app/report/html.h"

bool sl_report_html(const cJSON *results, const cJSON *details, FILE *out, sl_error *error) {
    (void)results;
    (void)details;
    (void)error;
    (void)fputs("<!doctype html>\n<title>splatloom</title>\n", out);
    return true;
}
