/* The commands when all goes well. */
#include "app/experiment/quality.h"
#include "app/metrics.h"
#include "app/settings.h"
#include "tests/support/command.h"

#include <sys/stat.h>

#define DEMO "splatloom run '" SL_TEST_SOURCE "/configs/lru-vs-distance.json' "
#define SMALL                                                                                      \
    "--scene 'synthetic:museum?splats=150000' --set camera.frames=80 --set size=[96,54] --set "    \
    "detail=0 "

static double number(const char *folder, int run, const char *key) {
    return sl_result_number(test_run(folder, run), key);
}

static uint32_t occurrences(const char *text, const char *part) {
    uint32_t count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}

TEST(the_demo_compares_two_policies_and_writes_four_files) {
    const char *table =
        test_succeeds(DEMO SMALL "--set draw_frames=3 --set raster=gl-instanced --out a/b").out;
    assert_string_equal(test_succeeds("ls -A a/b").out,
                        "events.jsonl\nframes.csv\njobs\nreport.html\nresults.json\n");
    const double loaded[2] = {number("a/b", 0, "counters.loaded_bytes"),
                              number("a/b", 1, "counters.loaded_bytes")};
    assert_true(loaded[0] != loaded[1]);
    CHECK_HAS(table, test_text("%+.1f%%", 100 * (loaded[1] / loaded[0] - 1)));
    CHECK_HAS(table, "Only a sample of the frames was drawn: 3 of 80");

    const cJSON *run = test_run("a/b", 1);
    CHECK_NEAR(sl_result_number(run, "settings.budget"),
               0.4 * sl_result_number(run, "memory.scene_bytes"), 1);
    CHECK_NEAR(sl_result_number(run, "settings.eviction.recency_weight"), 0.2, 0);
    assert_string_equal(sl_result_text(run, "settings.sorting.metric"), "depth");
    assert_string_equal(sl_result_text(run, "settings.adapter.plugin"), "synthetic");
    CHECK_NEAR(sl_result_number(run, "timings_ms.draw.samples"), 3, 0);
    assert_true(sl_result_number(run, "timings_ms.draw.p50") > 0);
    assert_true(sl_result_number(run, "counters.uploaded_bytes") > loaded[1]);
    assert_true(sl_result_number(run, "counters.peak_bytes") <=
                sl_result_number(run, "counters.budget_bytes"));

    const char *events = test_read("a/b/events.jsonl", NULL);
    CHECK_NEAR(occurrences(events, "\"policy\":\"distance-weighted\""),
               sl_result_number(run, "counters.evicted"), 0);
    CHECK_NEAR(occurrences(events, "frames_since_eviction"),
               number("a/b", 0, "counters.reloaded") + number("a/b", 1, "counters.reloaded"), 0);
    assert_int_equal(occurrences(test_read("a/b/frames.csv", NULL), "\n"), 1 + 2 * 80);
    const cJSON *comparison =
        sl_json_get(test_parse(test_read("a/b/results.json", NULL)), "comparisons")->child;
    assert_true(cJSON_IsTrue(sl_json_get(comparison, "same_demand")));
    CHECK_NEAR(sl_result_number(
                   sl_json_get(sl_json_get(comparison, "differences"), "counters.loaded_bytes"),
                   "difference"),
               loaded[1] - loaded[0], 0);
}

TEST(counters_and_events_are_the_same_at_any_thread_count) {
    char *counters[3];
    for (uint32_t i = 0; i < 3; i++) {
        test_succeeds(test_text(DEMO
                                "--scene 'synthetic:museum?splats=300000' --set camera.frames=60 "
                                "--set raster=none --set prefetch=motion --set link.latency=30ms "
                                "--set link.bandwidth=50MB/s --set threads=%u --out t%u",
                                i + 1, i));
        const cJSON *run = test_run(test_text("t%u", i), 1);
        assert_true(sl_result_number(run, "counters.evicted") > 0);
        counters[i] = cJSON_Print(sl_json_get(run, "counters"));
        assert_string_equal(counters[i], counters[0]);
        test_succeeds(test_text("cmp t0/events.jsonl t%u/events.jsonl", i));
    }
    for (uint32_t i = 0; i < 3; i++) {
        cJSON_free(counters[i]);
    }
}

TEST(saved_settings_run_again_to_the_same_counters) {
    test_succeeds(DEMO SMALL "--set raster=none --set budget=1.2x --out first");
    const cJSON *run = test_run("first", 1);
    CHECK_NEAR(sl_result_number(run, "counters.budget_bytes"),
               1.2 * sl_result_number(run, "memory.peak_demand_bytes"), 1);
    CHECK_NEAR(sl_result_number(run, "counters.degraded_frames"), 0, 0);
    cJSON *counters = cJSON_Duplicate(sl_json_get(run, "counters"), true);
    char *settings = cJSON_Print(sl_json_get(run, "settings"));
    test_write_text("again.json", settings);
    test_succeeds("splatloom run again.json && splatloom run again.json");
    assert_true(
        cJSON_Compare(counters, sl_json_get(test_run("results/again", 0), "counters"), true));
    assert_non_null(test_run("results/again-2", 0));
    cJSON_free(settings);
    cJSON_Delete(counters);
}

