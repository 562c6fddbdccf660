/* Jobs: their processes, their seeds, keeping and merging them, and `expect`. */
#include "app/metrics.h"
#include "tests/support/command.h"

#include <unistd.h>

#define RUN "splatloom run c.json "
#define BY(fault)                                                                                  \
    "{'name': '" fault "', 'prefetch': {'plugin': '" MISHAP "', 'fault': '" fault "'}}"

static void configure(const char *members) {
    test_succeeds("rm -rf o p results; [ -e m.loom ] || splatloom pack "
                  "'synthetic:museum?splats=100000' -o m.loom");
    test_write_text("c.json",
                    test_json("{'scene': 'm.loom', 'replay': true, 'budget': '1.2x', 'detail': 0, "
                              "'camera': {'path': 'tour', 'frames': 30}, %s}",
                              members));
}

static const cJSON *repeat_of(const char *folder, int run, int repeat) {
    return cJSON_GetArrayItem(sl_json_get(test_run(folder, run), "repeats"), repeat);
}

static double started_s(const char *folder, int run, int repeat) {
    return sl_result_number(repeat_of(folder, run, repeat), "started_s");
}

static test_outcome fails(const char *line) {
    const test_outcome outcome = test_shell("%s", line);
    CHECK(outcome.status == 1, "`%s` ended with %d: %s", line, outcome.status, outcome.err);
    return outcome;
}

TEST(a_plugin_that_ends_its_process_fails_one_job_and_is_named) {
    configure("'variants': [{'name': 'sound'}, " BY("crash") ", " BY("exit") ", {'name': 'last'}]");
    const test_outcome outcome = fails(RUN "--out o");
    CHECK_HAS(outcome.err,
              "job 1 (crash) failed: crashed with SIGSEGV in the plugin prefetch \"mishap\"");
    CHECK_HAS(outcome.out,
              "job 2 (exit) failed: exited with status 0 in the plugin prefetch \"mishap\"");
    CHECK_HAS(sl_result_text(test_run("o", 1), "failed_check"), "SIGSEGV");
    CHECK_NEAR(sl_result_number(test_run("o", 3), "counters.frames"), 30, 0);
    /* The same settings, and yet two jobs. */
    assert_true(started_s("o", 0, 0) < started_s("o", 3, 0));
    assert_string_equal(fails("splatloom report o").out, outcome.out);
    CHECK_HAS(fails(RUN "--out o").err, "o already has 2 of the 4 jobs");

    const char *stretch = fails(RUN "--job 1-3 --out p").err;
    CHECK(strstr(stretch, "job 1 (crash) failed") && strstr(stretch, "job 2 (exit) failed"), "%s",
          stretch);
    CHECK_HAS(test_succeeds(RUN "--job 3 --out p").err, "p already has job 3");

    configure("'timeout': '2s', 'variants': [" BY("hang") "]");
    test_refuses(RUN "--out o", 1, "hung for 2 s in the plugin prefetch \"mishap\"");
    assert_int_not_equal(access("o", F_OK), 0);
}

TEST(repeats_shift_every_seed_and_all_are_checked) {
    configure("'repeats': 3, 'link': {'jitter': '90ms', 'seed': 7}, 'variants': [{}, {'prefetch': "
              "{'plugin': '" MISHAP "', 'fault': 'invalid', 'seed': 2}}]");
    CHECK_HAS(fails(RUN "--out o").err, "job 4 (variant 1) failed a check: invalid_prefetches");
    CHECK_NEAR(sl_result_number(repeat_of("o", 1, 2), "counters.invalid_prefetches"), 30, 0);
    CHECK_NEAR(sl_result_number(test_run("o", 1), "counters.invalid_prefetches"), 10, 0);
    CHECK_HAS(test_read("o/results.json", NULL), "a job failed");
    CHECK_NEAR(sl_result_number(test_run("o", 1), "plugin_counters.prefetch.invalid"), 10, 0);
    CHECK_NEAR(sl_result_number(repeat_of("o", 1, 0), "plugin_counters.prefetch.invalid"), 0, 0);
    CHECK_HAS(fails(RUN "; " RUN).err, "results/c already has 5 of the 6 jobs");

    const double first = sl_result_number(repeat_of("o", 0, 0), "quality.missing_detail");
    const double third = sl_result_number(repeat_of("o", 0, 2), "quality.missing_detail");
    test_succeeds(RUN "--set 'variants=[]' --set repeats=1 --set link.seed=2000013 --out p");
    assert_true(third != first &&
                third == sl_result_number(test_run("p", 0), "quality.missing_detail"));

    test_succeeds(RUN "--set 'variants=[]' --set camera.path=wander --out p --replace");
    const char *hash = test_text("%s", sl_result_text(repeat_of("p", 0, 0), "demand_hash"));
    assert_string_not_equal(sl_result_text(repeat_of("p", 0, 1), "demand_hash"), hash);

    test_succeeds(RUN "--set 'variants=[]' --set camera.path=wander --set "
                      "'sweep.camera.seed=[1,2,3]' --out p --replace");
    assert_string_equal(
        test_succeeds("grep demand_hash p/results.json | tr -d '\\t,' | sort -u | wc -l").out,
        "9\n");

    /* A, B; B, A; B, A. */
    const int numbers[2][3] = {{0, 3, 5}, {1, 2, 4}};
    for (int i = 0; i < 6; i++) {
        const cJSON *repeat = repeat_of("o", i / 3, i % 3);
        assert_int_equal(sl_result_number(repeat, "job"), numbers[i / 3][i % 3]);
    }
    assert_true(started_s("o", 1, 1) < started_s("o", 0, 1));
    test_refuses(RUN "--set variants.1.repeats=2", 2, "variants[1].repeats: must be the same");
}

