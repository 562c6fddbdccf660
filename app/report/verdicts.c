#include "app/report/compare.h"
#include "app/report/summary.h"
#include "app/text.h"

enum { LIST_BYTES = 1536, MOST_FAULTS = 20 };

static const cJSON *entry_of(const sl_metric_row *row, const cJSON *comparison) {
    return sl_json_get(sl_json_get(comparison, "differences"), row->key);
}

static sl_label on_scale(const sl_metric_row *row, const cJSON *entry, const char *key) {
    const double number = sl_result_number(entry, key);
    return strcmp(sl_result_text(entry, "scale"), "ratio") == 0
               ? sl_metric_ratio(number)
               : sl_metric_difference(row->unit, number);
}

sl_verdict sl_verdict_of(const sl_metric_row *row, const cJSON *comparison) {
    const cJSON *entry = entry_of(row, comparison);
    const char *word = sl_result_text(entry, "verdict");
    const char *why = sl_result_text(entry, "why");
    sl_verdict verdict = {!*word                              ? SL_PLAIN
                          : strcmp(word, SL_BETTER_WORD) == 0 ? SL_BETTER
                          : strcmp(word, SL_WORSE_WORD) == 0  ? SL_WORSE
                                                              : SL_UNCLEAR};
    sl_label change = sl_metric_change(row->unit, sl_result_number(entry, "baseline"),
                                       sl_result_number(entry, "value"));
    if (sl_result_number(entry, "low") < sl_result_number(entry, "high")) {
        change = on_scale(row, entry, "estimate");
        (void)snprintf(verdict.interval, sizeof verdict.interval, "%s to %s",
                       on_scale(row, entry, "low").text, on_scale(row, entry, "high").text);
    } else if (*word) {
        (void)snprintf(verdict.interval, sizeof verdict.interval, "%s",
                       cJSON_IsTrue(sl_json_get(entry, "exact")) ? SL_EXACT : "in every repeat");
    }
    (void)snprintf(verdict.change, sizeof verdict.change, "%s", change.text);
    (void)snprintf(verdict.words, sizeof verdict.words, *why ? "no verdict: %s" : "%s",
                   *why ? why : word);
    return verdict;
}

/* Where the cold starts rule out the warm figure, that of all frames takes its place. */
static bool is_headline(const sl_metric_row *row, const cJSON *comparison) {
    const cJSON *warm =
        entry_of(&(sl_metric_row){.key = "quality.missing_detail_warm"}, comparison);
    return row->is_headline ||
           (strcmp(row->key, "quality.missing_detail") == 0 &&
            (!warm || strcmp(sl_result_text(warm, "why"), SL_UNEQUAL_COLD_STARTS) == 0));
}

static bool is_worth_saying(const sl_metric_row *row, const cJSON *comparison) {
    const cJSON *entry = entry_of(row, comparison);
    return is_headline(row, comparison) && entry &&
           (sl_result_number(entry, "baseline") != 0 || sl_result_number(entry, "value") != 0);
}

/* The sentences: one for each tone, and one for figures that are equal. */
enum { SAME = SL_FAULT, SENTENCE_COUNT };

/* The sentence that a figure's verdict belongs in, or SENTENCE_COUNT. */
static uint32_t sentence_for(const sl_metric_row *row, const cJSON *comparison) {
    const sl_verdict verdict = sl_verdict_of(row, comparison);
    const bool is_same = *verdict.change == '=';
    /* The change in a time that has no verdict is mostly noise. */
    return !is_worth_saying(row, comparison) ||
                   (verdict.tone == SL_PLAIN && (is_same || sl_metric_is_timing(row)))
               ? SENTENCE_COUNT
           : is_same ? SAME
                     : verdict.tone;
}

static void add_change(char *list, const sl_metric_row *row, const cJSON *comparison) {
    const sl_verdict verdict = sl_verdict_of(row, comparison);
    const double better = sl_result_number(entry_of(row, comparison), "better_cells");
    const double worse = sl_result_number(entry_of(row, comparison), "worse_cells");
    sl_append(list, LIST_BYTES,
              !*verdict.interval   ? " %s"
              : better + worse > 0 ? " %s (%s, better in %.0f and worse in %.0f)"
                                   : " %s (%s)",
              verdict.change, verdict.interval, better, worse);
}

/* Of the comparisons whose verdict on a figure belongs in one sentence. */
typedef struct tally {
    uint32_t count;
    const cJSON *lowest, *highest;
} tally;