TEST(a_sweep_layers_over_variants_and_tells_of_unequal_demand) {
    test_write_text(
        "sweep.json",
        test_json("{'scene': 'synthetic:museum?splats=60000', 'raster': 'none',"
                  " 'camera': {'frames': 20, 'fov': 50}, 'variants': [{'name': 'a'},"
                  " {'name': 'b', 'camera': {'far': 9}, 'sorting.metric': 'radial'}],"
                  " 'sweep': {'budget': ['1.5 mb', '1MiB'], 'camera.path': ['walk', 'turn']}}"));
    const test_outcome outcome =
        test_succeeds("splatloom run sweep.json --set camera.far=70 --out s");
    assert_int_equal(occurrences(outcome.out, "b wanted other tiles than the baseline"), 4);
    CHECK_HAS(outcome.out, "Sweep: budget=1MiB, camera.path=walk");
    CHECK_HAS(outcome.out, "BUDGET_DEGRADED");
    CHECK_HAS(outcome.err, "camera.far from the command line is replaced");
    CHECK_NEAR(number("s", 0, "counters.budget_bytes"), 1500000, 0);
    CHECK_NEAR(number("s", 6, "settings.camera.far"), 70, 0);
    const cJSON *last = test_run("s", 7);
    CHECK_NEAR(sl_result_number(last, "counters.budget_bytes"), 1048576, 0);
    CHECK_NEAR(sl_result_number(last, "settings.camera.fov"), 50, 0);
    CHECK_NEAR(sl_result_number(last, "settings.camera.far"), 9, 0);
    assert_string_equal(sl_result_text(last, "settings.camera.path"), "turn");
    assert_string_equal(sl_result_text(last, "settings.sorting.metric"), "radial");
    assert_true(isnan(sl_result_number(last, "quality.psnr")) &&
                isnan(sl_result_number(last, "timings_ms.draw.p50")));
}

TEST(set_reaches_a_key_however_the_config_spells_it) {
    test_write_text(
        "d.json",
        test_json(
            "{'scene': 'row:', 'raster': 'none', 'camera.path': 'walk', 'camera': {'frames': 2},"
            " 'variants': [{'sorting.metric': 'radial', 'sorting': 'qsort'}, {'sorting.metric': "
            "'radial'}]}"));
    test_succeeds("splatloom run d.json --set camera.path=turn --set "
                  "variants.1.sorting.metric=depth --out d");
    assert_string_equal(sl_result_text(test_run("d", 0), "settings.camera.path"), "turn");
    assert_string_equal(sl_result_text(test_run("d", 0), "settings.sorting.metric"), "radial");
    assert_string_equal(sl_result_text(test_run("d", 1), "settings.sorting.metric"), "depth");
    CHECK_HAS(
        test_succeeds(DEMO SMALL "--set raster=none --set eviction.recency_weight=1 --out e").err,
        "eviction.recency_weight from the command line is replaced");
}

TEST(quality_falls_when_the_budget_leaves_tiles_out) {
    test_write_text(
        "q.json",
        test_json("{'scene': 'synthetic:museum?splats=60000', 'size': [64, 40], 'detail': 0,"
                  " 'camera': {'path': 'walk', 'frames': 4},"
                  " 'sweep': {'budget': ['1GB', '200kB']}}"));
    CHECK_HAS(test_succeeds("splatloom run q.json --out q").out, "budget=200kB");
    CHECK_NEAR(number("q", 0, "quality.psnr"), 100, 0);
    CHECK_NEAR(number("q", 0, "quality.ssim"), 1, 1e-9);
    assert_true(number("q", 1, "quality.psnr") < 25 && number("q", 1, "quality.ssim") < 0.9);
}

TEST(psnr_and_ssim_have_their_textbook_values) {
    uint8_t dark[8 * 8 * 3];
    uint8_t light[sizeof dark];
    memset(dark, 51, sizeof dark);
    memset(light, 102, sizeof light);
    sl_quality quality = {0};
    sl_quality_add(&quality, &(sl_picture){dark, 8, 8}, &(sl_picture){light, 8, 8});
    CHECK_NEAR(sl_quality_psnr(&quality), 20 * log10(5), 1e-9);
    CHECK_NEAR(quality.ssim, (2 * 0.2 * 0.4 + 1e-4) / (0.04 + 0.16 + 1e-4), 1e-9);
}

