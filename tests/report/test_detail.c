/* What a run keeps for the report. */
#include "app/experiment/detail.h"
#include "app/experiment/thumbnail.h"
#include "app/experiment/tile_map.h"
#include "app/metrics.h"
#include "app/report/data.h"
#include "tests/support/test.h"

#include <modp_b64.h>
#include <webp/decode.h>

/* A root with two children, on ground that is longer in z. */
static const sl_tile tiles[] = {{{{0, 0, 0}, {2, 1, 8}}, 1, 2, 10},
                                {{{0, 0, 0}, {2, 1, 4}}, 0, 0, 10},
                                {{{0, 0, 4}, {2, 1, 8}}, 0, 0, 10}};
static const sl_scene_info scene = {.focus_max = {2, 1, 8}, .tiles = tiles, .tile_count = 3};
static const sl_frame frame = {{.eye = {1, 0, 3}, .target = {2, 0, 3}, .up = {0, 1, 0}}};

static sl_detail *begin(const sl_scene_info *info, uint32_t frames) {
    sl_detail *detail = sl_detail_create(info, &frame.camera, frames, &test_error);
    CHECK_OK(detail);
    return detail;
}

static cJSON *end(sl_detail *detail) {
    double times[200];
    for (uint32_t i = 0; i < COUNT(times); i++) {
        times[i] = i + 1;
    }
    cJSON *json = sl_detail_json(detail, (double *[SL_STAGE_COUNT]){[SL_STAGE_SORT] = times},
                                 (uint32_t[SL_STAGE_COUNT]){[SL_STAGE_SORT] = COUNT(times)});
    sl_detail_destroy(detail);
    CHECK(json, "no memory");
    return json;
}

static double at(const cJSON *object, const char *key, int index) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(sl_json_get(object, key), index));
}

TEST(a_point_has_the_fullest_frame_and_the_mean_missing_detail) {
    sl_detail *detail = begin(&scene, 600);
    const sl_ledger ledgers[] = {{50, 10, 0}, {5, 90, 3}, {0, 20, 70}};
    for (uint32_t i = 0; i < 600; i++) {
        sl_detail_frame(detail, &(sl_frame){frame.camera, i / 100.0},
                        &(sl_frame_report){.ledger = ledgers[i % 3]}, i % 3 == 0 ? 0.6 : 0);
    }
    cJSON *json = end(detail);
    const cJSON *series = sl_json_get(json, "series");
    assert_int_equal(cJSON_GetArraySize(sl_json_get(series, "time_s")), 200);
    for (int i = 0; i < 200; i++) {
        CHECK_NEAR(at(series, "time_s", i), i * 0.03, 1e-9);
        CHECK_NEAR(at(series, "reserved_bytes", i), 5, 0);
        CHECK_NEAR(at(series, "resident_bytes", i), 90, 0);
        CHECK_NEAR(at(series, "releasing_bytes", i), 3, 0);
        CHECK_NEAR(at(series, "missing_detail", i), 0.2, 1e-9);
    }
    assert_int_equal(cJSON_GetArraySize(sl_json_get(json, "stage_ms")), 1);
    for (int i = 0; !isnan(at(json, "percents", i)); i++) {
        CHECK_NEAR(at(sl_json_get(json, "stage_ms"), "sort", i),
                   fmax(1, 2 * at(json, "percents", i)), 0);
    }
    cJSON_Delete(json);
}

static cJSON *after_loading(const sl_scene_info *info, uint32_t tile) {
    const sl_event events[] = {
        {SL_EVENT_ADMITTED, tile, 7}, {SL_EVENT_EVICTED, tile, 7}, {SL_EVENT_ADMITTED, tile, 7}};
    sl_detail *detail = begin(info, 1);
    sl_detail_frame(detail, &frame, &(sl_frame_report){.events = events, .event_count = 3}, 0);
    return end(detail);
}

TEST(the_map_is_from_above_and_counts_loads) {
    cJSON *json = after_loading(&scene, 2);
    assert_string_equal(sl_result_text(json, "map.axes"), "zx");
    assert_true(cJSON_IsTrue(sl_json_get(sl_json_get(json, "map"), "grows_upward")));
    assert_string_equal(sl_result_text(json, "map.boxes"), "0 0 8 2,0 0 4 2,4 0 8 2");
    assert_string_equal(sl_json_quote(sl_json_get(json, "tile_loads")).text, "[0,0,2]");
    assert_true(cJSON_IsTrue(sl_json_get(sl_json_get(json, "map"), "is_whole")));
    assert_string_equal(sl_json_quote(sl_json_get(json, "path")).text,
                        "{\"across\":[3],\"along\":[1],\"heading_deg\":[90]}");
    CHECK_NEAR(at(sl_json_get(json, "series"), "loaded_bytes", 0), 14, 0);
    cJSON_Delete(json);
}

