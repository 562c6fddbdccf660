#include "app/report/compare.h"

#include "app/cli.h"
#include "app/experiment/group.h"
#include "app/json.h"
#include "app/statistics.h"

#include <stdlib.h>

/* A run beside its baseline. Repeats with the same number are a pair. */
typedef struct cell {
    const cJSON *baseline, *run;
    const cJSON *comparison; /* once it is made */
} cell;

/* What holds for every figure of some cells. */
typedef struct terms {
    bool has_failed, same_demand, same_cold_start, same_machine, is_interleaved;
    bool has_chance, has_wall_clock;
} terms;

static void read_terms(const cell *one, const char *machine, terms *all) {
    double latest_s[2] = {-INFINITY, -INFINITY}; /* starts, of the two pairs before */
    uint32_t overtaken = 0;
    const cJSON *pair[2] = {sl_result_list(one->baseline, "repeats"),
                            sl_result_list(one->run, "repeats")};
    uint32_t count = 0;
    for (; pair[0] && pair[1]; pair[0] = pair[0]->next, pair[1] = pair[1]->next, count++) {
        const char *hashes[] = {sl_result_text(pair[0], "demand_hash"),
                                sl_result_text(pair[1], "demand_hash")};
        all->same_demand &= !*hashes[0] || !*hashes[1] || strcmp(hashes[0], hashes[1]) == 0;
        all->same_cold_start &= sl_result_number(pair[0], "quality.cold_start_frames") ==
                                sl_result_number(pair[1], "quality.cold_start_frames");
        for (uint32_t i = 0; i < 2; i++) {
            all->has_failed |= *sl_result_text(pair[i], "failed_check") != '\0';
            all->has_chance |= cJSON_IsTrue(sl_json_get(pair[i], "has_chance"));
            all->same_machine &= strcmp(sl_result_text(pair[i], "machine"), machine) == 0;
        }
        /* In turns, no job starts before one of two repeats earlier, even with some run at once. */
        const double starts_s[2] = {sl_result_number(pair[0], "started_s"),
                                    sl_result_number(pair[1], "started_s")};
        overtaken += fmin(starts_s[0], starts_s[1]) < latest_s[count % 2];
        latest_s[count % 2] = fmax(starts_s[0], starts_s[1]);
    }
    all->is_interleaved &= overtaken <= count / SL_TRIMMED_ONE_IN;
    all->has_wall_clock |= strcmp(sl_result_text(one->baseline, "settings.clock"), "wall") == 0 ||
                           strcmp(sl_result_text(one->run, "settings.clock"), "wall") == 0;
}

/* A figure in each repeat that has it: the baseline's and the run's, as means over the cells. */
typedef struct pairs {
    double before[SL_MAX_REPEATS], after[SL_MAX_REPEATS];
    uint32_t cells[SL_MAX_REPEATS];
    uint32_t count;
} pairs;

static void read_pairs(const cell *cells, uint32_t cell_count, const char *key, pairs *values) {
    uint32_t repeats = 0;
    for (const cell *one = cells; one < cells + cell_count; one++) {
        const cJSON *baseline = sl_result_list(one->baseline, "repeats");
        const cJSON *run = sl_result_list(one->run, "repeats");
        for (uint32_t i = 0; baseline && run && i < SL_MAX_REPEATS;
             baseline = baseline->next, run = run->next, i++) {
            if (i == repeats) {
                values->before[i] = values->after[i] = values->cells[i] = 0;
                repeats++;
            }
            const double before = sl_result_number(baseline, key);
            const double after = sl_result_number(run, key);
            if (isfinite(after - before)) {
                values->before[i] += before;
                values->after[i] += after;
                values->cells[i]++;
            }
        }
    }
    values->count = 0;
    for (uint32_t i = 0; i < repeats; i++) {
        if (values->cells[i] > 0) {
            values->before[values->count] = values->before[i] / values->cells[i];
            values->after[values->count++] = values->after[i] / values->cells[i];
        }
    }
}