TEST(paths_in_a_config_are_relative_to_it) {
    assert_int_equal(mkdir("my scènes", 0777), 0);
    const test_splats scene = test_splats_make(10);
    test_splats_save(&scene, "my scènes/a b.ply");
    test_write_text(
        "my scènes/path.json",
        test_json("{'up': [0, 0, 1], 'keyframes': [{'t': 0, 'eye': [2, 0, 0], 'target': [0, 0, 0]},"
                  " {'t': 0.5, 'eye': [0, 2, 0], 'target': [0, 0, 0]}]}"));
    test_write_text(
        "my scènes/c.json",
        test_json("\xef\xbb\xbf{'scene': 'a b.ply', 'camera': {'path': 'path.json'},\r\n"
                  "'raster': 'none', 'clock': 'wall', 'variants': [{'eviction': 'mine.so'}]}\r\n"));
    test_succeeds("cp '" SL_TEST_BIN "/../lib/splatloom/eviction-lru.so' 'my scènes/mine.so' &&"
                  " splatloom run 'my scènes/c.json' --out r");
    CHECK_NEAR(number("r", 0, "counters.frames"), 31, 0);
    CHECK_NEAR(number("r", 0, "mean_splats"), 10, 0);
    test_write_text("my scènes/t.json", test_json("{'scene': 'scan-10:30.ply', 'raster': 'none'}"));
    test_succeeds("cp 'my scènes/a b.ply' 'my scènes/scan-10:30.ply' && splatloom run 'my "
                  "scènes/t.json' --out t");
    test_succeeds("cp 'my scènes/a b.ply' 'caf\xe9.ply' && splatloom info 'caf\xe9.ply'");
}

TEST(names_stay_text_in_every_file) {
    test_write_text("n.json",
                    "{\"scene\": \"row:\", \"raster\": \"none\", \"camera\": {\"frames\": 1},"
                    " \"variants\": [{\"name\": \"=1+1,\\\"<script>\"}]}");
    test_succeeds("splatloom run n.json --out n");
    CHECK_HAS(test_read("n/frames.csv", NULL), "\n0,\"'=1+1,\"\"<script>\",1,");
    const cJSON *event = test_parse(test_succeeds("head -n 1 n/events.jsonl").out);
    assert_string_equal(sl_result_text(event, "variant"), "=1+1,\"<script>");
}

TEST(a_failed_check_is_saved_and_fails_the_run) {
    const char *const cases[][2] = {
        {"--set 'variants=[{\"eviction\": \"rogue\"}]'", "pinned_evictions is"},
        {"--scene row: --set adapter=row --set adapter.fault=leak", "leaked_leases is"},
        {"--scene row: --set adapter=row --set adapter.fault=fail", "missing or corrupt"},
        {"--set budget=50kB", "BUDGET_UNSATISFIABLE"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const test_outcome outcome = test_shell(
            DEMO SMALL "--set raster=none --set camera.fps=5 %s --out f --replace", cases[i][0]);
        assert_int_equal(outcome.status, 1);
        CHECK_HAS(outcome.err, cases[i][1]);
        CHECK_HAS(sl_result_text(test_run("f", 0), "failed_check"), cases[i][1]);
    }
}

TEST(render_frames_a_scene_unasked_and_tells_what_it_left_out) {
    const test_splats scene =
        test_splats_random(&(test_random){1}, 20000, 0, (double[]){50, 0, 9}, 3);
    test_splats_save(&scene, "s.ply");
    test_succeeds("splatloom render s.ply -o whole.png --size 90x60");
    const test_picture whole = test_read_png("whole.png");
    assert_true(test_psnr(whole, (test_picture){test_alloc(90, 180), 90, 60}) < 25);
    CHECK_HAS(test_succeeds(
                  "splatloom render s.ply -o part.png --size 90x60 --set budget=50% --set detail=0")
                  .err,
              "BUDGET_DEGRADED");
    assert_true(test_psnr(whole, test_read_png("part.png")) < 35);
    CHECK_HAS(
        test_succeeds("splatloom render s.ply -o no.png --size 9x6 --eye 0,0,0 --target -1,0,0")
            .err,
        "no splat is in view");
}

static const char *renderer;

static const char *get_string(uint32_t name) { return name == 0x1F01 ? renderer : NULL; }

static sl_gl_function find_function(const char *name) {
    return strcmp(name, "glGetString") == 0 ? (sl_gl_function)get_string : NULL;
}

static sl_gl_loader offer_gl(void *user, sl_error *error) {
    (void)user;
    return renderer || SL_FAIL(error, "no driver") ? find_function : NULL;
}

TEST(render_writes_where_a_link_leads) {
    test_succeeds("mkdir far && ln -s far/picture link.png && splatloom render "
                  "'synthetic:museum?splats=9000' --size 9x9 -o link.png && test -L link.png");
    assert_int_equal(test_read_png("far/picture").width, 9);
}

/* The command holds a long path, and its first job does not. */
TEST(a_jobs_peak_memory_is_its_own) {
    test_succeeds(
        "seq 80000 | sed 's/.*/{\"t\":&,\"eye\":[1,0,0],\"target\":[0,0,0]}/' | paste -sd, | "
        "sed 's/.*/{\"keyframes\":[&]}/' >long.json");
    test_write_text("m.json", test_json("{'scene': 'row:', 'replay': true, 'camera.frames': 2}"));
    double peaks[2];
    for (int i = 0; i < 2; i++) {
        test_succeeds(
            test_text("splatloom run m.json --out peak%d --job 0 %s; splatloom report peak%d; true",
                      i, i ? "--set 'sweep.camera.path=[\"tour\", \"long.json\"]'" : "", i));
        peaks[i] =
            sl_result_number(test_parse(test_read(test_text("peak%d/results.json", i), NULL)),
                             "machine.process_peak_rss_bytes");
    }
    assert_true(peaks[0] > 1e6 && peaks[1] < peaks[0] + 2e7);
}

TEST(auto_draws_on_the_cpu_unless_the_driver_has_a_gpu) {
    const char *const cases[][2] = {{NULL, "cpu-tiles"},
                                    {"llvmpipe (LLVM 15.0.6, 256 bits)", "cpu-tiles"},
                                    {"Mesa Intel(R) Xe Graphics (TGL GT2)", "gl-instanced"}};
    sl_context *context = sl_context_create(&(sl_hooks){.gl = offer_gl}, &test_error);
    cJSON *config = sl_default_plugins();
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        renderer = cases[i][0];
        sl_settings *settings = sl_settings_from(context, config, NULL, &test_error);
        CHECK_OK(settings);
        assert_string_equal(sl_settings_plugin(settings, SL_RASTER)->name, cases[i][1]);
        sl_settings_destroy(settings);
    }
    cJSON_Delete(config);
    sl_context_destroy(context);
    test_refuses(DEMO "--set raster.precision=half", 2, "name a raster first");
}

