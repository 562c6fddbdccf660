/* The quality figures, on frames worked out by hand and on a real flight. */
#include "app/experiment/experience.h"
#include "tests/support/command.h"

static sl_experience experience;
static uint32_t stand_in; /* a tile, or 0 */

/* In place of the library's, since these frames have no session. */
sl_tile_status sl_session_tile(const sl_session *session, uint32_t tile) {
    (void)session;
    return tile == stand_in ? SL_TILE_STAND_IN : SL_TILE_CACHED;
}

/* Ten frames a second, over a link of 1000 bytes a second with 0.05 s of latency. */
static void begin(void) {
    sl_experience_free(&experience);
    experience = (sl_experience){0};
    CHECK_OK(sl_experience_begin(&experience, 9, 1000, 0.05, &test_error));
}

static void step(double heading_deg, double missing, const sl_event *events, uint32_t count) {
    const double heading = heading_deg * M_PI / 180;
    const sl_frame frame = {
        test_camera((double[]){5, 0, 0}, (double[]){5 + sin(heading), 0, cos(heading)}),
        experience.frames / 10.0};
    sl_experience_frame(&experience, NULL, &frame,
                        &(sl_frame_report){.wanted_bytes = 200,
                                           .stand_in_tiles = stand_in > 0,
                                           .events = events,
                                           .event_count = count},
                        missing);
}

static double figure(const char *key) {
    cJSON *json = cJSON_CreateObject();
    assert_true(sl_experience_put(&experience, json));
    const double value = sl_result_number(json, key);
    cJSON_Delete(json);
    return value;
}

TEST(the_cold_start_is_the_time_that_the_link_needs_for_the_first_view) {
    begin();
    for (uint32_t i = 0; i < 3; i++) {
        step(0, 1, NULL, 0);
    }
    assert_true(isnan(figure("missing_detail_warm")) && isnan(figure("time_to_sharp_ms")));
    step(0, 0.5, NULL, 0);
    step(0, 0, NULL, 0);
    CHECK_NEAR(figure("cold_start_frames"), 3, 0);
    CHECK_NEAR(figure("missing_detail"), 0.7, 1e-12);
    CHECK_NEAR(figure("missing_detail_warm"), 0.25, 1e-12);
}

TEST(a_turn_is_fast_and_wide_and_is_waited_for_from_its_end) {
    const double frames[][2] = {
        {0, 0},   {8, 1},   {16, 1},    {24, 1},     {32, 1},     {40, 0},  /* too slow */
        {60, 1},  {60, 0},                                                  /* too narrow */
        {80, 0},  {100, 0}, {120, 0.5}, {120, 0.02}, {120, 0.01}, {120, 1}, /* 200 ms */
        {300, 0}, {300, 0},                                                 /* at once */
        {120, 1}, {120, 1}, {120, 1},   {120, 1},                           /* 300 ms, and never */
        {300, 1}, {300, 1}};                                                /* 100 ms, and never */
    begin();
    for (uint32_t i = 0; i < COUNT(frames); i++) {
        step(frames[i][0], frames[i][1], NULL, 0);
    }
    CHECK_NEAR(figure("turns"), 4, 0);
    CHECK_NEAR(figure("turns_never_sharp"), 2, 0);
    CHECK_NEAR(figure("time_to_sharp_ms"), 150, 1e-9);
    CHECK_NEAR(figure("time_to_sharp_max_ms"), 300, 1e-9);
}

/* A letter for each event of one tile, a frame apart; a dot is none, and with an s it is drawn as a
 * stand-in. */
static void live(uint32_t tile, const char *story) {
    static const char letters[SL_EVENT_TYPE_COUNT + 1] = "wlrbpcadfe";
    uint64_t evicted_frame = 0;
    for (; *story; story++) {
        const sl_event event = {(sl_event_type)(strchrnul(letters, *story) - letters), tile,
                                1U << tile, .evicted_frame = evicted_frame};
        stand_in = *story == 's' ? tile : 0;
        step(0, 0, &event, event.type < SL_EVENT_TYPE_COUNT);
        evicted_frame = *story == 'e' ? experience.frames : evicted_frame;
    }
}

TEST(prefetch_is_wasted_if_it_leaves_unused) {
    const char *const stories[] = {"pae",   "pcd", "pawle", "pwale", "pcwrale",
                                   "pfbae", "pa",  "pc",    "pase"};
    begin();
    for (uint32_t i = 0; i < COUNT(stories); i++) {
        live(i, stories[i]);
    }
    CHECK_NEAR(figure("prefetched_bytes"), 511, 0);
    CHECK_NEAR(figure("wasted_prefetch_bytes"), 1 + 2, 0);
    CHECK_NEAR(figure("unused_prefetch_bytes"), 64, 0);
}

TEST(reloads_are_timed_from_the_eviction) {
    begin();
    live(0, "rae.rae........rae..................ra");
    CHECK_NEAR(figure("reload_after_ms"), 1000, 1e-9);
    CHECK_NEAR(figure("quick_reloads"), 2, 0);
}

TEST(a_slow_link_shows_in_a_replay_as_in_a_whole_run) {
    test_write_text(
        "c.json",
        test_json("{'scene': 'synthetic:museum?splats=100000', 'raster': 'none', 'detail': 0,"
                  " 'warm_up': 3, 'budget': '1.25x', 'camera': {'path': 'tour', 'frames': 200}, "
                  "'link.bandwidth': '8MB/s',"
                  " 'variants': [{}, {'replay': true}]}"));
    test_succeeds("splatloom run c.json --out o");
    cJSON *quality = cJSON_Duplicate(sl_json_get(test_run("o", 0), "quality"), true);
    assert_true(cJSON_Compare(quality, sl_json_get(test_run("o", 1), "quality"), true));
    assert_true(sl_result_number(quality, "turns") > 0 &&
                sl_result_number(quality, "wasted_prefetch_bytes") > 0);
    const char *warm = test_succeeds("awk -F, 'NR == 2 {cold = $7 / 8e6} $1 == \"0\" && $4 >= cold "
                                     "{sum += $33; n++} END {print sum / n}' o/frames.csv")
                           .out;
    assert_true(strtod(warm, NULL) > 0);
    CHECK_NEAR(sl_result_number(quality, "missing_detail_warm"), strtod(warm, NULL), 1e-5);
    cJSON_Delete(quality);
}

RUN_TESTS(cmocka_unit_test(the_cold_start_is_the_time_that_the_link_needs_for_the_first_view),
          cmocka_unit_test(a_turn_is_fast_and_wide_and_is_waited_for_from_its_end),
          cmocka_unit_test(prefetch_is_wasted_if_it_leaves_unused),
          cmocka_unit_test(reloads_are_timed_from_the_eviction),
          cmocka_unit_test(a_slow_link_shows_in_a_replay_as_in_a_whole_run))
