/* Intervals and verdicts, on made-up repeats. */
#include "app/json.h"
#include "app/output.h"
#include "app/report/compare.h"
#include "app/report/summary.h"
#include "app/statistics.h"
#include "tests/support/command.h"

#define LOADED "counters.loaded_bytes"
#define SORT "timings_ms.sort.p50"

/* The log of a time: a few percent of skewed noise, and now and then a hiccup. */
static double noise(test_random *random) {
    return log(1 - 0.02 * log((double)test_between(random, 1e-6, 1)) +
               (test_below(random, 20) == 0) * 0.08);
}

static double share_called(uint32_t repeats, double ratio, bool trims) {
    enum { TRIALS = 400 };
    test_random random = {repeats};
    uint32_t called = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        double differences[20];
        for (uint32_t i = 0; i < repeats; i++) {
            differences[i] = log(ratio) + noise(&random);
            differences[i] -= noise(&random);
        }
        const sl_interval interval = sl_interval_of(differences, repeats, trims);
        called += interval.low > 0 || interval.high < 0;
    }
    return (double)called / TRIALS;
}

TEST(equal_variants_are_seldom_called_different_and_a_slow_one_is_found) {
    const uint32_t repeats[] = {5, 7, 8, 10, 10, 20};
    const bool trims[] = {false, false, true, false, true, true};
    double all_wrong = 0;
    for (uint32_t i = 0; i < COUNT(repeats); i++) {
        const double wrong = share_called(repeats[i], 1, trims[i]);
        const double found = share_called(repeats[i], 1.2, trims[i]);
        print_message("%u repeats: %.1f%% false calls, and %.1f%% found\n", repeats[i], 100 * wrong,
                      100 * found);
        assert_true(wrong <= 0.055 && found >= 0.9);
        all_wrong += wrong;
    }
    /* Nor are the intervals needlessly wide. */
    assert_true(all_wrong > 0.01 * (uint32_t)COUNT(repeats));
}

TEST(counts_that_mostly_tie_still_get_a_bounded_interval) {
    const sl_interval clear = sl_interval_of((double[]){12, 12, 12, 12, 13}, 5, false);
    assert_true(clear.low > 11 && clear.high < 13.5);
    assert_true(sl_interval_of((double[]){0, 0, 0, 0, 1}, 5, false).low < 0);
    /* Student's interval reaches 0.11 to each side. */
    const sl_interval odd =
        sl_interval_of((double[]){-0.22, -0.01, -0.011, -0.02, -0.04}, 5, false);
    assert_true(odd.high > 0 && odd.high - odd.mean < 0.3);
}

TEST(one_disturbed_job_does_not_hide_a_slower_time) {
    const double differences[] = {0.18, 0.2, 0.17, -2, 0.19, 0.21, 0.16, 0.22};
    const sl_interval trimmed = sl_interval_of(differences, 8, true);
    CHECK_NEAR(trimmed.mean, 0.185, 1e-12);
    assert_true(trimmed.low > 0 && sl_interval_of(differences, 8, false).low < 0);
}

static cJSON *results;

/* Cells of two runs, whose jobs take turns. The second has `ratio` times the first's figures, which
 * differ by a factor of ten between repeats if there is chance in them. */
