#include "app/setup.h"
#include "base/vec3d.h"
#include "tests/samples/samples.h"

enum { FRAMES = 600 };

/* Longest along y, with z up, and an outlier that must not count. */
static const sl_scene_info scene = {
    .max = {1e7, 1e7, 1e7}, .focus_min = {10, -50, 0}, .focus_max = {30, 50, 4}};

static const sl_camera *fly_seeded(const char *name, uint32_t frames, uint64_t seed) {
    sl_camera_path path = {.seed = seed};
    CHECK_OK(sl_camera_path_open(&path, name, &test_error));
    sl_camera *cameras = test_alloc(frames, sizeof *cameras);
    for (uint32_t i = 0; i < frames; i++) {
        cameras[i] = (sl_camera){.up = {0, 0, 1}, 60, 0.1, INFINITY, 160, 100};
        sl_camera_path_pose(&path, &scene, i, frames, &cameras[i]);
    }
    sl_camera_path_free(&path);
    return cameras;
}

static const sl_camera *fly(const char *name, uint32_t frames) {
    return fly_seeded(name, frames, 1);
}

static double turn_deg(const sl_camera *a, const sl_camera *b) {
    double forward[2][3];
    sl_add_scaled(a->target, -1, a->eye, forward[0]);
    sl_add_scaled(b->target, -1, b->eye, forward[1]);
    const double lengths = sl_normalize(forward[0]) * sl_normalize(forward[1]);
    assert_true(lengths > 0);
    return acos(fmax(-1, fmin(1, sl_dot(forward[0], forward[1])))) * 180 / M_PI;
}

static uint32_t count_about_turns(const sl_camera *cameras, uint32_t frames) {
    uint32_t turns = 0;
    for (uint32_t i = 1; i < frames; i++) {
        turns += turn_deg(&cameras[i - 1], &cameras[i]) > 179;
    }
    return turns;
}

TEST(walk_advances_steadily_along_the_longer_side) {
    const sl_camera *cameras = fly("walk", FRAMES);
    for (uint32_t i = 1; i < FRAMES; i++) {
        CHECK_NEAR(cameras[i].eye[1] - cameras[i - 1].eye[1], 85.0 / (FRAMES - 1), 1e-9);
        assert_true(cameras[i].target[1] > cameras[i].eye[1]);
    }
}

TEST(turn_turns_sixty_times) {
    const uint32_t frames[] = {61, 100, FRAMES, 5000};
    for (uint32_t i = 0; i < COUNT(frames); i++) {
        assert_int_equal(count_about_turns(fly("turn", frames[i]), frames[i]), 60);
    }
    assert_int_equal(count_about_turns(fly("turn", 10), 10), 9);
}

TEST(sweep_stays_in_place_and_orbit_goes_round) {
    const sl_camera *sweep = fly("sweep", FRAMES);
    const sl_camera *orbit = fly("orbit", FRAMES);
    double widest = 0;
    for (uint32_t i = 1; i < FRAMES; i++) {
        assert_memory_equal(sweep[i].eye, sweep[0].eye, sizeof sweep->eye);
        assert_memory_equal(orbit[i].target, ((double[]){20, 0, 2}), sizeof orbit->target);
        assert_true(turn_deg(&sweep[i - 1], &sweep[i]) < 5);
        widest = fmax(widest, turn_deg(&sweep[0], &sweep[i]));
    }
    CHECK_NEAR(widest, 135, 0.1);
    assert_true(orbit[0].eye[1] > 50 && orbit[FRAMES / 2].eye[1] < -50);
}

TEST(tour_stays_inside_and_has_sudden_turns) {
    const sl_camera *cameras = fly("tour", FRAMES);
    for (uint32_t i = 0; i < 3 * FRAMES; i++) {
        const double coordinate = cameras[i / 3].eye[i % 3];
        assert_true(coordinate > scene.focus_min[i % 3] && coordinate < scene.focus_max[i % 3]);
    }
    assert_int_equal(count_about_turns(cameras, FRAMES), 2);
    assert_true(isfinite(fly("tour", 1)->eye[0]));
}

TEST(wander_stays_inside_and_goes_another_way_with_each_seed) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        const sl_camera *cameras = fly_seeded("wander", FRAMES, seed);
        double walked = 0;
        for (uint32_t i = 3; i < 3 * FRAMES; i++) {
            const double coordinate = cameras[i / 3].eye[i % 3];
            const double step = fabs(coordinate - cameras[i / 3 - 1].eye[i % 3]);
            assert_true(coordinate > scene.focus_min[i % 3] && coordinate < scene.focus_max[i % 3]);
            assert_true(step < 0.5);
            walked += step;
        }
        assert_true(walked > 10);
        const sl_camera *last = &cameras[FRAMES - 1];
        assert_memory_equal(last, &fly_seeded("wander", 2, seed)[1], sizeof *last);
        assert_true(last->eye[1] != fly_seeded("wander", 2, seed + 1)[1].eye[1]);
    }
}

