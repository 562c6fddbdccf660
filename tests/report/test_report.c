/* report.html in Chromium. checks.js holds the assertions. */
#include "tests/support/command.h"

#include <unistd.h>

#define SMALL "'scene': 'synthetic:museum?splats=60000', 'size': [96, 54], 'detail': 0, "

static void run(const char *config, const char *json, int status) {
    test_write_text(config, json);
    const test_outcome outcome = test_shell("rm -rf out; splatloom run '%s' --out out", config);
    CHECK(outcome.status == status, "it ended with %d: %s", outcome.status, outcome.err);
}

/* An error in a script, and a request that the page's policy refuses, are logged too. */
static void check_in_browser(const char *name, uint32_t width) {
    test_succeeds("cd out; cp report.html checked.html; for file in results.json frames.csv; do "
                  "echo \"<script type=text/plain id=$file>$(base64 $file)</script>\"; done "
                  ">>checked.html; (echo '<script>onerror = () => close()</script><script>'; cat "
                  "'" SL_TEST_SOURCE "/tests/report/checks.js'; echo '</script>') >>checked.html");
    const char *log =
        test_succeeds(
            test_text(
                "HOME=\"$PWD\" timeout 100 chromium %s --headless --disable-gpu --disable-quic "
                "--no-first-run --disable-background-networking --disable-component-update "
                "--disable-sync --host-resolver-rules='MAP * ~NOTFOUND' "
                "--user-data-dir=profile --enable-logging=stderr --window-size=%u,800 "
                "\"file://$PWD/out/checked.html#%s\"",
                geteuid() == 0 ? "--no-sandbox" : "", width, name))
            .err;
    const char *said = strstr(log, "CONSOLE");
    CHECK(said && strstr(said, "] \"passed\"") && !strstr(said + 1, "CONSOLE"), "%s",
          said ? said : log);
}

TEST(the_charts_and_pictures_are_those_of_the_results) {
    run("a.json",
        test_json("{" SMALL "'camera': {'frames': 60}, 'budget': '50%%', 'draw_frames': 4,"
                  "'link': {'bandwidth': '5MB/s'}, 'raster': 'gl-instanced', 'variants': ["
                  "{'name': 'lru', 'eviction': 'lru'}, {'name': 'fifo', 'eviction': 'fifo'}]}"),
        0);
    check_in_browser("pictures", 1200);
}

TEST(a_sweep_has_curves_and_shows_the_chosen_cell) {
    run("a.json",
        test_json("{" SMALL "'camera': {'frames': 90}, 'replay': true, 'variants': ["
                  "{'name': 'lru', 'eviction': 'lru'}, {'name': 'fifo', 'eviction': 'fifo'},"
                  "{'name': 'best', 'eviction': 'belady'}],"
                  "'sweep': {'camera.path': ['walk', 'turn'], 'budget': ['60%%', '40%%']}}"),
        0);
    check_in_browser("sweep", 500);
}

TEST(a_long_sweep_of_one_variant_has_a_row_for_each_cell) {
    run("a.json",
        test_json("{" SMALL "'camera': {'frames': 30}, 'replay': true,"
                  "'sweep': {'budget': ['30%%', '40%%', '50%%', '60%%', '70%%']}}"),
        0);
    check_in_browser("long", 1200);
}

TEST(names_stay_text) {
    test_succeeds("splatloom pack 'synthetic:museum?splats=20000' -o '<b>\xff&lt;.loom'");
    test_write_text("<b>\xff&lt;.json",
                    test_json("{'scene': 'x', 'size': [96, 54], 'camera': {'frames': 1}, "
                              "'quality': false, 'raster': 'cpu-tiles', 'variants': ["
                              "{'name': '</script><!--\\u2028<script>'},"
                              "{'name': '\\\"><b>&amp;<img src=x.png>'}]}"));
    test_succeeds("rm -rf out; splatloom run ?b*.json --scene ?b*.loom --out out");
    check_in_browser("names", 500);
}

TEST(failed_jobs_are_named_and_left_out_of_the_charts) {
    test_write_text("damaged.ply", "ply\n");
    run("a.json",
        test_json("{" SMALL "'camera': {'frames': 5}, 'raster': 'none', 'variants': ["
                  "{'name': 'good'}, {'name': 'starved', 'budget': '10kB'}],"
                  "'sweep': {'scene': ['synthetic:museum?splats=60000', 'damaged.ply']}}"),
        1);
    check_in_browser("failures", 1200);
}

TEST(one_run_without_a_raster) {
    run("a.json",
        test_json("{" SMALL "'camera': {'frames': 20}, 'budget': '50%%', 'raster': 'none'}"), 0);
    check_in_browser("alone", 1200);
    CHECK_HAS(test_read("out/report.html", NULL),
              "Chart.js Contributors\n * Released under the MIT");
}

RUN_TESTS(cmocka_unit_test(the_charts_and_pictures_are_those_of_the_results),
          cmocka_unit_test(a_sweep_has_curves_and_shows_the_chosen_cell),
          cmocka_unit_test(a_long_sweep_of_one_variant_has_a_row_for_each_cell),
          cmocka_unit_test(names_stay_text),
          cmocka_unit_test(failed_jobs_are_named_and_left_out_of_the_charts),
          cmocka_unit_test(one_run_without_a_raster))