TEST(every_command_has_help_and_every_plugin_is_listed) {
    const char *const commands[] = {"run", "view", "render", "info", "pack", "plugin", "report"};
    for (uint32_t i = 0; i < COUNT(commands); i++) {
        CHECK_HAS(test_succeeds(test_text("splatloom %s --help", commands[i])).out,
                  test_text("Usage: splatloom %s", commands[i]));
    }
    CHECK_HAS(test_succeeds("splatloom plugin list").out,
              "recency_weight = 0.2 (a number from 0 to 1)");
    const char *names = "";
    const cJSON *list =
        test_parse(test_succeeds("SPLATLOOM_PLUGIN_PATH= splatloom plugin list --json").out);
    for (const cJSON *plugin = list->child; plugin; plugin = plugin->next) {
        names = test_text("%s %s/%s", names, sl_result_text(plugin, "kind"),
                          sl_result_text(plugin, "name"));
    }
    const char *built = test_succeeds("cd '" SL_TEST_BIN "/../lib/splatloom' && ls *.so").out;
    assert_int_equal(occurrences(names, " "), occurrences(built, "\n"));
    CHECK_HAS(names, " prefetch/motion prefetch/none culling/cpu-scalar culling/cpu-simd ");
}

RUN_TESTS(cmocka_unit_test(auto_draws_on_the_cpu_unless_the_driver_has_a_gpu),
          cmocka_unit_test(the_demo_compares_two_policies_and_writes_four_files),
          cmocka_unit_test(counters_and_events_are_the_same_at_any_thread_count),
          cmocka_unit_test(saved_settings_run_again_to_the_same_counters),
          cmocka_unit_test(a_sweep_layers_over_variants_and_tells_of_unequal_demand),
          cmocka_unit_test(set_reaches_a_key_however_the_config_spells_it),
          cmocka_unit_test(quality_falls_when_the_budget_leaves_tiles_out),
          cmocka_unit_test(psnr_and_ssim_have_their_textbook_values),
          cmocka_unit_test(paths_in_a_config_are_relative_to_it),
          cmocka_unit_test(names_stay_text_in_every_file),
          cmocka_unit_test(render_writes_where_a_link_leads),
          cmocka_unit_test(a_jobs_peak_memory_is_its_own),
          cmocka_unit_test(a_failed_check_is_saved_and_fails_the_run),
          cmocka_unit_test(render_frames_a_scene_unasked_and_tells_what_it_left_out),
          cmocka_unit_test(every_command_has_help_and_every_plugin_is_listed))