TEST(keyframes_are_joined_by_straight_lines_and_equal_times_cut) {
    test_write_text("path.json",
                    test_json("\xef\xbb\xbf{'keyframes': [\r\n"
                              "{'t': 1, 'eye': [0, 0, 0], 'target': [1, 0, 0]},\r\n"
                              "{'t': 3, 'eye': [0, 0, 0], 'target': [-1, 0, 0]},\r\n"
                              "{'t': 3, 'eye': [8, 0, 0], 'target': [8, 1, 0]},\r\n"
                              "{'t': 7, 'eye': [8, 4, 0], 'target': [8, 5, 0]}]}\r\n"));
    const sl_camera *cameras = fly("path.json", 7);
    const double eyes[7][2] = {{0, 0}, {0, 0}, {8, 0}, {8, 1}, {8, 2}, {8, 3}, {8, 4}};
    for (uint32_t i = 0; i < 7; i++) {
        CHECK_NEAR(cameras[i].eye[0], eyes[i][0], 1e-9);
        CHECK_NEAR(cameras[i].eye[1], eyes[i][1], 1e-9);
    }
    CHECK_NEAR(turn_deg(&cameras[0], &cameras[1]), 180, 1e-6);
}

static sl_camera last_camera(const char *members, uint32_t frames) {
    sl_setup setup;
    cJSON *config = cJSON_Parse(test_json("{'scene': 'any', 'camera': {'fps': 10, %s}}", members));
    CHECK_OK(sl_setup_read(&setup, test_context(), config, NULL, &test_error));
    assert_int_equal(setup.frames, frames);
    sl_camera camera = sl_setup_lens(&setup, &scene);
    sl_camera_path_pose(&setup.path, &scene, frames - 1, frames, &camera);
    sl_setup_free(&setup);
    return camera;
}

/* Both files walk along +x, and roll from +z up to +y up. */
TEST(other_programs_give_poses_with_their_roll_and_lens) {
    const char *const files[] = {"camera/cameras.json", "camera/nerfstudio.json"};
    test_samples_write();
    for (uint32_t i = 0; i < COUNT(files); i++) {
        const sl_camera *cameras = fly(files[i], 3);
        for (uint32_t frame = 0; frame < 3; frame++) {
            assert_memory_equal(cameras[frame].eye, ((double[]){1 + frame, 2, 3}),
                                sizeof(double[3]));
            assert_memory_equal(cameras[frame].target, ((double[]){2 + frame, 2, 3}),
                                sizeof(double[3]));
            CHECK_NEAR(cameras[frame].up[1], sin(frame * M_PI_4), 1e-12);
            CHECK_NEAR(cameras[frame].up[2], cos(frame * M_PI_4), 1e-12);
        }
        const uint32_t frames = i == 0 ? 11 : 21;
        const sl_camera own = last_camera(test_text("'path': '%s'", files[i]), frames);
        CHECK_NEAR(own.fov_deg, i == 0 ? 90 : 75, 1e-9);
        CHECK_NEAR(own.up[1], 1, 0);
        const sl_camera given =
            last_camera(test_text("'path': '%s', 'fov': 40, 'up': [0, 0, -1]", files[i]), frames);
        assert_true(given.fov_deg == 40 && given.up[2] == -1);
    }
}

TEST(bad_keyframes_are_named) {
#define POSE "'eye': [0, 0, 0], 'target': [1, 0, 0]"
    const char *const cases[][2] = {
        {"{'keyframes': []}", "needs \"keyframes\""},
        {"[]", "needs a list of one camera or more"},
        {"[{'position': [0, 0, 0]}]", "[0]: needs \"position\""},
        {"[{'position': [0, 0, 0], 'rotation': [0, 0, 0, 0, 1, 1, 0, 0, 0]}]", "not a rotation"},
        {"{'camera_path': [{'camera_to_world': [1]}]}", "camera_path[0]: needs a 4x4"},
        {"{'camera_path': [1], 'seconds': -1}", "seconds: found -1"},
        {"{'camera_path': [1], 'camera_type': 'fisheye'}", "only \"perspective\""},
        {"{'keyframe': []}", "did you mean \"keyframes\"?"},
        {"{'keyframes': [{'t': 2, " POSE "}, {'t': 1, " POSE "}]}", "keyframes[1].t: found 1"},
        {"{'keyframes': [{'t': 0, 'eye': [0, 0], 'target': [1, 0, 0]}]}",
         "keyframes[0].eye: found [0,0]"},
        {"{'keyframes': [{'t': 0, 'eye': [1, 0, 0], 'target': [1, 0, 0]}]}", "must differ"},
        {"{'up': [0, 0, 0], 'keyframes': [{'t': 0, " POSE "}]}", "up: must not"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        sl_camera_path path = {0};
        test_write_text("bad.json", test_json("%s", cases[i][0]));
        assert_false(sl_camera_path_open(&path, "bad.json", &test_error));
        CHECK_HAS(test_error.message, cases[i][1]);
        sl_camera_path_free(&path);
    }
}

RUN_TESTS(cmocka_unit_test(walk_advances_steadily_along_the_longer_side),
          cmocka_unit_test(turn_turns_sixty_times),
          cmocka_unit_test(sweep_stays_in_place_and_orbit_goes_round),
          cmocka_unit_test(wander_stays_inside_and_goes_another_way_with_each_seed),
          cmocka_unit_test(tour_stays_inside_and_has_sudden_turns),
          cmocka_unit_test(keyframes_are_joined_by_straight_lines_and_equal_times_cut),
          cmocka_unit_test(other_programs_give_poses_with_their_roll_and_lens),
          cmocka_unit_test(bad_keyframes_are_named))