static bool is_timed(const sl_metric_row *row, const terms *facts) {
    return sl_metric_is_timing(row) || facts->has_wall_clock;
}

/* A plugin may have chance in it that no setting tells of, which only repeats can show. */
static bool is_exact(const sl_metric_row *row, const terms *facts, const pairs *values) {
    bool exact = !is_timed(row, facts) && !facts->has_chance;
    for (uint32_t i = 1; i < values->count; i++) {
        exact &= values->before[i] == values->before[0] && values->after[i] == values->after[0];
    }
    return exact;
}

/* Why there can be no verdict, or NULL. */
static const char *obstacle(const sl_metric_row *row, const terms *facts, bool has_enough) {
    _Static_assert(SL_LEAST_PAIRS == 5, "the words below");
    if (facts->has_failed) {
        return "a job failed, or has not been run";
    }
    if (!facts->same_cold_start && strcmp(row->key, "quality.missing_detail_warm") == 0) {
        return SL_UNEQUAL_COLD_STARTS;
    }
    if (is_timed(row, facts) && !facts->same_machine) {
        return "the jobs ran on different machines";
    }
    if (!has_enough) {
        return "times, and figures with chance in them, need \"repeats\" of at least 5";
    }
    return is_timed(row, facts) && !facts->is_interleaved
               ? "the repeats of the two were not made in turns"
               : NULL;
}

/* Leaves the interval on the scale on which 0 is no difference. */
static bool put_interval(cJSON *entry, const sl_metric_row *row, const pairs *values,
                         sl_interval *interval) {
    bool as_ratio = row->unit != SL_DB && row->unit != SL_INDEX;
    for (uint32_t i = 0; i < values->count; i++) {
        as_ratio &= values->before[i] > 0 && values->after[i] > 0;
    }
    double differences[SL_MAX_REPEATS] = {0};
    for (uint32_t i = 0; i < values->count; i++) {
        differences[i] = as_ratio ? log(values->after[i] / values->before[i])
                                  : values->after[i] - values->before[i];
    }
    *interval = sl_interval_of(differences, values->count, sl_metric_is_timing(row));
    const sl_interval shown =
        as_ratio ? (sl_interval){exp(interval->mean), exp(interval->low), exp(interval->high)}
                 : *interval;
    return sl_put_text(entry, "scale", as_ratio ? "ratio" : "difference") &&
           sl_put_number(entry, "estimate", shown.mean) && sl_put_number(entry, "low", shown.low) &&
           sl_put_number(entry, "high", shown.high);
}

static bool put_verdict(cJSON *entry, const sl_metric_row *row, const terms *facts,
                        const pairs *values) {
    const bool exact = is_exact(row, facts, values);
    const char *why = obstacle(row, facts, exact || values->count >= SL_LEAST_PAIRS);
    bool ok = cJSON_AddBoolToObject(entry, "exact", exact);
    if (!row->better || why) {
        return ok && sl_put_text(entry, "verdict", NULL) &&
               (!row->better || sl_put_text(entry, "why", why));
    }
    const double difference = values->after[0] - values->before[0];
    sl_interval interval = {difference, difference, difference};
    ok = ok && (exact || put_interval(entry, row, values, &interval));
    const int32_t gain = row->better * ((interval.low > 0) - (interval.high < 0));
    return ok && sl_put_text(entry, "verdict",
                             gain > 0   ? SL_BETTER_WORD
                             : gain < 0 ? SL_WORSE_WORD
                                        : SL_UNCLEAR_WORDS);
}

