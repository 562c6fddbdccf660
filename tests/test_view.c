/* The real window, driven as a user does it, and judged by what the X server shows. Where that
 * should be a plain picture of the scene, `splatloom render` says which. */
#include "app/camera_path.h"
#include "app/metrics.h"
#include "base/vec3d.h"
#include "tests/support/desktop.h"
#include "tests/support/server.h"

#include <unistd.h>

#define MUSEUM "'synthetic:museum?splats=20000'"
#define SMALL " --set size=[520,420]"

/* Messages come and go along the bottom. */
enum { MESSAGE_ROWS = 90 };

static test_picture rendered(const char *arguments) {
    test_succeeds(test_text("splatloom render -o expected.png --set detail=1 %s", arguments));
    return test_read_png("expected.png");
}

/* The pixels of `expected` that the window does not show from column `left` on. */
static uint32_t count_other(test_window window, test_picture expected, uint32_t left) {
    const test_picture shown = test_window_picture(window);
    if (shown.height != expected.height || shown.width < left + expected.width) {
        return UINT32_MAX;
    }
    uint32_t count = 0;
    for (uint32_t y = 0; y < shown.height - MESSAGE_ROWS; y++) {
        /* The line between two halves takes a column of each. */
        for (uint32_t x = 1; x < expected.width - 1; x++) {
            bool same = true;
            for (uint32_t channel = 0; channel < 3; channel++) {
                same = same && abs(shown.rgb[3 * (y * shown.width + left + x) + channel] -
                                   expected.rgb[3 * (y * expected.width + x) + channel]) <= 1;
            }
            count += !same;
        }
    }
    return count;
}

static bool shows(test_window window, test_picture expected) {
    return count_other(window, expected, 0) == 0;
}

static uint32_t count_colour(test_window window, uint32_t colour) {
    const test_picture shown = test_window_picture(window);
    uint32_t count = 0;
    for (const uint8_t *rgb = shown.rgb; rgb < shown.rgb + 3 * shown.width * shown.height;
         rgb += 3) {
        count += (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]) == colour;
    }
    return count;
}

static bool has_said(const char *part) { return strstr(test_read("view.log", NULL), part); }

static bool sleeps(test_window window) {
    const uint64_t before = test_window_status(window, "\nvoluntary_ctxt_switches:");
    usleep(300000);
    return test_window_status(window, "\nvoluntary_ctxt_switches:") == before;
}

TEST(what_it_cannot_do_it_says) {
    test_refuses("env -u DISPLAY splatloom view " MUSEUM, 1, "`splatloom render` draws");
    test_refuses("DISPLAY= splatloom view " MUSEUM " --set pipeline=asinc", 2, "async");
    test_refuses("splatloom view missing.ply", 1, "missing.ply");
    test_refuses("splatloom view " MUSEUM " --set raster=none", 2, "draws nothing");
    test_refuses("splatloom view " MUSEUM " --eye 1,2", 2, "X,Y,Z");
    test_refuses("splatloom view " MUSEUM " --eye 1,2,3 --target 1,2,3", 2, "target");
}

TEST(it_frames_the_scene_turns_its_pages_and_then_sleeps) {
    const test_picture plain = rendered(MUSEUM SMALL);
    const test_window window = test_window_open(MUSEUM SMALL " --out shots");
    const uint32_t summary = count_other(window, plain, 0);
    assert_in_range(summary, 30000, 100000);
    test_window_do(window, "key p");
    EVENTUALLY(has_said("saved shots/screenshot.png"));
    assert_true(shows(window, test_read_png("shots/screenshot.png")));
    test_window_do(window, "key Tab");
    EVENTUALLY(count_other(window, plain, 0) != summary);
    assert_false(shows(window, plain));
    test_window_do(window, "key Tab");
    EVENTUALLY(shows(window, plain));

    /* Help, the map, the levels and the overdraw each come and go. */
    const struct {
        const char *key;
        uint32_t colour; /* of its own */
    } sights[] = {{"h", 0xf2f2f2}, {"m", 0x52d273}, {"l", 0x3380ff}, {"o", 0xffffff}};
    for (uint32_t i = 0; i < COUNT(sights); i++) {
        const uint32_t before = count_colour(window, sights[i].colour);
        test_window_do(window, "key %s", sights[i].key);
        EVENTUALLY(count_other(window, plain, 0) > 5000 &&
                   (i == 3 || count_colour(window, sights[i].colour) > before));
        test_window_do(window, "key %s", sights[i].key);
        EVENTUALLY(shows(window, plain));
    }
    test_window_do(window, "key p");
    EVENTUALLY(has_said("saved shots/screenshot-2.png"));

    test_window_do(window, "key u");
    const test_picture turned = rendered(MUSEUM SMALL " --up 0,0,1");
    EVENTUALLY(shows(window, turned));
    EVENTUALLY(sleeps(window));
    test_window_close(window);
}