static double value_of(const sl_metric_row *row, const cJSON *comparison) {
    return sl_result_number(entry_of(row, comparison), "value");
}

static void add_figure(char lists[][LIST_BYTES], const sl_metric_row *row, const cJSON *comparison,
                       uint32_t count) {
    tally tallies[SENTENCE_COUNT + 1] = {0};
    for (uint32_t i = 0; comparison && i < count; i++, comparison = comparison->next) {
        tally *own = &tallies[sentence_for(row, comparison)];
        const double value = value_of(row, comparison);
        own->count++;
        own->lowest = value >= value_of(row, own->lowest) ? own->lowest : comparison;
        own->highest = value <= value_of(row, own->highest) ? own->highest : comparison;
    }
    for (uint32_t sentence = 0; sentence < SENTENCE_COUNT; sentence++) {
        const tally *own = &tallies[sentence];
        char *list = lists[sentence];
        if (own->count == 0) {
            continue;
        }
        sl_append(list, LIST_BYTES, "%s%s", *list ? "; " : "", row->label);
        if (count > 1) {
            const sl_verdict ends[2] = {sl_verdict_of(row, own->lowest),
                                        sl_verdict_of(row, own->highest)};
            sl_append(list, LIST_BYTES,
                      sentence == SAME                              ? " (%u run%s)"
                      : strcmp(ends[0].change, ends[1].change) == 0 ? " (%u run%s, %s)"
                                                                    : " (%u run%s, %s to %s)",
                      own->count, own->count == 1 ? "" : "s", ends[0].change, ends[1].change);
        } else if (sentence != SAME) {
            add_change(list, row, own->lowest);
        }
    }
}

/* Of one comparison, or counted over `count` that follow one another. */
static void say_verdicts(const cJSON *comparison, uint32_t count, const char *name,
                         const char *baseline, sl_lines lines) {
    static const struct {
        uint32_t list;
        const char *verbs[2], *link;
    } sentences[] = {{SL_BETTER, {"is", "are"}, "better than"},
                     {SL_WORSE, {"is", "are"}, "worse than"},
                     {SL_UNCLEAR, {"shows", "show"}, "no clear difference from"},
                     {SAME, {"is", "are"}, "the same as"},
                     {SL_PLAIN, {"has", "have"}, "no verdict against"}};
    char lists[SENTENCE_COUNT][LIST_BYTES] = {""};
    for (const sl_metric_row *row = sl_metric_rows; row->label; row++) {
        add_figure(lists, row, comparison, count);
    }
    for (uint32_t i = 0; i < SENTENCE_COUNT; i++) {
        const uint32_t list = sentences[i].list;
        if (*lists[list]) {
            sl_say(lines, list == SAME ? SL_UNCLEAR : (sl_tone)list, "%s %s %s %s in: %s.", name,
                   sentences[i].verbs[count > 1], sentences[i].link, baseline, lists[list]);
        }
    }
}

/* One line for each reason that some of `count` comparisons give. */
static void say_obstacles(const cJSON *comparison, uint32_t count, sl_lines lines) {
    char said[LIST_BYTES] = "";
    for (uint32_t i = 0; comparison && i < count; i++, comparison = comparison->next) {
        for (const sl_metric_row *row = sl_metric_rows; row->label; row++) {
            const cJSON *entry = entry_of(row, comparison);
            const char *why = is_worth_saying(row, comparison) ? sl_result_text(entry, "why") : "";
            if (!strstr(said, why)) {
                sl_append(said, LIST_BYTES, "%s", why);
                sl_say(lines, SL_PLAIN, "Some figures have no verdict: %s.", why);
            }
        }
    }
}

void sl_group_verdicts(const cJSON *results, sl_group group, sl_lines lines) {
    const char *baseline = sl_run_label(results, group.first);
    if (sl_group_is_long(results, group)) {
        char name[64];
        (void)snprintf(name, sizeof name, "Of the %u other runs, some", group.count - 1);
        say_verdicts(group.comparison, group.count - 1, name, baseline, lines);
    } else {
        for (sl_member member = {0}; sl_member_next(group, &member);) {
            say_verdicts(member.comparison, 1, sl_run_label(results, member.run), baseline, lines);
        }
    }
    say_obstacles(group.comparison, group.count - 1, lines);
}

