#include "app/report/summary.h"

#include "app/text.h"

#include <splatloom/splatloom.h>

enum { LINE_BYTES = 4096, MOST_CELLS_ABREAST = 4, MOST_VARIANTS_ABREAST = 8 };

static bool compares_cells(const cJSON *results) {
    const cJSON *first = sl_result_list(results, "runs");
    return first && first->next &&
           strcmp(sl_result_text(first, "variant"), sl_result_text(first->next, "variant")) == 0;
}

const char *sl_run_label(const cJSON *results, const cJSON *run) {
    return sl_result_text(run, compares_cells(results) ? "cell" : "variant");
}

bool sl_group_is_long(const cJSON *results, sl_group group) {
    return group.count > (compares_cells(results) ? MOST_CELLS_ABREAST : MOST_VARIANTS_ABREAST);
}

void sl_say(sl_lines lines, sl_tone tone, const char *format, ...) {
    char line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line, sizeof line, format, args);
    va_end(args);
    lines.write(lines.user, tone, line);
}

void sl_group_heading(const cJSON *results, sl_group group, sl_lines lines) {
    const cJSON *run = group.first;
    const char *cell = sl_result_text(run, "cell");
    if (*cell && !compares_cells(results)) {
        sl_say(lines, SL_PLAIN, "Sweep: %s", cell);
    }
    if (!sl_json_get(run, "settings")) {
        sl_say(lines, SL_PLAIN, "Baseline: %s, of which no job finished",
               sl_run_label(results, run));
        return;
    }
    sl_say(lines, SL_PLAIN, "Scene: %s, %.0f splats, %s in the pool",
           sl_result_text(run, "settings.scene"), sl_result_number(run, "scene.splats"),
           sl_bytes_label(sl_result_number(run, "memory.scene_bytes")).text);
    sl_say(lines, SL_PLAIN, "Path: %s, %.0f frames, peak demand %s",
           sl_result_text(run, "settings.camera.path"), sl_result_number(run, "counters.frames"),
           sl_bytes_label(sl_result_number(run, "memory.peak_demand_bytes")).text);
    char plugins[LINE_BYTES / 2] = "";
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        char key[64];
        (void)snprintf(key, sizeof key, "settings.%s.plugin", sl_kind_name(kind));
        sl_append(plugins, sizeof plugins, "%s%s %s", *plugins ? ", " : "", sl_kind_name(kind),
                  sl_result_text(run, key));
    }
    sl_say(lines, SL_PLAIN, "Baseline: %s (%s)", sl_run_label(results, run), plugins);
}

enum { FAILED, DEGRADED, KNOWS_FUTURE, OTHER_DEMAND, NEVER_SHARP, NOTE_COUNT };

static void note_run(uint32_t note, const char *label, sl_member member, sl_lines lines) {
    const cJSON *run = member.run;
    if (note == FAILED && *sl_result_text(run, "failed_check")) {
        sl_say(lines, SL_FAULT, "%s FAILED: %s.", label, sl_result_text(run, "failed_check"));
    }
    if (note == DEGRADED && sl_result_number(run, "counters.degraded_frames") > 0) {
        sl_say(lines, SL_PLAIN,
               "%s was BUDGET_DEGRADED in %.0f frames: the detail asked for would have taken up "
               "to %s more.",
               label, sl_result_number(run, "counters.degraded_frames"),
               sl_bytes_label(sl_result_number(run, "counters.peak_left_out_bytes")).text);
    }
    if (note == KNOWS_FUTURE && cJSON_IsTrue(sl_json_get(run, "knows_future"))) {
        sl_say(lines, SL_PLAIN,
               "%s evicts knowing the future demand. It is a reference, and with tiles of unequal "
               "size no proven optimum.",
               label);
    }
    if (note == OTHER_DEMAND && cJSON_IsFalse(sl_json_get(member.comparison, "same_demand"))) {
        sl_say(
            lines, SL_PLAIN,
            "%s wanted other tiles than the baseline, so their loads differ in more than policy.",
            label);
    }
    if (note == NEVER_SHARP && sl_result_number(run, "quality.turns_never_sharp") > 0) {
        sl_say(
            lines, SL_PLAIN,
            "%s did not get sharp after every turn, so its time until sharp is only a lower bound.",
            label);
    }
}