static const char *aim(const sl_keyframe *pose) {
    return test_text("--eye %.17g,%.17g,%.17g --target %.17g,%.17g,%.17g", pose->eye[0],
                     pose->eye[1], pose->eye[2], pose->target[0], pose->target[1], pose->target[2]);
}

/* How one gesture moves the eye and the target: to the right, upward and forward. */
static void record_gesture(test_window window, const char *gesture, double moves[2][3]) {
    sl_camera_path path = {0};
    test_window_do(window, "mousemove --window $W 200 200 key r");
    EVENTUALLY(test_window_is_titled(window, "[recording]"));
    test_window_do(window, "%s key r", gesture);
    EVENTUALLY(access("flight.json", F_OK) == 0 && !test_window_is_titled(window, "[recording]"));
    CHECK_OK(rename("flight.json", "last.json") == 0 &&
             sl_camera_path_open(&path, "last.json", &test_error));
    const sl_keyframe *first = path.keyframes;
    const sl_keyframe *last = &path.keyframes[path.keyframe_count - 1];
    double axes[3][3];
    sl_add_scaled(first->target, -1, first->eye, axes[2]);
    sl_normalize(axes[2]);
    sl_right_of(axes[2], path.up, axes[0]);
    sl_cross(axes[0], axes[2], axes[1]);
    for (uint32_t i = 0; i < 3; i++) {
        moves[0][i] = sl_dot(last->eye, axes[i]) - sl_dot(first->eye, axes[i]);
        moves[1][i] = sl_dot(last->target, axes[i]) - sl_dot(first->target, axes[i]);
    }
    sl_camera_path_free(&path);
}

#define DRAG(button, to) "mousedown " button " mousemove --window $W " to " mouseup " button

TEST(each_gesture_moves_the_camera_its_way_and_run_replays_it) {
    /* The signs that the moves must have; 2 is for any. */
    const struct {
        const char *gesture;
        int32_t signs[2][3];
    } cases[] = {
        {"mousemove --window $W 420 300 click --repeat 3 --delay 1 1", {{0, 0, 0}, {1, -1, 2}}},
        {"key w", {{0, 0, 1}, {0, 0, 1}}},
        {"key a", {{-1, 0, 0}, {-1, 0, 0}}},
        {"key e", {{0, 1, 2}, {0, 1, 2}}},
        {"click 4", {{0, 0, 1}, {0, 0, 2}}},
        {DRAG("3", "230 220"), {{-1, 1, 0}, {-1, 1, 0}}},
        {DRAG("1", "215 210"), {{-1, 1, 1}, {0, 0, 0}}},
        {"key Left", {{0, 0, 0}, {-1, 2, 2}}},
        {DRAG("1", "180 190"), {{0, 0, 0}, {-1, 1, 2}}}};
    const test_window window = test_window_open(MUSEUM SMALL);
    test_window_do(window, "key Tab Tab");
    for (uint32_t k = 0; k < COUNT(cases); k++) {
        double moves[2][3];
        if (k + 1 == COUNT(cases)) {
            test_window_do(window, "key c");
        }
        record_gesture(window, cases[k].gesture, moves);
        for (uint32_t i = 0; i < 6; i++) {
            const double move = moves[i / 3][i % 3];
            const int32_t sign = cases[k].signs[i / 3][i % 3];
            CHECK(sign == 2 || sign == (move > 1e-9) - (move < -1e-9), "%s: move %u is %g",
                  cases[k].gesture, i, move);
        }
    }
    sl_camera_path path = {0};
    CHECK_OK(sl_camera_path_open(&path, "last.json", &test_error));
    const test_picture end =
        rendered(test_text(MUSEUM SMALL " %s", aim(&path.keyframes[path.keyframe_count - 1])));
    EVENTUALLY(shows(window, end));
    sl_camera_path_free(&path);

    test_write_text(
        "replay.json",
        test_json(
            "{'camera': {'path': 'last.json', 'frames': 2}, 'draw_frames': 1, 'quality': false}"));
    test_succeeds("splatloom run replay.json --out replay --scene " MUSEUM SMALL);
    assert_true(sl_result_number(test_run("replay", 0), "mean_splats") > 0);

    /* From outside, the frozen frustum is drawn, and what it does not hold is gone. */
    test_window_do(window, "key f x");
    EVENTUALLY(count_colour(window, 0xffc24d) > 0);
    test_window_do(window, DRAG("1", "500 190"));
    EVENTUALLY(count_colour(window, 0) > 100000);
    test_window_do(window, "key x");
    EVENTUALLY(count_colour(window, 0) < 1000);

    test_window_do(window, "key r w");
    EVENTUALLY(test_window_is_titled(window, "[recording]"));
    test_window_close(window);
    assert_int_equal(access("flight.json", F_OK), 0);
}