TEST(levels_past_the_limit_count_for_their_ancestor) {
    sl_scene_info large = scene;
    large.tile_count = SL_MAP_TILES + 1;
    sl_tile *many = test_alloc(large.tile_count, sizeof *many);
    for (uint32_t i = 0; i < large.tile_count; i++) {
        many[i] = tiles[i < 2 ? i : 2];
    }
    many[1].first_child = 3;
    many[1].child_count = large.tile_count - 3;
    large.tiles = many;
    cJSON *json = after_loading(&large, 100);
    assert_string_equal(sl_json_quote(sl_json_get(json, "tile_loads")).text, "[0,2,0]");
    assert_true(cJSON_IsFalse(sl_json_get(sl_json_get(json, "map"), "is_whole")));
    cJSON_Delete(json);
}

static sl_picture flat(uint32_t width, uint32_t height, uint8_t green) {
    const sl_picture picture = {test_alloc((size_t)width * height, 3), width, height};
    for (size_t i = 0; i < (size_t)width * height; i++) {
        picture.rgb[3 * i + 1] = green;
    }
    return picture;
}

static void check_thumbnail(const char *text, int width, int height, int green) {
    char *webp = test_alloc(strlen(text), 1);
    const size_t size = modp_b64_decode(webp, text, strlen(text));
    int sides[2];
    uint8_t *rgb = WebPDecodeRGB((const uint8_t *)webp, size, &sides[0], &sides[1]);
    CHECK(rgb && sides[0] == width && sides[1] == height, "not a picture of %dx%d", width, height);
    CHECK_NEAR(rgb[1], green, 3);
    WebPFree(rgb);
}

TEST(the_three_worst_frames_are_kept) {
    const sl_picture reference = flat(1600, 20, 100);
    const uint8_t greens[] = {108, 100, 132, 84, 104, 250};
    sl_detail *detail = begin(&scene, COUNT(greens));
    for (uint32_t i = 0; i < COUNT(greens); i++) {
        const sl_picture picture = flat(1600, 20, greens[i]);
        sl_detail_frame(detail, &frame, &(sl_frame_report){0}, 0);
        CHECK_OK(sl_detail_picture(detail, &picture, &reference, 200 - abs(greens[i] - 100),
                                   &test_error));
    }
    cJSON *json = end(detail);
    const int worst[3][2] = {{6, 0}, {3, 128}, {4, 192}}; /* the frame, and its difference's grey */
    assert_int_equal(cJSON_GetArraySize(sl_json_get(json, "frames")), 3);
    for (int i = 0; i < 3; i++) {
        const cJSON *kept = cJSON_GetArrayItem(sl_json_get(json, "frames"), i);
        CHECK_NEAR(sl_result_number(kept, "frame"), worst[i][0], 0);
        check_thumbnail(sl_result_text(kept, "picture"), 800, 10, greens[worst[i][0] - 1]);
        check_thumbnail(sl_result_text(kept, "reference"), 800, 10, 100);
        check_thumbnail(sl_result_text(kept, "difference"), 800, 10, worst[i][1]);
    }
    cJSON_Delete(json);
}

TEST(pictures_are_shared_and_bounded_with_every_worst_frame_first) {
    enum { RUNS = 10, PICTURE_BYTES = SL_REPORT_PICTURE_BYTES / 16 };
    cJSON *results = cJSON_CreateObject();
    cJSON *runs = cJSON_AddArrayToObject(results, "runs");
    cJSON *details = cJSON_CreateArray();
    char *text = memset(test_alloc(PICTURE_BYTES + 1, 1), 'A', PICTURE_BYTES);
    for (int run = 0; run < RUNS; run++) {
        cJSON_AddItemToArray(runs, cJSON_Parse(test_json("{'baseline_run': 0}")));
        cJSON *detail = cJSON_Parse(test_json("{'frames': [{}, {}], 'map': {'boxes': '0 0 1 1'}}"));
        cJSON_AddItemToArray(details, detail);
        cJSON *kept;
        cJSON_ArrayForEach(kept, sl_json_get(detail, "frames")) {
            text[0]++;
            cJSON_AddStringToObject(kept, "picture", text);
            cJSON_AddStringToObject(kept, "reference", "the same");
        }
    }
    cJSON *data = sl_report_data(results, details);
    assert_int_equal(cJSON_GetArraySize(sl_json_get(data, "strings")), 16 + 2);
    for (int run = 0; run < RUNS; run++) {
        const cJSON *detail =
            sl_json_get(cJSON_GetArrayItem(sl_json_get(data, "runs"), run), "detail");
        assert_int_equal(cJSON_GetArraySize(sl_json_get(detail, "frames")), run < 6 ? 2 : 1);
        CHECK_NEAR(sl_result_number(detail, "frame_count"), 2, 0);
    }
    cJSON_Delete(data);
    assert_string_equal(sl_result_text(details->child, "map.boxes"), "0 0 1 1");
    cJSON_Delete(details);
    cJSON_Delete(results);
}

RUN_TESTS(cmocka_unit_test(a_point_has_the_fullest_frame_and_the_mean_missing_detail),
          cmocka_unit_test(the_map_is_from_above_and_counts_loads),
          cmocka_unit_test(levels_past_the_limit_count_for_their_ancestor),
          cmocka_unit_test(the_three_worst_frames_are_kept),
          cmocka_unit_test(pictures_are_shared_and_bounded_with_every_worst_frame_first))