void sl_count_line(void *count, sl_tone tone, const char *line) {
    (void)tone;
    (void)line;
    ++*(uint32_t *)count;
}

/* In a long group, a note is said of the first run that it holds for. */
static void note_runs(const cJSON *results, sl_group group, uint32_t note, sl_lines lines) {
    const bool is_long = sl_group_is_long(results, group);
    uint32_t count = 0;
    for (sl_member member = {0}; sl_member_next(group, &member);) {
        if (!is_long || count == 0) {
            note_run(note, sl_run_label(results, member.run), member, lines);
        }
        note_run(note, "", member, (sl_lines){sl_count_line, &count});
    }
    if (is_long && count > 1) {
        sl_say(lines, SL_PLAIN, "So it was with %u more of the %u runs.", count - 1, group.count);
    }
}

void sl_group_notes(const cJSON *results, sl_group group, sl_lines lines) {
    const cJSON *sampled = NULL;
    bool used_gl = false;
    bool evicted = false;
    bool has_link = false;
    bool has_modelled_jobs = false;
    bool has_delay = false;
    for (sl_member member = {0}; sl_member_next(group, &member);) {
        const cJSON *run = member.run;
        const double drawn = sl_result_number(run, "counters.drawn_frames");
        used_gl = used_gl || sl_result_number(run, "memory.gpu_bytes") > 0;
        evicted = evicted || sl_result_number(run, "counters.evicted") != 0;
        has_link = has_link || sl_result_number(run, "settings.link.latency") > 0 ||
                   sl_result_number(run, "settings.link.bandwidth") > 0;
        has_modelled_jobs |= strcmp(sl_result_text(run, "job_durations"), "modelled") == 0;
        has_delay |= sl_result_number(run, "settings.jobs.delay") +
                         sl_result_number(run, "settings.jobs.jitter") >
                     0;
        if (!sampled && drawn > 0 && drawn < sl_result_number(run, "counters.frames")) {
            sampled = run;
        }
    }
    for (uint32_t note = 0; note < NOTE_COUNT; note++) {
        note_runs(results, group, note, lines);
    }
    if (!evicted) {
        sl_say(lines, SL_PLAIN, "Nothing was evicted, so eviction policies cannot differ here.");
    }
    if (has_link) {
        sl_say(lines, SL_PLAIN, "Load times come from the link model; they are not measured.");
    }
    if (has_modelled_jobs) {
        sl_say(lines, SL_PLAIN,
               "When an async list arrives comes from the seeded job model; it is not measured.");
    }
    if (has_delay) {
        sl_say(
            lines, SL_PLAIN,
            "Jobs were delayed on purpose (jobs.delay, jobs.jitter). On the virtual clock, no time "
            "includes that.");
    }
    if (sampled) {
        sl_say(lines, SL_PLAIN,
               "Only a sample of the frames was drawn: %.0f of %.0f (draw_frames). All "
               "were planned, culled and sorted.",
               sl_result_number(sampled, "counters.drawn_frames"),
               sl_result_number(sampled, "counters.frames"));
    }
    if (used_gl && cJSON_IsTrue(sl_json_get(sl_json_get(results, "machine"), "gl_is_software"))) {
        sl_say(lines, SL_PLAIN, "OpenGL ran in software, on %s, not on a GPU.",
               sl_result_text(results, "machine.gl_renderer"));
    }
    const int repeats = cJSON_GetArraySize(sl_json_get(group.first, "repeats"));
    if (repeats > 1) {
        sl_say(lines, SL_PLAIN,
               "Figures are means over %d repeats. A change with an interval is that of the pairs "
               "of repeats, with its 95%% bootstrap interval.",
               repeats);
    }
}