TEST(a_job_warms_up_unless_it_is_a_replay) {
    configure("'raster': 'none', 'warm_up': 7, 'variants': [" BY("tally") "]");
    assert_string_equal(test_succeeds("for replay in true false; do " RUN
                                      "--set replay=$replay >&2 "
                                      "&& wc -l <calls && rm calls; done")
                            .out,
                        "30\n37\n");
}

TEST(an_interrupted_sweep_leaves_no_process_and_resumes) {
    configure("'variants': [{'name': 'first'}, " BY("wait") "]");
    test_succeeds("touch gate; " RUN "& until [ -s waiting ]; do sleep 0.01; done; kill $!; "
                  "for i in $(seq 1000); do grep -qs '^State:.[^Z]' /proc/$(cat waiting)/status || "
                  "exit 0; sleep 0.01; done; exit 1");
    CHECK_HAS(fails("splatloom report results/c").err, "1 job has not been run");
    const double before_s = started_s("results/c", 0, 0);
    CHECK_HAS(test_succeeds("rm gate; " RUN).err, "results/c already has 1 of the 2 jobs");
    assert_true(started_s("results/c", 0, 0) == before_s &&
                started_s("results/c", 1, 0) > before_s);

    /* What a power cut can leave. */
    test_succeeds("for log in results/c/jobs/*.log; do printf 0000 | dd of=$log bs=1 seek=99 "
                  "conv=notrunc; done; " RUN "--out results/c");
    assert_true(started_s("results/c", 0, 0) > before_s);
}

TEST(results_of_other_settings_are_neither_mixed_in_nor_overwritten) {
    test_splats scene = test_splats_make(10);
    test_splats_save(&scene, "s.ply");
    test_write_text("path.json",
                    test_json("{'keyframes': [{'t': 0, 'eye': [9, 0, 0], 'target': [0, 0, 0]}]}"));
    configure("'variants': [{}, {'prefetch': 'mishap.so'}]");
#define FILES RUN "--scene s.ply --set camera.path=path.json "
    test_succeeds("echo 1 >weights.txt && cp " MISHAP " mishap.so && " FILES
                  "--out o && cp -r o p");
    const char *hash = test_text("%s", sl_result_text(test_run("o", 1), "hashes.plugins.prefetch"));
    const double before_s = started_s("o", 0, 0);
    scene = test_splats_make(11);
    test_splats_save(&scene, "other.ply");
    const char *const changes[][2] = {{"", "--set detail=2"},
                                      {"cp other.ply s.ply;", ""},
                                      {"echo >>path.json;", ""},
                                      {"echo >>weights.txt;", ""},
                                      {"echo >>mishap.so;", ""}};
    test_succeeds("mkdir copy && cp s.ply path.json mishap.so weights.txt c.json copy");
    for (uint32_t i = 0; i < COUNT(changes); i++) {
        test_refuses(test_text("cp copy/* .; %s" FILES "%s --out o", changes[i][0], changes[i][1]),
                     2, "give another --out, or --replace");
    }
    test_succeeds("diff -r o p");

    /* The same files elsewhere, under other names and with more repeats, are the same jobs. */
    CHECK_HAS(test_succeeds("cd copy && " FILES "--scene ../s.ply --set camera.path=../path.json "
                            "--set variants.0.name=a --set repeats=2 --out ../p")
                  .err,
              "already has 2 of the 4 jobs");
    CHECK_HAS(test_succeeds(FILES "--out o --replace").err, "already has 1 of the 2 jobs");
    assert_true(started_s("o", 0, 0) == before_s);
    assert_string_not_equal(sl_result_text(test_run("o", 1), "hashes.plugins.prefetch"), hash);
    test_refuses("splatloom report o p", 2, "cannot be merged");
    test_refuses("rm -r o/jobs; " FILES "--out o", 2, "a results.json without its jobs");
    test_refuses(RUN "--set variants.1.prefetch.fault=rebuild", 1, "mishap.so changed while");
}

