/* What `report` writes for other tools. */
#include "app/metrics.h"
#include "tests/plugins/row.h"
#include "tests/support/command.h"

TEST(report_writes_each_export) {
    test_write_text(
        "c.json",
        "{\"scene\": \"row:\", \"raster\": \"none\", \"budget\": \"1.5x\", \"link.latency\": 20,"
        " \"camera\": {\"path\": \"tour\", \"frames\": 90}, \"variants\": [{\"name\": \"a\"},"
        " {\"name\": \"[x|<b>\\\\input{y}_&%\\\"\", \"eviction\": \"fifo\"}]}");
    test_succeeds("splatloom run c.json --out o && splatloom report o --chrome-trace "
                  "--demand-trace --markdown --latex");
    test_succeeds("cp -r o q && splatloom run c.json --out q && test -e q/table.tex");
    assert_string_equal(
        test_succeeds(
            "splatloom run c.json --set budget=2x --out q --replace >&2 && cd q && ls t* d*")
            .out,
        "demand.oracleGeneral.bin.old\ntable.md.old\ntable.tex.old\ntrace.json.old\n");
    test_refuses("splatloom report o --run 2", 2, "a number from 0 to 1");
    const test_outcome outcome = test_shell("splatloom run c.json --set logs=false --out p && "
                                            "splatloom report p --demand-trace");
    assert_int_equal(outcome.status, 1);
    CHECK_HAS(outcome.err, "it was run with \"logs\": false");
}

TEST(the_demand_trace_has_each_wanted_tile_of_each_frame) {
    typedef struct __attribute__((packed)) request {
        uint32_t time_s;
        uint64_t id;
        uint32_t bytes;
        int64_t next;
    } request;
    /* It is linked in blocks, and this makes several. */
    test_succeeds("splatloom run c.json --set camera.frames=3000 --set camera.fps=2000 --job 0 "
                  "--out d; splatloom report d --demand-trace; true");
    size_t size;
    const request *all = (const void *)test_read("d/demand.oracleGeneral.bin", &size);
    const size_t count = size / 24;
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t next = i + 1;
        while (next < count && all[next].id != all[i].id) {
            next++;
        }
        assert_int_equal(all[i].next, next < count ? (int64_t)next + 1 : -1);
        assert_in_range(all[i].id, 1, ROW_TILES);
        bytes += all[i].bytes;
    }
    assert_true(count > 9000 && size % 24 == 0 && all[0].time_s == 0 && all[count - 1].time_s == 1);
    CHECK_NEAR(
        bytes,
        strtod(test_succeeds("awk -F, '$1 == \"0\" {sum += $7} END {print sum}' d/frames.csv").out,
               NULL),
        0);
}

TEST(the_chrome_trace_has_the_stages_in_turn_and_every_load) {
    const double requested = sl_result_number(test_run("o", 1), "counters.requested");
    const cJSON *trace = test_parse(test_read("o/trace.json", NULL));
    double free_us = 0;
    uint32_t plans = 0;
    uint32_t loads = 0;
    bool is_loading[ROW_TILES + 1] = {false};
    for (const cJSON *event = sl_result_list(trace, "traceEvents"); event; event = event->next) {
        const int phase = sl_result_number(event, "pid") == 2 ? *sl_result_text(event, "ph") : 0;
        if (phase == 'X') {
            assert_true(sl_result_number(event, "ts") >= free_us);
            free_us = sl_result_number(event, "ts") + sl_result_number(event, "dur");
            plans += strcmp(sl_result_text(event, "name"), "plan") == 0;
        } else if (phase == 'b' || phase == 'e') {
            bool *tile = &is_loading[(uint32_t)sl_result_number(event, "args.tile")];
            assert_int_not_equal(*tile, phase == 'b');
            *tile = phase == 'b';
            loads += *tile;
        }
    }
    assert_int_equal(plans, 90);
    CHECK_NEAR(loads, requested, 0);
}

TEST(names_stay_text_in_the_tables) {
    const char *loaded = test_text(
        "%s", sl_bytes_label(sl_result_number(test_run("o", 0), "counters.loaded_bytes")).text);
    const char *markdown = test_read("o/table.md", NULL);
    CHECK_HAS(markdown,
              "| Figure | a | \\[x\\|\\<b\\>\\\\input{y}\\_\\&%\" |\n| --- | ---: | ---: |\n");
    CHECK_HAS(markdown, test_text("\n| Loaded | %s | ", loaded));
    const char *latex = test_read("o/table.tex", NULL);
    CHECK_HAS(
        latex,
        "Figure & a & "
        "{[}{}x\\textbar{}\\textless{}b\\textgreater{}\\textbackslash{}input\\{y\\}\\_\\&\\%");
    CHECK_HAS(latex, test_text("\nLoaded & %s & ", loaded));
}

RUN_TESTS(cmocka_unit_test(report_writes_each_export),
          cmocka_unit_test(the_demand_trace_has_each_wanted_tile_of_each_frame),
          cmocka_unit_test(the_chrome_trace_has_the_stages_in_turn_and_every_load),
          cmocka_unit_test(names_stay_text_in_the_tables))