TEST(it_follows_a_resize_and_comes_back_from_being_minimised) {
    const test_window window = test_window_open(MUSEUM SMALL " --set jobs.delay=100");
    test_window_do(window, "key Tab Tab windowsize $W 333 255");
    const test_picture resized = rendered(MUSEUM " --size 333x255");
    EVENTUALLY(shows(window, resized));
    test_window_do(window, "windowsize $W 400 300 windowminimize --sync $W");
    EVENTUALLY(sleeps(window));
    test_window_do(window, "windowactivate --sync $W");
    const test_picture restored = rendered(MUSEUM " --size 400x300");
    EVENTUALLY(shows(window, restored));
    test_window_close(window);
}

TEST(a_dense_screen_gets_more_pixels_and_larger_text) {
    uint32_t panels[2];
    for (uint32_t scale = 1; scale <= 2; scale++) {
        test_desktop_set_dpi(96 * scale);
        const test_picture plain =
            rendered(test_text(MUSEUM " --size %ux%u", 440 * scale, 320 * scale));
        const test_window window = test_window_open(MUSEUM " --set size=[440,320]");
        panels[scale - 1] = count_other(window, plain, 0);
        test_window_do(window, "key Tab Tab");
        EVENTUALLY(shows(window, plain));
        test_window_close(window);
    }
    test_desktop_set_dpi(96);
    CHECK_NEAR((double)panels[1] / panels[0], 4, 0.5);
}

TEST(variants_share_a_camera_and_keys_change_the_one_under_the_pointer) {
    test_write_text(
        "ab.json", test_json("{'size': [600, 300], 'variants': [{'raster': 'gl-instanced', 'name': "
                             "'rich'}, {'name': "
                             "'poor', 'budget': '200kB'}, {'name': 'narrow', 'camera.fov': 30}]}"));
    const test_picture rich = rendered(MUSEUM " --config ab.json --size 300x300");
    const test_picture poor =
        rendered(MUSEUM " --config ab.json --size 300x300 --set budget=200kB");
    const test_picture narrow = rendered(MUSEUM " --config ab.json --size 300x300 --fov 30");
    assert_true(test_psnr(rich, poor) < 30);
    const test_window window = test_window_open(MUSEUM " --config ab.json");
    test_window_do(window, "key Tab Tab");
    EVENTUALLY(shows(window, rich) && count_other(window, poor, 300) == 0);

    /* These lead to the GPU's culler and sorter, and to the raster after the variant's own. */
    test_window_do(window, "key 1 3 4 4 5");
    EVENTUALLY(has_said("rich: eviction ") && has_said("rich: culling gpu-compute") &&
               has_said("rich: sorting gpu-radix") && has_said("rich: raster gl-tiles"));
    EVENTUALLY(count_other(window, rich, 0) < 300);
    test_window_do(window, "mousemove --window $W 500 100 key 2 6");
    EVENTUALLY(has_said("poor: prefetch none") &&
               has_said("no other plugin for this scene than \"synthetic\""));
    EVENTUALLY(count_other(window, poor, 300) == 0);
    test_window_do(window, "key n");
    EVENTUALLY(count_other(window, narrow, 300) == 0);
    test_window_do(window, "key v");
    const test_picture whole = rendered(MUSEUM " --config ab.json --fov 30");
    EVENTUALLY(shows(window, whole));
    test_window_close(window);
}

