#include "app/summary.h"

#include "base/units.h"

enum { LABEL_WIDTH = 30, VALUE_WIDTH = 11, CHANGE_WIDTH = 9, LINE_BYTES = 2048 };

bool sl_group_next(const sl_experiment *experiment, const cJSON *results, sl_group *group) {
    const uint32_t first = group->first_index + group->count;
    *group = (sl_group){cJSON_GetArrayItem(sl_json_get(results, "runs"), (int)first), first, 0};
    while (first + group->count < experiment->run_count &&
           experiment->runs[first + group->count].baseline == first) {
        group->count++;
    }
    return group->count > 0;
}

static bool compares_cells(const sl_experiment *experiment) {
    return experiment->run_count > 1 &&
           strcmp(experiment->runs[0].variant, experiment->runs[1].variant) == 0;
}

const char *sl_run_label(const sl_experiment *experiment, uint32_t index) {
    const sl_run_plan *run = &experiment->runs[index];
    return compares_cells(experiment) ? run->cell_text : run->variant;
}

SL_PRINTF(3, 4) static void say(FILE *out, sl_line_writer write, const char *format, ...) {
    char line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);
    write(out, line);
}

void sl_group_heading(const sl_experiment *experiment, sl_group group, FILE *out,
                      sl_line_writer write) {
    const cJSON *run = group.first;
    const char *cell = experiment->runs[group.first_index].cell_text;
    if (*cell && !compares_cells(experiment)) {
        say(out, write, "Sweep: %s", cell);
    }
    say(out, write, "Scene: %s, %.0f splats, %s in the pool", sl_result_text(run, "settings.scene"),
        sl_result_number(run, "scene.splats"),
        sl_bytes_label(sl_result_number(run, "memory.scene_bytes")).text);
    say(out, write, "Path: %s, %.0f frames, peak demand %s",
        sl_result_text(run, "settings.camera.path"), sl_result_number(run, "counters.frames"),
        sl_bytes_label(sl_result_number(run, "memory.peak_demand_bytes")).text);
    char plugins[LINE_BYTES / 2] = "";
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        char key[64];
        (void)snprintf(key, sizeof key, "settings.%s.plugin", sl_kind_name(kind));
        const size_t used = strlen(plugins);
        (void)snprintf(plugins + used, sizeof plugins - used, "%s%s %s", used ? ", " : "",
                       sl_kind_name(kind), sl_result_text(run, key));
    }
    say(out, write, "Baseline: %s (%s)", sl_run_label(experiment, group.first_index), plugins);
}

