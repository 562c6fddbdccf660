#include "tests/support/row.h"

#include <dlfcn.h>

#define CHECK_EVENTS(row, type, tiles)                                                             \
    assert_string_equal(test_row_events(row, SL_EVENT_##type), tiles)

static void close_clean(test_session *row) {
    const sl_counters counters = test_session_close(row);
    CHECK_OK(sl_counters_check(&counters, &test_error));
}

static void visit(test_session *row, const uint32_t *tiles) {
    for (; *tiles; tiles++) {
        test_row_look(row, *tiles, 1);
    }
}

TEST(the_nearest_tiles_are_wanted_up_to_the_working_share) {
    test_session row = test_row_open(8, "'working_share': 0.5");
    test_row_look(&row, 10, 7);
    CHECK_EVENTS(&row, ADMITTED, "13 12 14 11");
    assert_int_equal(row.report.state, SL_BUDGET_DEGRADED);
    assert_int_equal(row.report.left_out_bytes, 3 * ROW_TILE_BYTES);
    assert_int_equal(row.report.splats, 4 * ROW_TILE_SPLATS);
    test_row_look(&row, 11, 4);
    assert_int_equal(row.report.state, SL_BUDGET_STABLE);
    close_clean(&row);

    row = test_row_open(8, "'max_splats': 1400");
    test_row_look(&row, 10, 7);
    assert_int_equal(row.report.splats, 1000);
    close_clean(&row);
}

TEST(too_small_a_budget_names_the_smallest_that_would_do) {
    test_session row = test_row_open(1, "'working_share': 0.7, 'budget': 100");
    test_row_look(&row, 5, 1);
    const uint64_t smallest = row.report.smallest_budget_bytes;
    assert_int_equal(row.report.state, SL_BUDGET_UNSATISFIABLE);
    close_clean(&row);
    for (uint32_t less = 0; less < 2; less++) {
        row = test_row_open(
            1, test_text("'working_share': 0.7, 'budget': %u", (uint32_t)smallest - less));
        test_row_look(&row, 5, 1);
        assert_int_equal(row.report.state, less ? SL_BUDGET_UNSATISFIABLE : SL_BUDGET_STABLE);
        close_clean(&row);
    }
}

TEST(each_policy_evicts_the_tile_that_its_definition_names) {
    /* From tile 20: 19 is oldest and nearest, 30 is newest and farthest, and 12 lies between, at
     * 0.78 in distance and 0.5 in age. Tile 21 was just drawn. */
    const struct {
        const char *policy, *victim;
    } cases[] = {{"'lru'", "19"},
                 {"{'plugin': 'distance-weighted', 'recency_weight': 1}", "19"},
                 {"{'plugin': 'distance-weighted', 'recency_weight': 0.45}", "12"},
                 {"{'plugin': 'distance-weighted', 'recency_weight': 0.2}", "30"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_session row = test_row_open(4, test_text("'eviction': %s", cases[i].policy));
        visit(&row, (uint32_t[]){12, 19, 12, 30, 21, 20, 0});
        CHECK_EVENTS(&row, EVICTED, cases[i].victim);
        CHECK_EVENTS(&row, ADMITTED, "20");
        close_clean(&row);
    }
}

TEST(lru_has_the_textbook_misses_and_breaks_ties_by_id) {
    test_session row = test_row_open(3, "");
    visit(&row, (uint32_t[]){1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5, 0});
    const sl_counters counters = test_session_close(&row);
    assert_int_equal(counters.accepted, 10);
    assert_int_equal(counters.evicted, 7);
    assert_int_equal(counters.reloaded, 5);
    assert_int_equal(counters.loaded_bytes, 10 * ROW_TILE_BYTES);
    assert_int_equal(counters.fetched_bytes, 10 * ROW_SOURCE_BYTES);
    assert_int_equal(counters.peak_bytes, 3 * ROW_TILE_BYTES);

    row = test_row_open(4, "");
    test_row_look(&row, 5, 3);
    test_row_look(&row, 20, 1);
    test_row_look(&row, 30, 2);
    CHECK_EVENTS(&row, EVICTED, "5 6");
    close_clean(&row);
}

TEST(pages_of_the_last_list_are_not_reused_at_once) {
    test_session row = test_row_open(3, "");
    test_row_look(&row, 1, 2);
    test_row_look(&row, 10, 2);
    CHECK_EVENTS(&row, EVICTED, "1");
    CHECK_EVENTS(&row, ADMITTED, "10");
    assert_int_equal(row.report.ledger.releasing_bytes, ROW_TILE_BYTES);
    assert_int_equal(row.report.missing_bytes, ROW_TILE_BYTES);
    test_row_look(&row, 10, 2);
    CHECK_EVENTS(&row, EVICTED, "");
    CHECK_EVENTS(&row, ADMITTED, "11");
    assert_int_equal(row.report.ledger.releasing_bytes, 0);
    close_clean(&row);
}

TEST(tiles_just_left_go_last) {
    const char *const victims[] = {"40", "19"};
    for (uint32_t revisit = 0; revisit < 2; revisit++) {
        test_session row = test_row_open(
            3, test_text("'eviction': 'distance-weighted', 'revisit_ms': %u", 25 * revisit));
        visit(&row, (uint32_t[]){19, 40, 21, 20, 0});
        CHECK_EVENTS(&row, EVICTED, victims[revisit]);
        close_clean(&row);
    }
}

TEST(the_link_delays_loads_and_a_moving_camera_does_not_starve_them) {
    /* Tiles take 20 ms each after the first 25 ms, and frames are 10 ms apart. */
    test_session row = test_row_open(8, "'link': {'latency': '25ms', 'bandwidth': '50kB/s'}");
    const char *const admitted[] = {"", "", "", "", "", "5", "", "6"};
    for (uint32_t i = 0; i < COUNT(admitted); i++) {
        test_row_look(&row, 5 - 0.001 * i, 2);
        CHECK_EVENTS(&row, ADMITTED, admitted[i]);
        assert_int_equal(row.report.ledger.reserved_bytes, row.report.missing_bytes);
    }
    assert_int_equal(test_session_counters(&row).startup_frames, 5);
    test_row_look(&row, 30, 1);
    assert_int_equal(test_session_counters(&row).blank_frames, 1);
    close_clean(&row);
}

TEST(an_unwanted_load_is_cancelled_or_dropped_at_the_epoch_gate) {
    test_session row = test_row_open(8, "'link.bandwidth': '40kB/s'");
    test_row_look(&row, 5, 2);
    test_row_look(&row, 20, 1);
    CHECK_EVENTS(&row, CANCELLED, "5 6");
    test_row_look(&row, 20, 1);
    test_row_look(&row, 20, 1);
    CHECK_EVENTS(&row, DROPPED, "5");
    assert_string_equal(row.report.events[0].reason, "epoch");
    assert_int_equal(row.report.events[0].epoch, 1);
    const sl_counters counters = test_session_counters(&row);
    assert_int_equal(counters.cancelled, 1);
    assert_int_equal(counters.stale_dropped, 1);
    assert_int_equal(counters.fetched_bytes, 2 * ROW_SOURCE_BYTES);
    close_clean(&row);
}

/* The order in which twenty tiles arrive, and in how many frames. */
static const char *arrivals(const char *link, sl_counters *counters) {
    test_session row = test_row_open(30, test_text("'link': {%s}", link));
    const char *order = "";
    do {
        test_row_look(&row, 5, 20);
        order = test_text("%s%s;", order, test_row_events(&row, SL_EVENT_ADMITTED));
    } while (row.report.loading_tiles > 0);
    *counters = test_session_close(&row);
    assert_int_equal(counters->accepted, 20);
    return order;
}

static bool nearest_come_first(const char *order) {
    uint64_t last = 0;
    for (char *rest; *(order += strspn(order, "; ")); order = rest) {
        const uint64_t distance = (uint64_t)fabs(strtod(order, &rest) - 14.49);
        if (distance < last) {
            return false;
        }
        last = distance;
    }
    return true;
}

TEST(the_link_limits_jitters_reorders_and_fails_by_its_seed) {
    sl_counters counters;
    assert_true(nearest_come_first(arrivals("'latency': 25, 'parallel': 2", &counters)));
    assert_int_equal(counters.frames, 1 + 10 * 3);
    const char *const unruly[] = {"'jitter': 90", "'latency': 25, 'reorder': 0.3",
                                  "'failure_rate': 0.3"};
    for (uint32_t i = 0; i < COUNT(unruly); i++) {
        const char *order = arrivals(unruly[i], &counters);
        assert_false(nearest_come_first(order));
        assert_in_range(counters.failed, i == 2 ? 3 : 0, i == 2 ? 18 : 0);
        assert_int_equal(counters.fetched_bytes, (20 + counters.failed) * ROW_SOURCE_BYTES);
        assert_string_equal(arrivals(unruly[i], &counters), order);
        assert_string_not_equal(arrivals(test_text("%s, 'seed': 2", unruly[i]), &counters), order);
    }
}

TEST(a_load_that_no_longer_fits_is_dropped_at_the_budget_gate) {
    test_session row =
        test_row_open(4, "'link.latency': 15, 'eviction': {'plugin': 'rogue', 'fault': 'lazy'}");
    const uint32_t firsts[] = {1, 1, 1, 1, 9, 9};
    for (uint32_t i = 0; i < COUNT(firsts); i++) {
        test_row_look(&row, firsts[i], firsts[i] == 1 ? 3 : 1);
    }
    CHECK_OK(sl_session_set_budget(row.session, 3 * (uint64_t)ROW_TILE_BYTES, &test_error));
    test_row_look(&row, 9, 1);
    CHECK_EVENTS(&row, DROPPED, "9");
    assert_string_equal(row.report.events[0].reason, "budget");
    assert_int_equal(row.report.budget_bytes, 3 * ROW_TILE_BYTES);
    test_session_close(&row);
}

TEST(a_second_finish_is_dropped_at_the_identity_gate) {
    test_session row = test_row_open(8, "'adapter': {'plugin': 'row', 'fault': 'finish-twice'}");
    test_row_look(&row, 5, 1);
    CHECK_EVENTS(&row, DROPPED, "5");
    CHECK_EVENTS(&row, ADMITTED, "5");
    close_clean(&row);
}

TEST(failed_loads_are_retried_with_back_off_and_a_limit) {
    test_session row = test_row_open(8, "'adapter': {'plugin': 'row', 'fault': 'fail-twice'}");
    do {
        test_row_look(&row, 5, 1);
    } while (row.report.loading_tiles > 0);
    CHECK_NEAR(row.frame.time_s, 0.1 + 0.2, 0.011);
    assert_int_equal(row.report.splats, ROW_TILE_SPLATS);
    close_clean(&row);

    row = test_row_open(8, "'adapter': {'plugin': 'row', 'fault': 'fail'}");
    for (uint32_t i = 0; i < 900; i++) {
        test_row_look(&row, 5, 1);
    }
    assert_int_equal(test_session_counters(&row).failed, 6);
    assert_int_equal(row.report.unloadable_tiles, 1);
    assert_int_equal(row.report.loading_tiles, 0);
    close_clean(&row);
}

TEST(motion_prefetch_hides_the_latency_of_a_steady_walk) {
    uint64_t late[2];
    for (uint32_t on = 0; on < 2; on++) {
        test_session row =
            test_row_open(8, test_text("'link.latency': 45, 'prefetch': %s",
                                       on ? "{'plugin': 'motion', 'horizon_ms': 100}" : "'none'"));
        for (uint32_t i = 0; i < 300; i++) {
            test_row_look(&row, 2 + 0.1 * i, 3);
        }
        late[on] = test_session_counters(&row).incomplete_frames;
        close_clean(&row);
    }
    assert_in_range(late[0], 140, 170);
    assert_in_range(late[1], 5, 7);
}

TEST(a_prefetch_is_not_a_use) {
    test_session row =
        test_row_open(4, "'prefetch': {'plugin': 'motion', 'horizon_ms': 10, 'steps': 1}");
    visit(&row, (uint32_t[]){1, 3, 0});
    CHECK_EVENTS(&row, PREFETCHED, "5");
    test_row_look(&row, 30, 2);
    CHECK_EVENTS(&row, EVICTED, "5");
    close_clean(&row);
}

/* Returns the counters after a seeded flight, during which the adapter's own count of the pages
 * that it was given never exceeds the budget. */
static sl_summary fly(uint32_t seed, const char *members) {
    test_random random = {seed};
    const uint32_t room = 2 + test_below(&random, 12);
    test_session row = test_row_open(
        room,
        test_text("'working_share': %.2f, 'revisit_ms': %u, 'eviction': '%s', 'prefetch': '%s',"
                  "'link': {'latency': %u, 'bandwidth': %u}, %s",
                  0.5 + 0.1 * (seed % 6), seed % 3 * 30, seed % 2 ? "lru" : "distance-weighted",
                  seed % 5 ? "motion" : "rogue", seed % 4 * 8, 30000 + seed * 20000, members));
    double place = 10;
    uint32_t count = 3;
    for (uint32_t i = 0; i < 400; i++) {
        if (test_below(&random, 25) == 0) {
            place = 1 + test_below(&random, 30);
            count = 1 + test_below(&random, 9);
        }
        place += i < 340 ? test_between(&random, -0.2, 0.3) : 0;
        test_row_look(&row, place, count);
        const sl_ledger *ledger = &row.report.ledger;
        CHECK(ledger->reserved_bytes + ledger->resident_bytes + ledger->releasing_bytes <=
                  (uint64_t)room * ROW_TILE_BYTES,
              "seed %u: over budget in frame %u", seed, i);
    }
    for (uint32_t i = 0; row.report.missing_bytes > 0; i++) {
        CHECK(i < 100000, "seed %u: a still camera never gets its tiles", seed);
        test_row_look(&row, place, count);
    }
    const char *name;
    uint64_t pages;
    assert_true(
        sl_instance_counter(sl_session_instance(row.session, SL_ADAPTER), 0, &name, &pages));
    CHECK(pages * sizeof(sl_page) <= (uint64_t)room * ROW_TILE_BYTES, "seed %u: over budget", seed);
    sl_summary summary = sl_session_summary(row.session);
    summary.counters = test_session_close(&row);
    const sl_counters *counters = &summary.counters;
    CHECK(sl_counters_check(counters, &test_error), "seed %u: %s", seed, test_error.message);
    assert_int_equal(counters->requested,
                     counters->completed + counters->cancelled + counters->failed);
    assert_int_equal(counters->completed, counters->accepted + counters->stale_dropped);
    return summary;
}

TEST(random_flights_count_the_same_however_the_adapter_finishes) {
    for (uint32_t seed = 0; seed < 30; seed++) {
        const sl_summary inline_loads = fly(seed, "'adapter': 'row'");
        const sl_summary threaded = fly(seed, "'adapter': {'plugin': 'row', 'threaded': true}");
        assert_memory_equal(&inline_loads.counters, &threaded.counters, sizeof(sl_counters));
        assert_int_equal(inline_loads.demand_hash, threaded.demand_hash);
        assert_true(threaded.counters.evicted > 0);
    }
}

/* How many loads each frame starts. The source ends them all after each frame that `ends` marks. */
static const char *pace(const char *link, const char *ends) {
    test_session row =
        test_row_open(ROW_TILES, test_text("'clock': 'wall', 'adapter': {'plugin': 'row', 'held': "
                                           "true}, 'link': {'parallel': 1%s}",
                                           link));
    void *library = dlopen(SL_TEST_PLUGINS "/adapter-row.so", RTLD_NOW);
    void (*finish_held)(void *) =
        library ? (void (*)(void *))dlsym(library, "row_finish_held") : NULL;
    CHECK(finish_held, "%s", dlerror());
    const char *counts = "";
    for (uint64_t before = 0; *ends; ends++) {
        test_row_look(&row, 1, ROW_TILES);
        const uint64_t requested = sl_session_summary(row.session).counters.requested;
        counts = test_text("%s%u ", counts, (uint32_t)(requested - before));
        before = requested;
        if (*ends == 'x') {
            finish_held(sl_session_instance(row.session, SL_ADAPTER)->self);
        }
    }
    close_clean(&row);
    dlclose(library);
    return counts;
}

TEST(on_the_wall_clock_a_source_that_keeps_up_is_asked_for_more) {
    assert_string_equal(pace("", "xxxxxx"), "1 2 4 8 16 9 ");
    assert_string_equal(pace("", "xxx..xx"), "1 2 4 8 0 0 1 ");
    assert_string_equal(pace(", 'latency': 1", "xxxx"), "1 1 1 1 ");
    assert_string_equal(pace(", 'jitter': 1", "xxxx"), "1 1 1 1 ");
    assert_string_equal(pace(", 'bandwidth': '1GB/s'", "xxxx"), "1 1 1 1 ");
}

TEST(the_wall_clock_keeps_the_same_rules_without_waiting) {
    for (uint32_t seed = 0; seed < 10; seed++) {
        fly(seed, "'clock': 'wall', 'adapter': {'plugin': 'row', 'threaded': true}");
    }
}

TEST(the_checks_catch_misbehaving_plugins_and_the_budget_holds) {
    const struct {
        const char *members, *message;
    } cases[] = {
        {"'eviction': {'plugin': 'rogue', 'fault': 'greedy'}", "pinned_evictions is"},
        {"'eviction': {'plugin': 'rogue', 'fault': 'unknown'}", "invalid_victims is"},
        {"'eviction': {'plugin': 'rogue', 'fault': 'lazy'}", "eviction_shortfalls is"},
        {"'prefetch': {'plugin': 'rogue', 'fault': 'unknown'}", "invalid_prefetches is"},
        {"'adapter': {'plugin': 'row', 'fault': 'leak'}", "leaked_leases is 4"},
        {"'adapter': {'plugin': 'row', 'fault': 'close-twice'}", "misused_leases is 9"},
    };
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_session row = test_row_open(4, cases[i].members);
        for (uint32_t first = 1; first <= 8; first++) {
            test_row_look(&row, first, 2);
        }
        const sl_counters counters = test_session_close(&row);
        assert_int_equal(counters.peak_bytes, 4 * ROW_TILE_BYTES);
        assert_false(sl_counters_check(&counters, &test_error));
        CHECK_HAS(test_error.message, cases[i].message);
    }
    assert_false(
        sl_counters_check(&(sl_counters){.budget_bytes = 9, .peak_bytes = 10}, &test_error));
    CHECK_HAS(test_error.message, "over the budget");
}

RUN_TESTS(cmocka_unit_test(the_nearest_tiles_are_wanted_up_to_the_working_share),
          cmocka_unit_test(too_small_a_budget_names_the_smallest_that_would_do),
          cmocka_unit_test(each_policy_evicts_the_tile_that_its_definition_names),
          cmocka_unit_test(lru_has_the_textbook_misses_and_breaks_ties_by_id),
          cmocka_unit_test(pages_of_the_last_list_are_not_reused_at_once),
          cmocka_unit_test(tiles_just_left_go_last),
          cmocka_unit_test(the_link_delays_loads_and_a_moving_camera_does_not_starve_them),
          cmocka_unit_test(an_unwanted_load_is_cancelled_or_dropped_at_the_epoch_gate),
          cmocka_unit_test(the_link_limits_jitters_reorders_and_fails_by_its_seed),
          cmocka_unit_test(a_load_that_no_longer_fits_is_dropped_at_the_budget_gate),
          cmocka_unit_test(a_second_finish_is_dropped_at_the_identity_gate),
          cmocka_unit_test(failed_loads_are_retried_with_back_off_and_a_limit),
          cmocka_unit_test(motion_prefetch_hides_the_latency_of_a_steady_walk),
          cmocka_unit_test(a_prefetch_is_not_a_use),
          cmocka_unit_test(random_flights_count_the_same_however_the_adapter_finishes),
          cmocka_unit_test(on_the_wall_clock_a_source_that_keeps_up_is_asked_for_more),
          cmocka_unit_test(the_wall_clock_keeps_the_same_rules_without_waiting),
          cmocka_unit_test(the_checks_catch_misbehaving_plugins_and_the_budget_holds))