TEST(a_dropped_scene_replaces_the_last_and_a_bad_one_does_not) {
    test_picture pictures[2];
    const char *const names[] = {"a.ply", "d\xc3\xa9j\xc3\xa0.ply"};
    for (uint32_t i = 0; i < 2; i++) {
        const test_splats scene =
            test_splats_random(&(test_random){i}, 3000, 0, (double[]){5.0 * i, 0, 0}, 3);
        test_splats_save(&scene, names[i]);
        pictures[i] = rendered(test_text("%s --size 440x200", names[i]));
    }
    test_write_text("notes.ply", "not a scene");
    const test_window window = test_window_open("a.ply --set size=[440,200]");
    test_window_do(window, "key Tab Tab");
    uint64_t peak_kb = 0;
    for (uint32_t cycle = 1; cycle <= 20; cycle++) {
        test_window_drop(window, names[cycle % 2]);
        EVENTUALLY(shows(window, pictures[cycle % 2]));
        peak_kb = cycle == 6 ? test_window_status(window, "VmHWM:") : peak_kb;
    }
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    /* A sanitizer holds on to what is freed. */
    assert_in_range(test_window_status(window, "VmHWM:"), peak_kb, peak_kb + peak_kb / 25);
#endif
    test_window_drop(window, "notes.ply");
    EVENTUALLY(has_said("notes.ply"));
    EVENTUALLY(test_window_is_titled(window, "a.ply"));
    EVENTUALLY(shows(window, pictures[0]));
    test_window_close(window);
}

TEST(it_starts_where_it_is_told_and_draws_a_config_for_a_replay) {
    const char *place = MUSEUM SMALL " --eye -14,1.7,0 --target 0,1,3 --up 0,1,0.3";
    const test_picture expected = rendered(place);
    test_write_text("policies.json", test_json("{'replay': true, 'variants': [{'replay': true}]}"));
    const test_window window = test_window_open(test_text("%s --config policies.json", place));
    test_window_do(window, "key Tab Tab");
    EVENTUALLY(shows(window, expected));
    test_window_close(window);
}

/* On white, a panel is grey, and only two on top of each other are near black. */
static uint32_t count_darker(test_window window, uint8_t level) {
    const test_picture shown = test_window_picture(window);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * shown.width * shown.height; i += 3) {
        count += shown.rgb[i] < level && shown.rgb[i + 1] < level;
    }
    return count;
}

TEST(no_panel_covers_another_in_a_small_window) {
    const test_window window = test_window_open(
        MUSEUM " --set size=[400,330] --set background=[1,1,1] --eye 0,99,0 --target 9,999,0");
    const char *const keys[] = {"m", "Tab", "l", "r", "h", "h Tab"};
    for (uint32_t i = 0; i < COUNT(keys); i++) {
        const uint32_t before = count_darker(window, 70);
        test_window_do(window, "key %s", keys[i]);
        EVENTUALLY(count_darker(window, 70) != before || i == 2 || i == 3);
        CHECK(count_darker(window, 40) == 0, "panels overlap after %s", keys[i]);
    }
    EVENTUALLY(count_colour(window, 0xff3030) > 0 && count_colour(window, 0x3380ff) > 0);
    assert_int_equal(count_darker(window, 40), 0);
    test_window_close(window);
}

/* Builds a template, changed by a script for sed. */
static void build(const char *kind, const char *script, const char *path) {
    test_succeeds(test_text("sed '%s' '" SL_TEST_SOURCE "/templates/%s.c' | cc -shared -fPIC "
                            "-I'" SL_TEST_SOURCE "/core/include' -xc - -o %s -lm",
                            script, kind, path));
}

