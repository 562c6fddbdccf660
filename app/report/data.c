#include "app/report/data.h"

#include "app/experiment/thumbnail.h"
#include "app/report/html.h"

typedef struct builder {
    const cJSON *results;
    cJSON *strings, *lines;
    size_t picture_bytes;
    bool ok;
} builder;

/* To an array if `key` is NULL. */
static cJSON *add(builder *build, cJSON *parent, const char *key, cJSON *item) {
    return sl_json_add(&build->ok, parent, key, item);
}

static void add_text(builder *build, cJSON *parent, const char *key, const char *text) {
    add(build, parent, key, cJSON_CreateString(text));
}

static void add_number(builder *build, cJSON *parent, const char *key, double number) {
    add(build, parent, key, cJSON_CreateNumber(number));
}

/* An object whose members are those of `json`, and may be replaced without harm to it. */
static cJSON *add_view(builder *build, cJSON *parent, const char *key, const cJSON *json) {
    cJSON *view = add(build, parent, key, cJSON_CreateObject());
    for (cJSON *member = json && cJSON_IsObject(json) ? json->child : NULL; member;
         member = member->next) {
        build->ok &= cJSON_AddItemReferenceToObject(view, member->string, member);
    }
    return view;
}

/* Replaces a string by its index in the one list of them. Returns the bytes that this adds. */
static size_t share(builder *build, cJSON *view, const char *key) {
    const char *text = cJSON_GetStringValue(sl_json_get(view, key));
    if (!text || !build->strings) {
        return 0;
    }
    uint32_t index = 0;
    const cJSON *known = build->strings->child;
    for (; known && strcmp(known->valuestring, text) != 0; known = known->next) {
        index++;
    }
    if (!known) {
        add(build, build->strings, NULL, cJSON_CreateStringReference(text));
    }
    add_number(build, view, key, index);
    return known ? 0 : strlen(text);
}

static void add_run(builder *build, cJSON *runs, const cJSON *result, const cJSON *detail) {
    cJSON *run = add(build, runs, NULL, cJSON_CreateObject());
    add_text(build, run, "label", sl_run_label(build->results, result));
    add_number(build, add_view(build, run, "result", result), "repeats",
               cJSON_GetArraySize(sl_json_get(result, "repeats")));
    if (cJSON_IsObject(detail)) {
        cJSON *view = add_view(build, run, "detail", detail);
        share(build, add_view(build, view, "map", sl_json_get(detail, "map")), "boxes");
        add(build, view, "frames", cJSON_CreateArray());
        add_number(build, view, "frame_count", cJSON_GetArraySize(sl_json_get(detail, "frames")));
    }
}

/* False if no run's frame of this rank was added. */
static bool add_frames(builder *build, const cJSON *runs, const cJSON *details, int rank) {
    bool any = false;
    const cJSON *detail = details->child;
    for (const cJSON *run = runs->child; run && detail; run = run->next, detail = detail->next) {
        const cJSON *frame = cJSON_GetArrayItem(sl_json_get(detail, "frames"), rank);
        if (frame && build->picture_bytes < SL_REPORT_PICTURE_BYTES) {
            cJSON *view =
                add_view(build, sl_json_get(sl_json_get(run, "detail"), "frames"), NULL, frame);
            build->picture_bytes += share(build, view, "picture");
            build->picture_bytes += share(build, view, "reference");
            build->picture_bytes += share(build, view, "difference");
            any = true;
        }
    }
    return any;
}

const char *sl_tone_name(sl_tone tone) {
    static const char *const names[] = {[SL_PLAIN] = "plain",
                                        [SL_BETTER] = "better",
                                        [SL_WORSE] = "worse",
                                        [SL_UNCLEAR] = "unclear",
                                        [SL_FAULT] = "fault"};
    return names[tone];
}

size_t sl_verdict_bytes(sl_tone tone, const char *line) {
    const char *colon = tone == SL_PLAIN || tone == SL_FAULT ? NULL : strrchr(line, ':');
    return colon ? (size_t)(colon + 1 - line) : 0;
}

static void add_line(void *user, sl_tone tone, const char *text) {
    builder *build = user;
    cJSON *line = add(build, build->lines, NULL, cJSON_CreateObject());
    add_text(build, line, "tone", sl_tone_name(tone));
    add_text(build, line, "text", text);
    add_text(build, line, "figures", text + sl_verdict_bytes(tone, text));
}

static sl_lines lines_into(builder *build, cJSON *group, const char *key) {
    build->lines = add(build, group, key, cJSON_CreateArray());
    return (sl_lines){add_line, build};
}

