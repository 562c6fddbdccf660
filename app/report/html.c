#include "app/report/html.h"

#include "app/experiment/thumbnail.h"
#include "app/report/data.h"
#include "budget.js.h"
#include "chart.min.js.h"
#include "charts.js.h"
#include "frames.js.h"
#include "main.js.h"
#include "map.js.h"
#include "page.js.h"
#include "report.css.h"
#include "series.js.h"
#include "tables.js.h"

#include <stdlib.h>
#include <zlib.h>

static const char *const scripts[] = {chart_min_js, page_js,   charts_js, tables_js, budget_js,
                                      series_js,    frames_js, map_js,    main_js};

/* All text from a config, a file or a plugin goes through here, or is in the packed data. */
static void write_text(FILE *out, const char *text, size_t size) {
    for (const char *end = text + size; text < end; text++) {
        if (strchr("<>&", *text)) {
            (void)fprintf(out, "&#%d;", *text);
        } else {
            (void)fputc(*text, out);
        }
    }
}

static void element(FILE *out, const char *before, const char *text, const char *after) {
    (void)fputs(before, out);
    write_text(out, text, strlen(text));
    (void)fputs(after, out);
}

static void paragraph(void *out, sl_tone tone, const char *line) {
    (void)fprintf(out, "<p class=\"%s\"><strong>", sl_tone_name(tone));
    write_text(out, line, sl_verdict_bytes(tone, line));
    element(out, "</strong>", line + sl_verdict_bytes(tone, line), "</p>\n");
}

/* These need no script, so they also show in a preview that runs none. */
static void write_verdicts(const cJSON *results, int runs, FILE *out) {
    const sl_lines lines = {paragraph, out};
    (void)fputs("<h2>Verdict</h2>\n<div class=\"verdicts\">\n", out);
    sl_group first = {0};
    if (runs == 1) {
        paragraph(out, SL_PLAIN,
                  "One run has nothing to be compared with: add \"variants\" or a \"sweep\".");
    } else if (sl_group_next(results, &first) && first.count == (uint32_t)runs) {
        sl_group_verdicts(results, first, lines);
    }
    sl_overall_lines(results, lines);
    (void)fputs("</div>\n", out);
}

/* Deflated and in base64, which no text in it can break out of. */
static char *packed_data(const cJSON *results, const cJSON *details) {
    cJSON *data = sl_report_data(results, details);
    char *text = cJSON_PrintUnformatted(data);
    cJSON_Delete(data);
    const size_t text_size = text ? strlen(text) : 0;
    uLongf size = compressBound(text_size);
    uint8_t *deflated = text ? malloc(size) : NULL;
    char *packed = deflated && compress(deflated, &size, (uint8_t *)text, text_size) == Z_OK
                       ? sl_base64(deflated, size)
                       : NULL;
    free(deflated);
    cJSON_free(text);
    return packed;
}

bool sl_report_html(const cJSON *results, const cJSON *details, FILE *out, sl_error *error) {
    char *data = packed_data(results, details);
    if (!data) {
        return SL_NO_MEMORY(error);
    }
    const char *name = sl_result_text(results, "name");
    element(out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "img-src data:; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
            name, " - splatloom</title>\n");
    (void)fprintf(out, "<style>\n%s</style></head><body>\n", report_css);
    element(out, "<header><h1>", name, "</h1>\n");
    const int runs = cJSON_GetArraySize(sl_json_get(results, "runs"));
    (void)fprintf(out, "<p>%d run%s of splatloom ", runs, runs == 1 ? "" : "s");
    element(out, "", sl_result_text(results, "machine.splatloom"), "</p></header>\n");
    write_verdicts(results, runs, out);
    (void)fprintf(out,
                  "<div id=\"rest\"><p class=\"caption\">The tables and charts need JavaScript, in "
                  "a browser of 2023 or later.</p></div>\n"
                  "<footer>Every figure is in results.json. Charts by Chart.js, under the MIT "
                  "licence.</footer>\n<script id=\"data\" type=\"text/plain\">%s</script>\n",
                  data);
    free(data);
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        (void)fprintf(out, "<script>\n%s</script>\n", scripts[i]);
    }
    (void)fputs("</body></html>\n", out);
    return true;
}