#define ALL_OF(channel) "s/rgb.i. = .*/rgb[i] = i % 3 == " channel " ? 255 : 0;/"

TEST(a_rebuilt_plugin_is_reloaded_and_a_bad_one_is_not) {
    test_succeeds("mkdir made");
    build("raster", ALL_OF("0"), "made/mine.so");
    build("raster", ALL_OF("2"), "blue.so");
    build("raster", "$a __attribute__((constructor)) void die(void) { __builtin_abort(); }",
          "dies.so");
    build("raster", "s/raster .self = sl_allocate.*/raster *self = NULL;/", "fails.so");
    const test_window window =
        test_window_open(MUSEUM " --set size=[400,300] --set raster=made/mine.so");
    test_window_do(window, "key Tab Tab");
    EVENTUALLY(count_colour(window, 0xff0000) > 50000);
    /* Each writes over the file that is in use. */
    const char *const bad[][2] = {{"head -c 9000 blue.so", "cut short"},
                                  {"cat dies.so", "crashed with SIGABRT"},
                                  {"echo text", "cannot be loaded"},
                                  {"cat fails.so", "failed without saying why"}};
    for (uint32_t i = 0; i < COUNT(bad); i++) {
        test_succeeds(test_text("%s >made/mine.so", bad[i][0]));
        EVENTUALLY(has_said(bad[i][1]));
        test_window_do(window, "windowsize $W %u 300", 401 + i);
        EVENTUALLY(test_window_picture(window).width == 401 + i &&
                   test_window_picture(window).rgb[3 * (400 + i)] == 255);
    }
    assert_false(has_said("reloaded"));
    test_succeeds("cat blue.so >made/mine.so");
    EVENTUALLY(count_colour(window, 0x0000ff) > 50000 && has_said("reloaded made/mine.so"));
    test_succeeds("rm -r made && mkdir made");
    build("raster", ALL_OF("1"), "made/mine.so");
    EVENTUALLY(count_colour(window, 0x00ff00) > 50000);
    test_window_close(window);
}

TEST(a_rebuilt_adapter_that_was_found_by_its_claim_opens_the_scene_again) {
    test_succeeds("mkdir found && splatloom plugin new adapter sample");
    build("adapter", "s/splat.colour.k. = .*/splat.colour[k] = k == 0 ? 99 : 0;/", "found/mine.so");
    setenv("SPLATLOOM_PLUGIN_PATH", "found", 1);
    const test_window window = test_window_open("sample/sample.splat" SMALL);
    unsetenv("SPLATLOOM_PLUGIN_PATH");
    EVENTUALLY(count_colour(window, 0xff0000) > 1000);
    build("adapter", "s/splat.colour.k. = .*/splat.colour[k] = k == 2 ? 99 : 0;/", "found/mine.so");
    EVENTUALLY(count_colour(window, 0x0000ff) > 1000);
    test_window_close(window);
}

/* Its `open` lasts for as long as there is a file called "gate". */
static void build_slow_adapter(void) {
    test_succeeds("splatloom plugin new adapter slow");
    build("adapter",
          "s/(void)facts_only;/int usleep(unsigned), access(const char *, int); "
          "while (access(\"gate\", 0) == 0) usleep(9000);/",
          "slow.so");
}

TEST(the_old_scene_can_be_flown_while_a_new_one_opens) {
    build_slow_adapter();
    test_succeeds("head -c 200000 slow/sample.splat >part.splat");
#define SLOW SMALL " --set adapter=./slow.so"
    const test_picture part = rendered("part.splat" SLOW);
    const test_picture whole = rendered("slow/sample.splat" SLOW);
    const test_picture turned = rendered("slow/sample.splat --up 0,1,0" SLOW);
    assert_true(test_psnr(whole, turned) < 30);
    const test_window window = test_window_open("slow/sample.splat" SLOW);
    test_window_do(window, "key Tab Tab");
    EVENTUALLY(shows(window, whole) && count_colour(window, 0xffc24d) == 0);

    test_write_text("gate", "");
    test_window_drop(window, "missing.splat");
    EVENTUALLY(test_window_is_titled(window, "missing.splat") &&
               count_colour(window, 0xffc24d) > 0);
    test_window_do(window, "key v u");
    EVENTUALLY(has_said("must wait until the scene is open") &&
               count_other(window, turned, 0) < 9000);
    test_window_drop(window, "part.splat");
    test_succeeds("rm gate");
    EVENTUALLY(has_said("missing.splat: No such file") && shows(window, part));

    test_write_text("gate", "");
    test_window_drop(window, "slow/sample.splat");
    test_window_do(window, "key r w");
    EVENTUALLY(test_window_is_titled(window, "[working] [recording]"));
    test_succeeds("rm -f flight*.json");
    test_window_close(window);
    test_succeeds("rm gate flight.json");
}

