/* What `plugin bench` prints. No time is judged. */
#include "tests/support/command.h"

#define BENCH "splatloom plugin bench " SL_TEST_BIN "/../lib/splatloom/"
#define SMALL " --scene 'synthetic:museum?splats=5000' --set camera.frames=2 --set size=[32,20]"

TEST(each_kind_is_timed_beside_the_others) {
    const char *const pairs[][2] = {{"eviction-lru", "belady"},
                                    {"prefetch-none", "motion"},
                                    {"culling-gpu-compute", "none"},
                                    {"sorting-qsort", "radix"},
                                    {"raster-gl-tiles", "gl-instanced"}};
    for (uint32_t i = 0; i < COUNT(pairs); i++) {
        const char *out = test_succeeds(test_text(BENCH "%s.so" SMALL, pairs[i][0])).out;
        const char *own = strstr(out, test_text("\n  %s ", strchr(pairs[i][0], '-') + 1));
        const char *other = strstr(out, test_text("\n  %s ", pairs[i][1]));
        CHECK(own && other > own, "%s", out);
        assert_null(strstr(own + 1, test_text("\n  %s ", strchr(pairs[i][0], '-') + 1)));
        char *rest;
        assert_true(strtod(other + 23, &rest) > 0);
        const double ratio = strtod(rest + strlen(" ms"), &rest);
        const double low = strtod(rest + strlen("x ("), &rest);
        assert_true(low > 0 && low <= ratio && ratio <= strtod(rest + strlen(" to"), NULL));
    }
}

TEST(an_adapter_meets_those_that_claim_its_scene) {
    const char *out =
        test_succeeds("splatloom plugin new adapter made >/dev/null && "
                      "splatloom pack made/sample.splat -o a.loom >/dev/null && " BENCH
                      "adapter-loom.so --scene a.loom")
            .out;
    CHECK_HAS(out, "\n  files ");
    assert_null(strstr(out, "synthetic"));
    CHECK_HAS(test_succeeds(BENCH "adapter-synthetic.so").out, "synthetic:museum?splats=10000");
}

TEST(settings_go_where_they_belong) {
    CHECK_HAS(
        test_succeeds(BENCH "sorting-radix.so --set sorting.isa=portable --set repeats=5" SMALL)
            .out,
        "5 interleaved");
    test_refuses(BENCH "sorting-radix.so --set sorting.isa=z80", 2, "isa");
    test_refuses(BENCH "sorting-radix.so --set sorting=qsort", 2, "bench chooses");
    test_refuses(BENCH "sorting-radix.so --set repeats=2", 2, "5 or more");
    test_refuses(BENCH "raster-none.so" SMALL, 1, "no work");
    test_refuses("splatloom plugin bench " SL_TEST_PLUGINS "/sorting-rogue.so" SMALL, 1,
                 "other slots");
}

RUN_TESTS(cmocka_unit_test(each_kind_is_timed_beside_the_others),
          cmocka_unit_test(an_adapter_meets_those_that_claim_its_scene),
          cmocka_unit_test(settings_go_where_they_belong))