static void make(const double *ratios, uint32_t cells, uint32_t repeats, bool has_chance) {
    cJSON_Delete(results);
    results = cJSON_Parse(test_json("{'overall': [], 'comparisons': [], 'runs': []}"));
    for (uint32_t i = 0; i < 2 * cells; i++) {
        cJSON *run = cJSON_Parse(test_json("{'variant': '%c', 'baseline_run': %u, 'repeats': []}",
                                           'a' + i % 2, i - i % 2));
        for (uint32_t r = 0; r < repeats; r++) {
            const double luck =
                has_chance ? (1 + 3 * r) * (1 + 0.001 * (i % 2) * r * (r % 2 ? 1 : -1)) : 1;
            const double value = 1000 * luck * (i % 2 ? ratios[i / 2] : 1);
            cJSON_AddItemToArray(
                sl_json_get(run, "repeats"),
                cJSON_Parse(
                    test_json("{'machine': 'm', 'started_s': %u, 'has_chance': %s, 'counters': "
                              "{'loaded_bytes': %f},"
                              " 'quality': {'psnr': %f, 'cold_start_frames': 0, "
                              "'missing_detail_warm': %f}, 'timings_ms': {'sort': {'p50': %f}}}",
                              2 * r + i % 2, has_chance ? "true" : "false", value, log(value),
                              value, value)));
        }
        cJSON_AddItemToArray(sl_json_get(results, "runs"), run);
    }
}

static cJSON *repeat_of(int run, int repeat) {
    return cJSON_GetArrayItem(
        sl_json_get(cJSON_GetArrayItem(sl_json_get(results, "runs"), run), "repeats"), repeat);
}

static sl_verdict verdict(const char *list, const char *key) {
    assert_true(sl_json_put(results, "overall", cJSON_CreateArray()) &&
                sl_json_put(results, "comparisons", cJSON_CreateArray()) &&
                sl_compare_runs(results));
    const sl_metric_row *row = sl_metric_rows;
    while (strcmp(row->key, key) != 0) {
        row++;
    }
    return sl_verdict_of(row, sl_result_list(results, list));
}

static void check(const char *key, const char *words) {
    const sl_verdict found = verdict("comparisons", key);
    CHECK_HAS(found.words, words);
}

TEST(an_exact_figure_needs_no_repeats_and_others_need_five) {
    make((double[]){0.999}, 1, 1, false);
    check(LOADED, "better");
    check("quality.psnr", "worse");
    check(SORT,
          "no verdict: times, and figures with chance in them, need \"repeats\" of at least 5");
    make((double[]){0.5}, 1, 4, true);
    check(LOADED, "at least 5");
    /* Chance that no setting tells of. */
    make((double[]){0.5}, 1, 2, false);
    sl_put_number(sl_json_get(repeat_of(1, 1), "counters"), "loaded_bytes", 1);
    check(LOADED, "at least 5");
}

TEST(pairs_share_their_luck) {
    make((double[]){1.05}, 1, 5, true);
    const sl_verdict slower = verdict("comparisons", SORT);
    assert_int_equal(slower.tone, SL_WORSE);
    assert_string_equal(slower.change, "+5.0%");
    make((double[]){1}, 1, 5, true);
    check(SORT, "no clear difference");
}

TEST(times_that_cannot_be_compared_get_no_verdict) {
    make((double[]){2}, 1, 5, true);
    for (int repeat = 0; repeat < 5; repeat++) {
        sl_put_number(repeat_of(1, repeat), "started_s", 100 + repeat);
    }
    check(SORT, "not made in turns");
    sl_put_number(repeat_of(0, 4), "started_s", 105);
    check(SORT, "not made in turns");
    sl_put_text(repeat_of(1, 3), "machine", "other");
    check(SORT, "different machines");
    check("quality.missing_detail_warm", "worse");
    sl_put_number(sl_json_get(repeat_of(1, 2), "quality"), "cold_start_frames", 9);
    check("quality.missing_detail_warm", "the cold starts differ");
    check(LOADED, "worse");
    sl_put_text(repeat_of(0, 4), "failed_check", "broken");
    check(LOADED, "a job failed, or has not been run");
}

TEST(a_tiny_change_keeps_its_sign_and_its_column) {
    assert_string_equal(sl_metric_change(SL_DB, 40, 40 + 7e-6).text, "+<0.01 dB");
    assert_string_equal(sl_metric_change(SL_BYTES, 1e9, 1e9 - 1).text, "-<0.01%");
    assert_string_equal(sl_metric_change(SL_BYTES, 1e4, 1e4 - 4).text, "-0.04%");
    assert_string_equal(sl_metric_change(SL_COUNT, 0, 0.2).text, "+0.2");
}