TEST(a_sweep_split_over_gnu_parallel_has_the_counters_of_one_run) {
    configure("'repeats': 2, 'link.jitter': '50ms', 'sweep': {'camera.fov': [30, 90]}");
#define VARIANTS "--set 'variants=[{}, {\"eviction\": \"random\"}]' "
    assert_string_equal(test_succeeds(RUN VARIANTS "--list-jobs").out, "0\n1\n2\n3\n4\n5\n6\n7\n");
    test_succeeds(RUN VARIANTS "--out o && PARALLEL=-j8 PARALLEL_HOME=. '" SL_TEST_SOURCE
                               "/configs/recipes/parallel.sh' p c.json " VARIANTS);
    test_succeeds("for k in 0:0-2 1:3 0:4-4 2:5-6 1:7; do " RUN VARIANTS
                  "--job ${k#*:} --out part${k%:*} || "
                  "exit 1; done; splatloom report part0 part1 part2");
    const char *const folders[] = {"p", "results/merged"};
    for (int i = 0; i < 16; i++) {
        cJSON *whole = cJSON_Duplicate(sl_json_get(repeat_of("o", i / 4, i % 2), "counters"), true);
        assert_true(sl_result_number(whole, "evicted") > 0);
        assert_true(cJSON_Compare(
            whole, sl_json_get(repeat_of(folders[i / 2 % 2], i / 4, i % 2), "counters"), true));
        cJSON_Delete(whole);
    }
    test_succeeds(
        "cmp o/events.jsonl p/events.jsonl && cmp o/events.jsonl results/merged/events.jsonl"
        " && cp -r o again && splatloom report again && diff -r o again");
    CHECK_HAS(fails("splatloom report part0 part1 --out some").err, "2 jobs have not been run");
    test_refuses(RUN "--job 4 --out o", 2, "a number from 0 to 3");
    test_refuses(RUN "--job 2-1 --out o", 2, "the lower number goes first");
    test_refuses(RUN "--job 2- --out o", 2, "a number from 0 to 3");
    test_refuses(RUN "--job 0", 2, "needs --out");
    test_refuses("splatloom report .", 1, "holds no jobs");
    test_refuses("sed -i 's|\"id\":\"|&../|' o/jobs/plan.json; splatloom report o", 1,
                 "is damaged");
}

TEST(jobs_share_their_reference_pictures_and_peak_demand_only_where_they_are_alike) {
    configure(
        "'draw_frames': 1, 'raster': 'cpu-tiles', 'warm_up': 1, 'size': [16, 16], 'variants': "
        "[{}, {'eviction': 'fifo'}, {'camera.fov': 120}]");
    assert_string_equal(test_succeeds("for k in 0 1 2; do " RUN
                                      "--set replay=false --job $k --out p"
                                      " && ls -i p/jobs/*.reference; done | sort -u | wc -l")
                            .out,
                        "2\n");
    test_succeeds(RUN
                  "--set replay=false --out o && splatloom report p && ! ls p/jobs/*.reference");
    for (int i = 0; i < 3; i++) {
        const double alone = sl_result_number(test_run("p", i), "memory.peak_demand_bytes");
        CHECK_NEAR(sl_result_number(test_run("o", i), "memory.peak_demand_bytes"), alone, 0);
        CHECK_NEAR(sl_result_number(test_run("o", i), "quality.psnr"), 100, 0);
    }
}

