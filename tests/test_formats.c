/* PLY, .splat and the museum. test_sog.c has SOG. */
#include "tests/support/splats.h"

static sl_scene_info describe(const char *source) {
    sl_scene *scene = sl_scene_open(test_settings("'threads': 2"), source, false, &test_error);
    CHECK_OK(scene);
    sl_scene_info info = *sl_scene_describe(scene);
    info.format = test_text("%s", info.format);
    sl_scene_destroy(scene);
    return info;
}

static void check_refused(const char *path, const char *message) {
    assert_null(sl_scene_open(test_settings("'threads': 1"), path, false, &test_error));
    assert_int_equal(test_error.status, SL_FAILED);
    CHECK_HAS(test_error.message, path);
    CHECK_HAS(test_error.message, message);
}

TEST(ply_keeps_every_value_at_each_degree) {
    for (uint32_t degree = 0; degree <= 3; degree++) {
        const test_splats saved =
            test_splats_random(&(test_random){1}, 100, degree, (double[]){0, 0, 0}, 5);
        test_splats read;
        test_splats_save(&saved, "SCENE.PLY");
        CHECK_OK(test_splats_read("SCENE.PLY", &read, &test_error));
        assert_int_equal(read.count, 100);
        assert_int_equal(read.sh_degree, degree);
        for (uint32_t i = 0; i < read.count; i++) {
            const sl_splat *a = &saved.splats[i];
            const sl_splat *b = &read.splats[i];
            assert_memory_equal(a, b, offsetof(sl_splat, colour));
            assert_memory_equal(a->sh, b->sh, sizeof a->sh);
            CHECK_NEAR(b->colour[i % 3], a->colour[i % 3], 1e-6);
            CHECK_NEAR(b->opacity, a->opacity, 1e-6);
        }
    }
}

static void put_big_endian(FILE *file, const void *value, size_t size) {
    while (size > 0) {
        (void)fputc(((const uint8_t *)value)[--size], file);
    }
}

TEST(ply_properties_go_by_name_and_doubles_keep_their_detail) {
    FILE *file = fopen("odd.ply", "wbe");
    assert_non_null(file);
    (void)fputs("ply\r\nformat binary_big_endian 1.0\r\ncomment postshot.anti_aliasing=1\r\n"
                "obj_info a scan\r\nelement camera 2\r\nproperty short id\r\nelement vertex 1\r\n"
                "property double z\r\nproperty double y\r\nproperty double x\r\n"
                "property uchar extra\r\nproperty char opacity\r\n",
                file);
    const char *const names[] = {"rot_3",   "rot_2",   "rot_1",  "rot_0",  "scale_2",
                                 "scale_1", "scale_0", "f_dc_2", "f_dc_1", "f_dc_0"};
    for (uint32_t i = 0; i < COUNT(names); i++) {
        (void)fprintf(file, "property float32 %s\r\n", names[i]);
    }
    (void)fputs("element face 0\r\nproperty list uchar int vertex_indices\r\nend_header\r\nABCD",
                file);
    const double zyx[3] = {-3.5, 5300000.0012, 400000.25};
    for (uint32_t i = 0; i < 3; i++) {
        put_big_endian(file, &zyx[i], sizeof *zyx);
    }
    (void)fputs("x\xff", file);
    for (uint32_t i = 0; i < COUNT(names); i++) {
        put_big_endian(file, &(float){(float)i}, sizeof(float));
    }
    assert_int_equal(fclose(file), 0);

    test_splats read;
    CHECK_OK(test_splats_read("odd.ply", &read, &test_error));
    assert_memory_equal(read.splats->rotation, ((float[]){3, 2, 1, 0}), 4 * sizeof(float));
    assert_memory_equal(read.splats->log_scale, ((float[]){6, 5, 4}), 3 * sizeof(float));
    CHECK_NEAR(read.splats->colour[0], 0.5 + 9 * 0.28209479, 1e-6);
    const sl_scene_info info = describe("odd.ply");
    assert_true(info.antialiased);
    CHECK_NEAR(info.mean_opacity, 1 / (1 + M_E), 1e-6);
    for (uint32_t axis = 0; axis < 3; axis++) {
        CHECK_NEAR(info.min[axis], zyx[2 - axis], 1e-6);
    }
}

TEST(splats_that_cannot_be_drawn_are_skipped_and_spoil_nothing) {
    const test_splats scene = test_splats_make(8);
    scene.splats[0].centre[0] = NAN;
    scene.splats[1].centre[1] = -INFINITY;
    scene.splats[2] = (sl_splat){.centre = {99, 99, 99}, .opacity = 0.5F};
    scene.splats[3].colour[2] = NAN;
    scene.splats[4].log_scale[0] = -INFINITY;
    scene.splats[5].opacity = 1;
    scene.splats[6].opacity = 0;
    scene.splats[7].centre[2] = 2;
    test_splats_save(&scene, "untidy.ply");
    const sl_scene_info info = describe("untidy.ply");
    assert_int_equal(info.splats, 4);
    assert_int_equal(info.skipped, 4);
    assert_memory_equal(info.min, ((double[]){0, 0, 0}), sizeof info.min);
    assert_memory_equal(info.max, ((double[]){0, 0, 2}), sizeof info.max);
    CHECK_NEAR(info.mean_opacity, 0.5, 1e-6);
}

