#include "app/report/report.h"

#include "app/report/chart.h"
#include "app/summary.h"
#include "base/file.h"
#include "report.css.h"

#include <resolv.h>

#define BUDGET_COLOUR "#1c2430"
#define WANTED_COLOUR "#a5adb8"

/* Okabe and Ito's, which stay apart under colour blindness. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9"};

typedef struct section {
    FILE *out;
    const sl_experiment *experiment;
    sl_group group;
    const sl_run_result *runs; /* the group's */
} section;

static const char *colour_of(uint32_t index) {
    return colours[index % (sizeof colours / sizeof *colours)];
}

static const char *label_of(const section *part, uint32_t index) {
    return sl_run_label(part->experiment, part->group.first_index + index);
}

/* Everything that came from a config, a file or a plugin goes through here. */
static void element(FILE *out, const char *before, const char *text, const char *after) {
    (void)fputs(before, out);
    for (; *text; text++) {
        if (strchr("<>&\"'", *text)) {
            (void)fprintf(out, "&#%d;", *text);
        } else {
            (void)fputc(*text, out);
        }
    }
    (void)fputs(after, out);
}

static void paragraph(FILE *out, const char *line) { element(out, "<p>", line, "</p>\n"); }

static void write_table(const section *part) {
    FILE *out = part->out;
    (void)fputs("<div class=\"scroll\"><table>\n<thead><tr><th></th>", out);
    for (uint32_t i = 0; i < part->group.count; i++) {
        element(out, "<th>", label_of(part, i),
                i > 0 ? "</th><th class=\"change\">change</th>" : "</th>");
    }
    (void)fputs("</tr></thead>\n<tbody>\n", out);
    for (const sl_metric_row *row = sl_metric_rows; row->label; row++) {
        if (!sl_metric_is_shown(row, part->group)) {
            continue;
        }
        element(out, "<tr><th>", row->label, "</th>");
        const cJSON *run = part->group.first;
        for (uint32_t i = 0; i < part->group.count; i++, run = run->next) {
            const sl_metric_text text = sl_metric_format(row, run, part->group.first);
            element(out, "<td>", text.value, "</td>");
            if (i > 0) {
                element(out, "<td class=\"change\">", text.change, "</td>");
            }
        }
        (void)fputs("</tr>\n", out);
    }
    (void)fputs("</tbody></table></div>\n", out);
}

static void legend_entry(FILE *out, const char *colour, const char *label) {
    (void)fprintf(out, "<span><i style=\"background:%s\"></i>", colour);
    element(out, "", label, "</span> ");
}

typedef enum series { USED, WANTED, LOADED } series;

static double value_of(const sl_memory_point *point, series which) {
    return (double)(which == USED     ? point->used_bytes
                    : which == WANTED ? point->wanted_bytes
                                      : point->loaded_bytes);
}

static void write_line(const sl_chart *chart, const sl_run_result *run, series which,
                       const char *colour) {
    sl_chart_begin_line(chart, colour, "none");
    for (uint32_t i = 0; i < run->memory_count; i++) {
        sl_chart_point(chart, run->memory[i].time_s, value_of(&run->memory[i], which));
    }
    sl_chart_end_line(chart);
}

/* A budget far above all use would flatten the lines, and is left off the chart. */
static bool write_budget(sl_chart *chart, double budget_bytes) {
    if (budget_bytes > chart->max_bytes) {
        return false;
    }
    sl_chart_begin_line(chart, BUDGET_COLOUR, "5 4");
    sl_chart_point(chart, 0, budget_bytes);
    sl_chart_point(chart, chart->max_s, budget_bytes);
    sl_chart_end_line(chart);
    return true;
}