static bool put_tally(cJSON *entry, const char *key, const cell *cells, uint32_t cell_count) {
    uint32_t counts[3] = {0, 0, 0};
    for (const cell *one = cells; one < cells + cell_count; one++) {
        const cJSON *own = sl_json_get(sl_json_get(one->comparison, "differences"), key);
        counts[0] += own != NULL;
        counts[1] += strcmp(sl_result_text(own, "verdict"), SL_BETTER_WORD) == 0;
        counts[2] += strcmp(sl_result_text(own, "verdict"), SL_WORSE_WORD) == 0;
    }
    return sl_put_number(entry, "cells", counts[0]) &&
           sl_put_number(entry, "better_cells", counts[1]) &&
           sl_put_number(entry, "worse_cells", counts[2]);
}

static bool put_differences(cJSON *json, const cell *cells, uint32_t cell_count) {
    terms facts = {
        .same_demand = true, .same_cold_start = true, .same_machine = true, .is_interleaved = true};
    for (uint32_t i = 0; i < cell_count; i++) {
        read_terms(&cells[i], sl_result_text(sl_result_list(cells->run, "repeats"), "machine"),
                   &facts);
    }
    bool ok = cJSON_AddBoolToObject(json, "same_demand", facts.same_demand);
    cJSON *differences = cJSON_AddObjectToObject(json, "differences");
    for (const sl_metric_row *row = sl_metric_rows; ok && row->label; row++) {
        pairs values;
        read_pairs(cells, cell_count, row->key, &values);
        sl_mean means[2] = {{0}, {0}};
        for (uint32_t i = 0; i < values.count; i++) {
            sl_mean_add(&means[0], values.before[i]);
            sl_mean_add(&means[1], values.after[i]);
        }
        if (values.count > 0) {
            const double before = sl_mean_of(means[0]);
            const double after = sl_mean_of(means[1]);
            cJSON *entry = cJSON_AddObjectToObject(differences, row->key);
            ok = sl_put_number(entry, "baseline", before) && sl_put_number(entry, "value", after) &&
                 sl_put_number(entry, "difference", after - before) &&
                 sl_put_number(entry, "ratio", before != 0 ? after / before : NAN) &&
                 put_verdict(entry, row, &facts, &values) &&
                 (cell_count == 1 || put_tally(entry, row->key, cells, cell_count));
        }
    }
    return ok && differences;
}

static cJSON *add_entry(cJSON *list, const cell *one) {
    cJSON *json = cJSON_CreateObject();
    return cJSON_AddItemToArray(list, json) &&
                   sl_put_text(json, "baseline", sl_result_text(one->baseline, "variant")) &&
                   sl_put_copy(json, one->run, "variant")
               ? json
               : NULL;
}

bool sl_compare_runs(cJSON *results) {
    const uint32_t run_count = (uint32_t)cJSON_GetArraySize(sl_json_get(results, "runs"));
    sl_group first = {0};
    (void)sl_group_next(results, &first);
    const uint32_t cell_count = first.count ? run_count / first.count : 0;
    /* By variant, and then by cell. */
    cell *cells = calloc(run_count + 1, sizeof *cells);
    bool ok = cells != NULL;
    uint32_t column = 0;
    for (sl_group group = {0}; ok && sl_group_next(results, &group); column++) {
        const cJSON *run = group.first->next;
        for (uint32_t i = 1; ok && i < group.count; i++, run = run->next) {
            cell *one = &cells[i * cell_count + column];
            sl_progress("comparing the runs", (double)(group.first_index + i) / run_count);
            *one = (cell){group.first, run};
            cJSON *json = add_entry(sl_json_get(results, "comparisons"), one);
            one->comparison = json;
            ok = json && sl_put_copy(json, run, "sweep") &&
                 sl_put_copy(json, run, "baseline_run") &&
                 sl_put_number(json, "run", group.first_index + i) && put_differences(json, one, 1);
        }
    }
    for (uint32_t i = 1; ok && cell_count > 1 && i < first.count; i++) {
        cJSON *json = add_entry(sl_json_get(results, "overall"), &cells[i * cell_count]);
        ok = sl_put_number(json, "cells", cell_count) &&
             put_differences(json, &cells[i * cell_count], cell_count);
    }
    free(cells);
    return ok;
}