TEST(a_ply_cut_at_any_length_is_refused) {
    const test_splats scene = test_splats_make(3);
    size_t size;
    test_splats_save(&scene, "whole.ply");
    const char *bytes = test_read("whole.ply", &size);
    for (size_t length = 0; length < size; length++) {
        test_write("cut.ply", bytes, length);
        check_refused("cut.ply", length == 0 ? "empty" : length < 4 ? "formats" : "cut off");
    }
}

TEST(other_files_get_a_message_that_says_what_they_are) {
#define START "ply\nformat binary_little_endian 1.0\nelement vertex "
    const char *const cases[][2] = {
        {START "0\nproperty float x\nproperty float y\nproperty float z\nend_header\n",
         "point cloud"},
        {START "18446744073709551615\nproperty float x\nend_header\n", "cut off"},
        {START "-1\nproperty float x\nend_header\n", "the count \"-1\""},
        {START "0\nproperty uint packed_position\nend_header\n", "compressed PLY"},
        {"ply\nformat ascii 1.0\nend_header\n", "no vertices"},
        {"ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nelement face "
         "1\nend_header\n1\n",
         "is a mesh, not Gaussian splats: its vertices lack y, z, scale_0"},
        {START "0\nproperty half x\nend_header\n", "property x has a type"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
        {"<html>404</html>", "none of the formats"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_write_text("other.ply", cases[i][0]);
        check_refused("other.ply", cases[i][1]);
    }
    check_refused("absent.ply", "No such file");
    check_refused(".", "is a folder");
}

TEST(dot_splat_has_linear_scales_and_bytes) {
    const struct {
        float numbers[6];
        uint8_t bytes[8];
    } record = {{1, 2, 3, 1, 0.5F, 0}, {255, 51, 0, 102, 192, 128, 64, 128}};
    test_splats read;
    test_write("one.splat", &record, sizeof record);
    CHECK_OK(test_splats_read("one.splat", &read, &test_error));
    const sl_splat expected = {
        {1, 2, 3}, {0, logf(0.5F), -INFINITY}, {0.5F, 0, -0.5F, 0}, {1, 0.2F, 0}, 0.4F};
    assert_memory_equal(read.splats, &expected, offsetof(sl_splat, sh));
    test_write("one.splat", &record, sizeof record - 1);
    check_refused("one.splat", "cut off");
}

TEST(up_is_minus_y_unless_the_scene_is_flat_in_z) {
    const test_splats scene =
        test_splats_random(&(test_random){3}, 20000, 0, (double[]){0, 0, 0}, 50);
    test_splats_save(&scene, "round.ply");
    assert_memory_equal(describe("round.ply").up, ((double[]){0, -1, 0}), 3 * sizeof(double));
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i].centre[2] = i % 10 ? (float)(i % 7) / 7 : (float)(i % 70);
    }
    scene.splats[0].centre[0] = 1e7F;
    test_splats_save(&scene, "flat.ply");
    const sl_scene_info info = describe("flat.ply");
    assert_memory_equal(info.up, ((double[]){0, 0, 1}), sizeof info.up);
    assert_true(info.max[0] == 1e7 && info.focus_max[0] < 50);
}

TEST(the_museum_has_the_count_asked_for_and_follows_its_seed) {
    const uint32_t counts[] = {0, 1, 777, 100000};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        const sl_scene_info info = describe(test_text("synthetic:museum?splats=%u", counts[i]));
        assert_int_equal(info.splats, counts[i]);
        assert_int_equal(info.skipped, 0);
    }
    assert_int_equal(describe("synthetic:museum").splats, 1240000);
    test_splats halls[3];
    for (uint32_t i = 0; i < 3; i++) {
        CHECK_OK(test_splats_read(test_text("synthetic:museum?splats=999&seed=%u", i / 2),
                                  &halls[i], &test_error));
    }
    for (uint32_t i = 0; i < 999; i++) {
        assert_memory_equal(&halls[0].splats[i], &halls[1].splats[i], offsetof(sl_splat, sh));
    }
    assert_memory_not_equal(&halls[0].splats[500], &halls[2].splats[500], offsetof(sl_splat, sh));
}

RUN_TESTS(cmocka_unit_test(ply_keeps_every_value_at_each_degree),
          cmocka_unit_test(ply_properties_go_by_name_and_doubles_keep_their_detail),
          cmocka_unit_test(splats_that_cannot_be_drawn_are_skipped_and_spoil_nothing),
          cmocka_unit_test(a_ply_cut_at_any_length_is_refused),
          cmocka_unit_test(other_files_get_a_message_that_says_what_they_are),
          cmocka_unit_test(dot_splat_has_linear_scales_and_bytes),
          cmocka_unit_test(up_is_minus_y_unless_the_scene_is_flat_in_z),
          cmocka_unit_test(the_museum_has_the_count_asked_for_and_follows_its_seed))