TEST(a_terminal_is_told_of_one_long_step_too) {
    test_succeeds(
        "touch gate said; splatloom render part.splat -o a.png 2>said" SLOW " & "
        "for i in $(seq 2000); do grep -q 'opening the scene' said && break; sleep 0.01; done; "
        "grep 'opening the scene' said; found=$?; rm gate; wait $! && exit $found");
}

TEST(an_adapter_that_fails_late_does_not_block_the_way_to_the_next) {
    test_succeeds("mkdir two");
    build("adapter",
          "s/@NAME@/late/; s/(void)facts_only;/int usleep(unsigned); usleep(300000); "
          "return SL_FAIL(error, \"gave up\");/",
          "two/a.so");
    build("adapter", "s/splat.colour.k. = .*/splat.colour[k] = k == 2 ? 99 : 0;/", "two/b.so");
    setenv("SPLATLOOM_PLUGIN_PATH", "two", 1);
    const test_window window = test_window_open("slow/sample.splat --set adapter=files" SMALL);
    unsetenv("SPLATLOOM_PLUGIN_PATH");
    test_window_do(window, "key 6");
    EVENTUALLY(has_said("gave up"));
    assert_int_equal(count_colour(window, 0x0000ff), 0);
    test_window_do(window, "key 6");
    EVENTUALLY(count_colour(window, 0x0000ff) > 1000);
    test_window_close(window);
}

TEST(a_stalled_server_leaves_the_window_alive) {
    test_server *server = test_server_start();
    test_server_rule(server, (test_rule){FAULT_STALL, ""});
    const char *url = test_text("http://%s/a.loom", test_server_host(server));
    const test_window window = test_window_start(test_text("%s" SMALL, url));
    test_window_do(window, "windowsize $W 600 200");
    EVENTUALLY(test_window_picture(window).width == 600 && count_colour(window, 0xffc24d) > 0);
    test_window_close(window);
    test_server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_it_cannot_do_it_says),
        cmocka_unit_test(the_old_scene_can_be_flown_while_a_new_one_opens),
        cmocka_unit_test(an_adapter_that_fails_late_does_not_block_the_way_to_the_next),
        cmocka_unit_test(a_terminal_is_told_of_one_long_step_too),
        cmocka_unit_test(a_stalled_server_leaves_the_window_alive),
        cmocka_unit_test(it_frames_the_scene_turns_its_pages_and_then_sleeps),
        cmocka_unit_test(each_gesture_moves_the_camera_its_way_and_run_replays_it),
        cmocka_unit_test(it_follows_a_resize_and_comes_back_from_being_minimised),
        cmocka_unit_test(a_dense_screen_gets_more_pixels_and_larger_text),
        cmocka_unit_test(variants_share_a_camera_and_keys_change_the_one_under_the_pointer),
        cmocka_unit_test(it_starts_where_it_is_told_and_draws_a_config_for_a_replay),
        cmocka_unit_test(no_panel_covers_another_in_a_small_window),
        cmocka_unit_test(a_rebuilt_plugin_is_reloaded_and_a_bad_one_is_not),
        cmocka_unit_test(a_rebuilt_adapter_that_was_found_by_its_claim_opens_the_scene_again),
        cmocka_unit_test(a_dropped_scene_replaces_the_last_and_a_bad_one_does_not)};
    return cmocka_run_group_tests(tests, test_desktop_start, test_desktop_stop);
}