static void write_chart(const section *part, series which, const char *title) {
    sl_chart chart = {part->out};
    for (uint32_t i = 0; i < part->group.count; i++) {
        for (uint32_t k = 0; k < part->runs[i].memory_count; k++) {
            chart.max_s = fmax(chart.max_s, part->runs[i].memory[k].time_s);
            chart.max_bytes =
                fmax(chart.max_bytes, 1.05 * value_of(&part->runs[i].memory[k], which));
        }
    }
    element(part->out, "<figure><h2>", title, "</h2>\n");
    sl_chart_begin(&chart);
    bool has_budget = false;
    if (which == USED) {
        write_line(&chart, &part->runs[0], WANTED, WANTED_COLOUR);
    }
    const cJSON *run = part->group.first;
    for (uint32_t i = 0; i < part->group.count; i++, run = run->next) {
        write_line(&chart, &part->runs[i], which, colour_of(i));
        has_budget |=
            which == USED && write_budget(&chart, sl_result_number(run, "counters.budget_bytes"));
    }
    sl_chart_end(&chart);
    (void)fputs("<figcaption class=\"legend\">", part->out);
    for (uint32_t i = 0; i < part->group.count; i++) {
        legend_entry(part->out, colour_of(i), label_of(part, i));
    }
    if (which == USED) {
        legend_entry(part->out, WANTED_COLOUR, "wanted by the baseline");
    }
    if (has_budget) {
        legend_entry(part->out, BUDGET_COLOUR, "budget");
    }
    (void)fputs("</figcaption></figure>\n", part->out);
}

static void write_base64(FILE *out, const sl_buffer *bytes) {
    enum { STEP = 3 * 1024 };
    for (size_t done = 0; done < bytes->size; done += STEP) {
        char text[STEP / 3 * 4 + 1];
        b64_ntop((const uint8_t *)bytes->data + done,
                 bytes->size - done < STEP ? bytes->size - done : STEP, text, sizeof text);
        (void)fputs(text, out);
    }
}

static void write_frames(const section *part) {
    FILE *out = part->out;
    bool any = false;
    for (uint32_t i = 0; i < part->group.count; i++) {
        if (part->runs[i].png.size > 0) {
            (void)fputs(any ? "" : "<h2>A frame of each</h2>\n<div class=\"pair\">\n", out);
            any = true;
            element(out, "<figure><img alt=\"", label_of(part, i),
                    "\" src=\"data:image/png;base64,");
            write_base64(out, &part->runs[i].png);
            element(out, "\"><figcaption>", label_of(part, i), "");
            (void)fprintf(out, ", frame %u</figcaption></figure>\n", part->runs[i].png_frame);
        }
    }
    (void)fputs(any ? "</div>\n" : "", out);
}

static void write_settings(const section *part) {
    (void)fputs("<h2>Settings</h2>\n", part->out);
    const cJSON *run = part->group.first;
    for (uint32_t i = 0; i < part->group.count; i++, run = run->next) {
        char *text = cJSON_Print(sl_json_get(run, "settings"));
        element(part->out, "<details><summary>", label_of(part, i), "</summary>");
        element(part->out, "<pre>", text ? text : "", "</pre></details>\n");
        cJSON_free(text);
    }
}

void sl_report_write(const sl_experiment *experiment, const cJSON *results,
                     const sl_run_result *runs, FILE *out) {
    const char *name = sl_path_name(experiment->path);
    element(out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
            name, " - splatloom</title>\n");
    (void)fprintf(out, "<style>\n%s</style></head><body>\n", report_css);
    element(out, "<h1>", name, "</h1>\n");
    for (section part = {out, experiment}; sl_group_next(experiment, results, &part.group);) {
        part.runs = runs + part.group.first_index;
        (void)fputs("<section>\n", out);
        sl_group_heading(experiment, part.group, out, paragraph);
        write_table(&part);
        (void)fputs("<div class=\"notes\">\n", out);
        sl_group_notes(experiment, results, part.group, out, paragraph);
        (void)fputs("</div>\n<div class=\"pair\">\n", out);
        write_chart(&part, USED, "Pool memory over time");
        write_chart(&part, LOADED, "Loaded so far");
        (void)fputs("</div>\n", out);
        write_frames(&part);
        write_settings(&part);
        (void)fputs("</section>\n", out);
    }
    element(out, "<footer>splatloom ", sl_result_text(results, "machine.splatloom"), " on ");
    element(out, "", sl_result_text(results, "machine.cpu"), "");
    (void)fprintf(out, ", %.0f cores. ", sl_result_number(results, "machine.cores"));
    element(out, "", sl_result_text(results, "machine.gl_renderer"), "</footer>\n</body></html>\n");
}