TEST(an_expectation_that_any_repeat_misses_fails_the_run) {
    configure("'repeats': 2, 'link.jitter': '90ms', 'expect': {'blank_frames': {'max': 30}, "
              "'timings_ms.plan.max': {'min': 0, 'max': '100s'}, 'loaded_bytes': {'min': '1kB'}}");
    CHECK_HAS(test_succeeds(RUN "--out o").out, "Expectations met: 4 of 4.");
    const double mean = sl_result_number(test_run("o", 0), "quality.missing_detail");
    for (int i = 0; i < 2; i++) {
        CHECK_HAS(fails(test_text(RUN "--out o --set expect.missing_detail.%s=%f%%",
                                  i ? "min" : "max", 100 * mean))
                      .err,
                  "default missed an expectation: quality.missing_detail is 0.");
    }
    CHECK_HAS(fails("splatloom report o").err, "must be at least");
    CHECK_HAS(fails(RUN "--out o --set expect.psnr.min=1").err, "quality.psnr is not measured");
    test_refuses(RUN "--job 0 --out a && " RUN
                     "--job 1 --set expect.evicted.max=0 --out b && splatloom report a b",
                 2, "were run with another \"expect\"");
    test_refuses(RUN "--set expect.plugin_counters.rare.max=1", 2, "name the plugin's kind too");
    test_refuses(RUN "--set expect.cull.p59.max=1", 2, "did you mean \"cull.p");
    test_refuses(RUN "--set expect.evicted=0", 2,
                 "expect.evicted: found 0, but limits are written");
    test_refuses(RUN "--set expect.cull.p95.max=4MB", 2, "or a time such as");
    test_succeeds("splatloom run '" SL_TEST_SOURCE
                  "/configs/acceptance.json' --list-jobs --set raster=none");
}

TEST(runs_that_share_a_path_file_keep_their_own_settings) {
    for (int i = 0; i < 2; i++) {
        test_write_text(test_text("%d.json", i),
                        test_json("{'keyframes': [{'t': 0, 'eye': [9, 0, 0], 'target': [0, 0, 0]}, "
                                  "{'t': %d, 'eye': [1, 0, 0], 'target': [0, 0, 0]}]}",
                                  i + 1));
    }
    configure("'logs': false");
    test_write_text("d.json",
                    test_json("{'scene': 'm.loom', 'replay': true, 'sweep': {'camera.fps': [3, 5], "
                              "'camera.path': ['0.json', '1.json']}}"));
    test_succeeds("splatloom run d.json --out o");
    const double frames[] = {4, 7, 6, 11};
    for (int i = 0; i < 4; i++) {
        CHECK_NEAR(sl_result_number(test_run("o", i), "counters.frames"), frames[i], 0);
    }
    /* Only the second file is too long at this rate. */
    test_refuses("sed -i 's/\"t\": 2/\"t\": 2e6/' 1.json; splatloom run d.json --list-jobs", 2,
                 "lasts 2e+06 s");
    test_refuses(RUN "--set camera.path=none.json", 2, "none.json");
}

TEST(a_sweep_may_not_undo_what_tells_variants_apart) {
    configure("'variants': [{}, {'link': {'latency': 5}}], 'sweep': {'link.latency': [1, 2]}");
    test_refuses(RUN "--out o", 2, "variants[1].link.latency: the sweep sets it too");
    test_succeeds(RUN "--set 'sweep={\"link\": [{\"jitter\": 1}]}' --list-jobs");
}

TEST(the_verdict_tells_of_a_variant_that_never_warms_up) {
    configure("'variants': [{'name': 'a'}, {'name': 'starved', 'link.bandwidth': '9kB/s'}]");
    CHECK_HAS(test_succeeds(RUN).out, "starved is worse than a in: Missing detail ");
}

RUN_TESTS(
    cmocka_unit_test(runs_that_share_a_path_file_keep_their_own_settings),
    cmocka_unit_test(a_sweep_may_not_undo_what_tells_variants_apart),
    cmocka_unit_test(the_verdict_tells_of_a_variant_that_never_warms_up),
    cmocka_unit_test(a_plugin_that_ends_its_process_fails_one_job_and_is_named),
    cmocka_unit_test(repeats_shift_every_seed_and_all_are_checked),
    cmocka_unit_test(a_job_warms_up_unless_it_is_a_replay),
    cmocka_unit_test(an_interrupted_sweep_leaves_no_process_and_resumes),
    cmocka_unit_test(results_of_other_settings_are_neither_mixed_in_nor_overwritten),
    cmocka_unit_test(a_sweep_split_over_gnu_parallel_has_the_counters_of_one_run),
    cmocka_unit_test(jobs_share_their_reference_pictures_and_peak_demand_only_where_they_are_alike),
    cmocka_unit_test(an_expectation_that_any_repeat_misses_fails_the_run))