static void warn_of_chance(const cJSON *results, sl_lines lines) {
    uint32_t count = 0;
    for (const cJSON *comparison = sl_result_list(results, "comparisons"); comparison;
         comparison = comparison->next) {
        for (const sl_metric_row *row = sl_metric_rows; row->label; row++) {
            const cJSON *entry = entry_of(row, comparison);
            count += sl_result_number(entry, "low") < sl_result_number(entry, "high");
        }
    }
    if (count > 1) {
        sl_say(lines, SL_PLAIN,
               "Each of the %u intervals is at 95%% on its own, so where nothing differs, up to 1 "
               "in 20 will still say better or worse. Choose the figure before looking, or "
               "confirm it with other seeds.",
               count);
    }
}

typedef struct faults {
    sl_lines lines;
    uint32_t jobs, not_run, unmet, met;
} faults;

static bool may_say(const faults *found) { return found->jobs + found->unmet <= MOST_FAULTS; }

static void find_faults(const cJSON *run, faults *found) {
    const sl_run_name name =
        sl_name_run(sl_result_text(run, "variant"), sl_result_text(run, "cell"));
    for (const cJSON *job = sl_result_list(run, "repeats"); job; job = job->next) {
        const char *failure = sl_result_text(job, "failed_check");
        if (strcmp(failure, SL_NOT_RUN) == 0) {
            found->not_run++;
        } else if (*failure) {
            found->jobs++;
            if (may_say(found)) {
                sl_say(found->lines, SL_FAULT, "job %.0f (%s) failed%s: %s",
                       sl_result_number(job, "job"), name.text,
                       sl_json_get(job, "counters") ? " a check" : "", failure);
            }
        }
    }
    for (const cJSON *limit = sl_result_list(run, "expectations"); limit; limit = limit->next) {
        const bool met = cJSON_IsTrue(sl_json_get(limit, "met"));
        const bool is_most = sl_json_get(limit, "max") != NULL;
        const double worst = sl_result_number(limit, "worst");
        found->met += met;
        found->unmet += !met;
        if (!met && may_say(found)) {
            char value[32];
            (void)snprintf(value, sizeof value, isnan(worst) ? "not measured" : "%.10g", worst);
            sl_say(found->lines, SL_FAULT,
                   "%s missed an expectation: %s is %s, and must be at %s %.10g", name.text,
                   sl_result_text(limit, "figure"), value, is_most ? "most" : "least",
                   sl_result_number(limit, is_most ? "max" : "min"));
        }
    }
}

static void say_faults(const cJSON *results, faults *found) {
    for (const cJSON *run = sl_result_list(results, "runs"); run; run = run->next) {
        find_faults(run, found);
    }
    if (!may_say(found)) {
        sl_say(found->lines, SL_FAULT, "%u more are in results.json",
               found->jobs + found->unmet - MOST_FAULTS);
    }
    if (found->not_run > 0) {
        sl_say(found->lines, SL_FAULT,
               "%u job%s not been run; `splatloom run` with this folder as --out runs what is "
               "missing",
               found->not_run, found->not_run == 1 ? " has" : "s have");
    }
}

void sl_overall_lines(const cJSON *results, sl_lines lines) {
    const cJSON *first = sl_result_list(results, "overall");
    if (first) {
        sl_say(lines, SL_PLAIN,
               "Over all %.0f cells of the sweep:", sl_result_number(first, "cells"));
    }
    for (const cJSON *overall = first; overall; overall = overall->next) {
        say_verdicts(overall, 1, sl_result_text(overall, "variant"),
                     sl_result_text(overall, "baseline"), lines);
    }
    say_obstacles(first, UINT32_MAX, lines);
    warn_of_chance(results, lines);
    faults found = {lines};
    say_faults(results, &found);
    if (found.met > 0) {
        sl_say(lines, SL_PLAIN, "Expectations met: %u of %u.", found.met, found.met + found.unmet);
    }
}

static void keep_first(void *user, sl_tone tone, const char *line) {
    sl_error *error = user;
    (void)tone;
    (void)(error->status != SL_OK || SL_FAIL(error, "%s", line));
}

bool sl_all_passed(const cJSON *results, sl_error *error) {
    sl_error first = {0};
    faults found = {{keep_first, &first}};
    say_faults(results, &found);
    const uint32_t count = found.jobs + found.unmet + (found.not_run > 0);
    return count == 0 ||
           SL_FAIL(error, count > 1 ? "%s (and %u more)" : "%s", first.message, count - 1);
}