void sl_group_notes(const sl_experiment *experiment, const cJSON *results, sl_group group,
                    FILE *out, sl_line_writer write) {
    const cJSON *sampled = NULL;
    bool used_gl = false;
    bool evicted = false;
    bool has_link = false;
    bool has_modelled_jobs = false;
    bool has_delay = false;
    const cJSON *run = group.first;
    for (uint32_t i = 0; i < group.count; i++, run = run->next) {
        const char *label = sl_run_label(experiment, group.first_index + i);
        const double drawn = sl_result_number(run, "counters.drawn_frames");
        used_gl = used_gl || sl_result_number(run, "memory.gpu_bytes") > 0;
        evicted = evicted || sl_result_number(run, "counters.evicted") > 0;
        has_link = has_link || sl_result_number(run, "settings.link.latency") > 0 ||
                   sl_result_number(run, "settings.link.bandwidth") > 0;
        has_modelled_jobs |= strcmp(sl_result_text(run, "job_durations"), "modelled") == 0;
        has_delay |= sl_result_number(run, "settings.jobs.delay") +
                         sl_result_number(run, "settings.jobs.jitter") >
                     0;
        if (!sampled && drawn > 0 && drawn < sl_result_number(run, "counters.frames")) {
            sampled = run;
        }
        if (*sl_result_text(run, "failed_check")) {
            say(out, write, "%s FAILED a check: %s.", label, sl_result_text(run, "failed_check"));
        }
        if (sl_result_number(run, "counters.degraded_frames") > 0) {
            say(out, write,
                "%s was BUDGET_DEGRADED in %.0f frames: the detail asked for would have taken up "
                "to %s more.",
                label, sl_result_number(run, "counters.degraded_frames"),
                sl_bytes_label(sl_result_number(run, "counters.peak_left_out_bytes")).text);
        }
        if (!sl_same_demand(run, group.first)) {
            say(out, write,
                "%s wanted other tiles than the baseline, so their loads differ in "
                "more than policy.",
                label);
        }
    }
    if (!evicted) {
        say(out, write, "Nothing was evicted, so eviction policies cannot differ here.");
    }
    if (has_link) {
        say(out, write, "Load times come from the link model; they are not measured.");
    }
    if (has_modelled_jobs) {
        say(out, write,
            "When an async list arrives comes from the seeded job model; it is not measured.");
    }
    if (has_delay) {
        say(out, write,
            "Jobs were delayed on purpose (jobs.delay, jobs.jitter). On the virtual clock, no time "
            "includes that.");
    }
    if (sampled) {
        say(out, write,
            "Only a sample of the frames was drawn: %.0f of %.0f (draw_frames). All "
            "were planned, culled and sorted.",
            sl_result_number(sampled, "counters.drawn_frames"),
            sl_result_number(sampled, "counters.frames"));
    }
    if (used_gl && cJSON_IsTrue(sl_json_get(sl_json_get(results, "machine"), "gl_is_software"))) {
        say(out, write, "OpenGL ran in software, on %s, not on a GPU.",
            sl_result_text(results, "machine.gl_renderer"));
    }
    if (group.count > 1) {
        say(out, write, "Times come from one pass each, so small differences in them are noise.");
    }
}

static void print_line(FILE *out, const char *line) {
    for (; *line; line++) {
        (void)fputc((uint8_t)*line < ' ' ? ' ' : *line, out);
    }
    (void)fputc('\n', out);
}

/* Bytes that continue a UTF-8 character take no column. */
static int text_width(const char *text) {
    int width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}

static int column_width(const char *label) {
    return text_width(label) > VALUE_WIDTH ? text_width(label) : VALUE_WIDTH;
}

static void print_table(const sl_experiment *experiment, sl_group group, FILE *out) {
    (void)fprintf(out, "\n%*s", LABEL_WIDTH, "");
    for (uint32_t i = 0; i < group.count; i++) {
        const char *label = sl_run_label(experiment, group.first_index + i);
        (void)fprintf(out, "  %*s%s%*s", column_width(label) - text_width(label), "", label,
                      i > 0 ? CHANGE_WIDTH : 0, i > 0 ? "change" : "");
    }
    for (const sl_metric_row *row = sl_metric_rows; row->label; row++) {
        if (!sl_metric_is_shown(row, group)) {
            continue;
        }
        (void)fprintf(out, "\n%-*s", LABEL_WIDTH, row->label);
        const cJSON *run = group.first;
        for (uint32_t i = 0; i < group.count; i++, run = run->next) {
            const sl_metric_text text = sl_metric_format(row, run, group.first);
            (void)fprintf(out, "  %*s%*s",
                          column_width(sl_run_label(experiment, group.first_index + i)), text.value,
                          i > 0 ? CHANGE_WIDTH : 0, text.change);
        }
    }
    (void)fputs("\n\n", out);
}

void sl_summary_print(const sl_experiment *experiment, const cJSON *results, FILE *out) {
    for (sl_group group = {0}; sl_group_next(experiment, results, &group);) {
        (void)fputs(group.first_index > 0 ? "\n" : "", out);
        sl_group_heading(experiment, group, out, print_line);
        print_table(experiment, group, out);
        sl_group_notes(experiment, results, group, out, print_line);
    }
}