/* Returns its entries. */
static cJSON *add_row(builder *build, cJSON *rows, const sl_metric_row *metric) {
    cJSON *row = add(build, rows, NULL, cJSON_CreateObject());
    add_text(build, row, "label", metric->label);
    add(build, row, "is_headline", cJSON_CreateBool(metric->is_headline));
    return add(build, row, "entries", cJSON_CreateArray());
}

static void add_entry(builder *build, cJSON *entries, const sl_metric_row *metric, double value,
                      const cJSON *comparison) {
    const sl_verdict verdict = sl_verdict_of(metric, comparison);
    cJSON *json = add(build, entries, NULL, cJSON_CreateObject());
    add_text(build, json, "value", sl_metric_label(metric->unit, value).text);
    add_text(build, json, "change", verdict.change);
    add_text(build, json, "interval", verdict.interval);
    add_text(build, json, "words", verdict.words);
    add_text(build, json, "tone", sl_tone_name(verdict.tone));
}

static void add_group(builder *build, cJSON *groups, sl_group group) {
    cJSON *json = add(build, groups, NULL, cJSON_CreateObject());
    add_number(build, json, "first", group.first_index);
    add_number(build, json, "count", group.count);
    add(build, json, "is_long", cJSON_CreateBool(sl_group_is_long(build->results, group)));
    sl_group_heading(build->results, group, lines_into(build, json, "heading"));
    sl_group_verdicts(build->results, group, lines_into(build, json, "verdicts"));
    sl_group_notes(build->results, group, lines_into(build, json, "notes"));
    cJSON *rows = add(build, json, "rows", cJSON_CreateArray());
    for (const sl_metric_row *metric = sl_metric_rows; metric->label; metric++) {
        if (!sl_metric_is_shown(metric, group)) {
            continue;
        }
        cJSON *entries = add_row(build, rows, metric);
        for (sl_member member = {0}; sl_member_next(group, &member);) {
            add_entry(build, entries, metric, sl_result_number(member.run, metric->key),
                      member.comparison);
        }
    }
}

static double overall_figure(const cJSON *entry, const sl_metric_row *metric, const char *key) {
    return sl_result_number(sl_json_get(sl_json_get(entry, "differences"), metric->key), key);
}

static void add_overall(builder *build, cJSON *rows) {
    const cJSON *first = sl_result_list(build->results, "overall");
    for (const sl_metric_row *metric = sl_metric_rows; metric->label; metric++) {
        const double baseline = overall_figure(first, metric, "baseline");
        /* Where runs have failed, the variants' means may be over different cells. */
        bool is_shown = metric->is_headline && first;
        for (const cJSON *entry = first; entry; entry = entry->next) {
            is_shown = is_shown && overall_figure(entry, metric, "baseline") == baseline;
        }
        if (is_shown) {
            cJSON *entries = add_row(build, rows, metric);
            add_entry(build, entries, metric, baseline, NULL);
            for (const cJSON *entry = first; entry; entry = entry->next) {
                add_entry(build, entries, metric, overall_figure(entry, metric, "value"), entry);
            }
        }
    }
}

cJSON *sl_report_data(const cJSON *results, const cJSON *details) {
    builder build = {results, .ok = true};
    cJSON *data = cJSON_CreateObject();
    build.strings = add(&build, data, "strings", cJSON_CreateArray());
    cJSON *machines = add(&build, data, "machines", cJSON_CreateArray());
    add_view(&build, machines, NULL, sl_json_get(results, "machine"));
    for (const cJSON *other = sl_result_list(results, "other_machines"); other;
         other = other->next) {
        add_view(&build, machines, NULL, other);
    }
    add_number(&build, data, "most_details", SL_REPORT_DETAILS);
    add_number(&build, data, "black_difference", SL_BLACK_DIFFERENCE);
    add_overall(&build, add(&build, data, "overall", cJSON_CreateArray()));
    cJSON *groups = add(&build, data, "groups", cJSON_CreateArray());
    for (sl_group group = {0}; sl_group_next(results, &group);) {
        add_group(&build, groups, group);
    }
    cJSON *runs = add(&build, data, "runs", cJSON_CreateArray());
    const cJSON *detail = details->child;
    const cJSON *result;
    cJSON_ArrayForEach(result, sl_json_get(results, "runs")) {
        add_run(&build, runs, result, detail);
        detail = detail ? detail->next : NULL;
    }
    for (int rank = 0; build.ok && add_frames(&build, runs, details, rank);) {
        rank++;
    }
    return sl_whole(data, build.ok);
}