static void collect(void *out, sl_tone tone, const char *line) {
    (void)fprintf(out, "%d %s\n", tone, line);
}

TEST(a_sweep_has_one_overall_verdict) {
    make((double[]){1.1, 0.5, 1, 0.8}, 4, 1, false);
    assert_int_equal(verdict("overall", LOADED).tone, SL_BETTER);
    sl_buffer text = {0};
    CHECK_OK(sl_buffer_open(&text, &test_error));
    sl_overall_lines(results, (sl_lines){collect, text.stream});
    CHECK_OK(sl_buffer_close(&text, &test_error));
    CHECK_HAS(text.data, "0 Over all 4 cells of the sweep:\n1 b is better than a in: Loaded -15.0% "
                         "(exact, better in 2 and worse in 1)");
    sl_buffer_free(&text);
}

TEST(a_long_sweep_of_one_variant_has_a_row_for_each_cell_and_counts_its_verdicts) {
    test_write_text("c.json",
                    test_json("{'scene': 'row:', 'replay': true, 'camera.frames': 30, 'prefetch': "
                              "'none', 'link.bandwidth': '1GB/s',"
                              "'sweep': {'link.latency': [100, 100, 0, 50, 200, 300, 400]}}"));
    const char *out =
        test_succeeds("splatloom run c.json --out long && splatloom report long --markdown >&2")
            .out;
    CHECK_HAS(out, "\nlink.latency=400  ");
    uint32_t worse = 0;
    const double baseline = sl_result_number(test_run("long", 0), LOADED);
    for (int i = 1; i < 7; i++) {
        worse += sl_result_number(test_run("long", i), LOADED) > baseline;
    }
    CHECK_HAS(
        out,
        test_text(
            "\nOf the 6 other runs, some are worse than link.latency=100 in: Loaded (%u runs, ",
            worse));
    assert_null(strstr(out, "link.latency=400 is"));
    CHECK_HAS(test_read("long/table.md", NULL), "| Run | Loaded | ");
    CHECK_HAS(test_read("long/table.md", NULL), "\n| link.latency=400 | ");
}

TEST(run_tells_which_settings_have_chance_in_them) {
    test_write_text(
        "c.json",
        test_json("{'scene': 'row:', 'raster': 'none', 'camera.frames': 9, 'variants': [{}, "
                  "{'link.latency': 9}, {'link.jitter': 9}, {'eviction': 'random'}, {'pipeline': "
                  "'async'}, {'camera.path': 'wander'}]}"));
    test_succeeds("splatloom run c.json --out o");
    for (int i = 0; i < 6; i++) {
        assert_int_equal(
            cJSON_IsTrue(sl_json_get(sl_result_list(test_run("o", i), "repeats"), "has_chance")),
            i >= 2);
    }
}

RUN_TESTS(
    cmocka_unit_test(equal_variants_are_seldom_called_different_and_a_slow_one_is_found),
    cmocka_unit_test(counts_that_mostly_tie_still_get_a_bounded_interval),
    cmocka_unit_test(an_exact_figure_needs_no_repeats_and_others_need_five),
    cmocka_unit_test(one_disturbed_job_does_not_hide_a_slower_time),
    cmocka_unit_test(pairs_share_their_luck),
    cmocka_unit_test(a_long_sweep_of_one_variant_has_a_row_for_each_cell_and_counts_its_verdicts),
    cmocka_unit_test(times_that_cannot_be_compared_get_no_verdict),
    cmocka_unit_test(a_tiny_change_keeps_its_sign_and_its_column),
    cmocka_unit_test(a_sweep_has_one_overall_verdict),
    cmocka_unit_test(run_tells_which_settings_have_chance_in_them))
