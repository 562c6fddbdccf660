/* Whole frames through the public API, by each of test_rasters() beside the reference renderer. */
#include "tests/support/session.h"

#define REQUIRED_DB 45

enum { MIDDLE_RED = 3 * (50 * 160 + 80) };

static const double background[3] = {0.1, 0.2, 0.3};
static const double origin[3] = {0, 0, 0};

#define GL_INSTANCED "'gl-instanced'"

static test_session open_drawn(const char *raster, const char *source, const char *members) {
    return test_session_open(
        source, test_text("'raster': %s, 'detail': 0, 'background': [0.1, 0.2, 0.3]%s%s", raster,
                          *members ? ", " : "", members));
}

static test_picture draw(const char *raster, const char *source, sl_camera camera,
                         const char *members) {
    test_session opened = open_drawn(raster, source, members);
    const test_picture picture = test_session_take(&opened, camera);
    test_session_close(&opened);
    return picture;
}

static void check_source(const char *source, sl_camera camera, const char *members) {
    test_splats scene;
    CHECK_OK(test_splats_read(source, &scene, &test_error));
    const test_picture expected = test_reference_render(&scene, &camera, background);
    const test_picture empty = test_reference_render(&(test_splats){0}, &camera, background);
    CHECK(scene.count == 0 || test_psnr(empty, expected) < REQUIRED_DB - 8, "%s shows too little",
          source);
    test_session opened = open_drawn("'none'", source, members);
    EACH_RASTER(raster) {
        CHECK_OK(sl_session_set_plugin(opened.session, SL_RASTER,
                                       test_settings("'raster': %s", *raster), &test_error));
        const double psnr = test_psnr(test_session_take(&opened, camera), expected);
        print_message("%s by %s: %.1f dB\n", source, *raster, psnr);
        CHECK(psnr >= REQUIRED_DB, "%s by %s scores %.1f dB", source, *raster, psnr);
    }
    test_session_close(&opened);
}

static void check_scene(const test_splats *scene, const char *name, sl_camera camera) {
    test_splats_save(scene, name);
    check_source(name, camera, "");
}

static sl_camera front(void) { return test_camera((double[]){0, 0, 4}, origin); }

static void set_size(sl_splat *splat, float x, float y, float z) {
    memcpy(splat->log_scale, (float[]){logf(x), logf(y), logf(z)}, sizeof splat->log_scale);
}

TEST(random_scenes_of_each_sh_degree) {
    for (uint32_t degree = 0; degree <= 3; degree++) {
        test_splats scene = test_splats_random(&(test_random){degree}, 9000, degree, origin, 3);
        scene.antialiased = degree == 2;
        check_scene(&scene, test_text("degree-%u.ply", degree),
                    test_camera((double[]){1.0 + degree, 2, -3}, origin));
    }
}

TEST(the_museum) {
    sl_camera camera = test_camera((double[]){-14, 1.7, -0.7}, (double[]){-4, 1.7, 2.8});
    camera.width = 321;
    camera.height = 203;
    check_source("synthetic:museum?splats=700000", camera, "");
}

TEST(none_and_one_and_counts_around_a_batch) {
    const uint32_t counts[] = {0,    1,    3,    4,    5,    7,     8,     9,    15,  16,
                               17,   63,   64,   65,   128,  129,   255,   256,  257, 1023,
                               1024, 1025, 2047, 2048, 2049, 65535, 65536, 65537};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        const test_splats scene = test_splats_make(counts[i]);
        for (uint32_t k = 0; k < scene.count; k++) {
            scene.splats[k].centre[2] = (float)k / fmaxf(1000, (float)scene.count);
        }
        /* The nearest and the farthest are the ones that a miscount would lose. */
        for (uint32_t end = 0; end < 2 && scene.count > 0; end++) {
            sl_splat *splat = &scene.splats[end ? scene.count - 1 : 0];
            splat->centre[0] = end ? 1.5F : -1.5F;
            splat->colour[0] = splat->opacity = 0.99F;
            set_size(splat, 0.4F, 0.2F, 0.3F);
        }
        check_scene(&scene, test_text("count-%u.ply", counts[i]), front());
    }
}

TEST(of_equal_depths_the_first_is_in_front) {
    const test_splats scene = test_splats_make(600);
    for (uint32_t i = 0; i < scene.count; i++) {
        memcpy(scene.splats[i].colour, (float[]){i ? 0.0F : 1, i ? 1.0F : 0, 0}, 3 * sizeof(float));
        scene.splats[i].opacity = 0.999F;
        set_size(&scene.splats[i], 0.5F, 0.5F, 0.5F);
    }
    check_scene(&scene, "ties.ply", front());
    EACH_RASTER(raster) {
        assert_in_range(draw(*raster, "ties.ply", front(), "").rgb[MIDDLE_RED], 250, 255);
    }
}

/* The outlier is in view, so it stretches the range of the depths that are sorted. */
TEST(a_millimetre_decides_the_order_beside_an_outlier) {
    const test_splats scene = test_splats_make(3);
    scene.splats[0] = (sl_splat){{0, 0, 0}, {0, 0, -9}, {1}, {0, 1, 0}, 0.999F};
    scene.splats[1] = (sl_splat){{0, 0, 0.001F}, {0, 0, -9}, {1}, {1, 0, 0}, 0.999F};
    scene.splats[2] = (sl_splat){{4e6F, 0, -1e7F}, {13, 13, 13}, {1}, {1, 1, 1}, 0.9F};
    check_scene(&scene, "millimetre.ply", front());
    EACH_RASTER(raster) {
        assert_in_range(draw(*raster, "millimetre.ply", front(), "").rgb[MIDDLE_RED], 251, 253);
    }
}

TEST(odd_sizes_from_one_pixel_to_more_than_a_panel) {
    static const uint32_t sizes[][2] = {{1, 1},   {1, 37},    {33, 1},    {7, 5},      {31, 17},
                                        {65, 47}, {1921, 40}, {45, 1089}, {1930, 1100}};
    const test_splats scene = test_splats_random(&(test_random){7}, 800, 1, origin, 3);
    scene.splats[0] = (sl_splat){{1, 0.5F, -3}, {1, 0.5F, 0}, {1, 0, 0, 0.3F}, {1, 0.8F, 0}, 0.9F};
    scene.splats[1] = (sl_splat){{4, -2.3F, 0}, {-1, -2, -2}, {1, 0, 0, 0.3F}, {0, 1, 1}, 0.9F};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        sl_camera camera = front();
        camera.width = sizes[i][0];
        camera.height = sizes[i][1];
        check_scene(&scene, test_text("size-%ux%u.ply", camera.width, camera.height), camera);
    }
}

TEST(a_large_splat_whose_centre_is_off_screen) {
    static const float centres[][2] = {{-7, 0}, {7, 1}, {0, -5}, {1, 5}, {6, 4}};
    const test_splats scene = test_splats_make(1);
    for (uint32_t i = 0; i < COUNT(centres); i++) {
        scene.splats[0] = (sl_splat){{centres[i][0], centres[i][1], 0},
                                     {1, 0.7F, 0},
                                     {1, 0.2F, 0.3F, 0.1F},
                                     {1, 0, 0},
                                     0.9F};
        check_scene(&scene, test_text("aside-%u.ply", i), front());
    }
}

/* Faint enough that the farthest still shows. */
TEST(hundreds_of_splats_that_fill_the_screen) {
    const test_splats scene = test_splats_random(&(test_random){8}, 600, 0, origin, 3);
    for (uint32_t i = 0; i < scene.count; i++) {
        set_size(&scene.splats[i], 20, 30, 25);
        scene.splats[i].opacity = 0.005F;
    }
    check_scene(&scene, "filling.ply", front());
}

TEST(large_splats_off_screen_and_across_it) {
    const test_splats scene = test_splats_make(3);
    scene.splats[0] = (sl_splat){{-9, 1, 0}, {1, 0, 0}, {1, 0.2F, 0.3F, 0.1F}, {1, 0, 0}, 0.9F};
    scene.splats[1] = (sl_splat){{0, 0, -3}, {4, 4, 4}, {1}, {0, 0.6F, 0}, 0.6F};
    scene.splats[2] = (sl_splat){{0, 0, 3.8F}, {1.5F, -7, -7}, {0.8F, 0, 0, 0.6F}, {1, 1, 1}, 0.9F};
    check_scene(&scene, "large.ply", front());
}

TEST(splats_millions_of_pictures_wide) {
    const test_splats scene = test_splats_make(2);
    scene.splats[0] =
        (sl_splat){{0, 0, 3.5F}, {16, 14, 15}, {1, 0.2F, 0.3F, 0.1F}, {1, 0, 0}, 0.5F};
    scene.splats[1] = (sl_splat){{0, 0.1F, 3}, {9, -3, -3}, {1, 0, 0, 0.1F}, {0, 1, 0}, 0.9F};
    check_scene(&scene, "huge.ply", front());
}

/* Judged from the pixels: the museum is closed, and its walls hide the background. */
static void check_no_hole_shows(const char *raster) {
    test_session slow =
        open_drawn(raster, "synthetic:museum?splats=300000",
                   "'budget': '15%', 'background': [0, 1, 0], 'link': {'latency': 40, "
                   "'bandwidth': '3MB/s', 'jitter': 30, 'failure_rate': 0.1}");
    uint8_t rgb[48 * 30 * 3];
    uint32_t stand_ins = 0;
    for (uint32_t i = 0; i < 90; i++) {
        const double yaw = 0.05 * i + M_PI * floor(i / 15.0);
        slow.frame = (sl_frame){test_camera((double[]){0.2 * i - 9, 1.6, 0},
                                            (double[]){0.2 * i - 9 + cos(yaw), 1.6, sin(yaw)}),
                                i / 20.0};
        slow.frame.camera.width = 48;
        slow.frame.camera.height = 30;
        sl_frame_report report;
        CHECK_OK(sl_session_frame(slow.session, &slow.frame, &report, &test_error) &&
                 sl_session_read(slow.session, rgb, &test_error));
        uint32_t bare = 0;
        for (uint32_t k = 0; k < sizeof rgb; k += 3) {
            bare += rgb[k + 1] > 200 && rgb[k] < 60;
        }
        CHECK(i == 0 ? bare == 48 * 30 : i < 10 || bare == 0, "frame %u has %u bare pixels", i,
              bare);
        stand_ins += report.stand_in_tiles > 0;
    }
    assert_true(stand_ins > 30);
    test_session_close(&slow);
}

TEST(no_hole_shows_once_the_root_has_loaded) {
    EACH_RASTER(raster) { check_no_hole_shows(*raster); }
}

TEST(two_hundred_faint_layers) {
    const test_splats scene = test_splats_make(200);
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i] =
            (sl_splat){{0, 0, (float)i * -0.01F}, {3, 3, -5}, {1}, {1, 0.7F, 0.4F}, 2.0F / 255};
    }
    check_scene(&scene, "layers.ply", front());
}

TEST(half_precision_is_close_on_a_usual_scene) {
    const char *source = "synthetic:museum?splats=60000";
    const sl_camera camera = test_camera((double[]){0, 1.6, 0}, (double[]){1, 1.6, 0.2});
    const double psnr = test_psnr(draw(GL_INSTANCED, source, camera, "'raster.precision': 'float'"),
                                  draw(GL_INSTANCED, source, camera, "'raster.precision': 'half'"));
    CHECK(psnr >= REQUIRED_DB && isfinite(psnr), "half scores %.1f dB", psnr);
}

TEST(a_scene_far_from_the_origin_with_an_outlier) {
    const double middle[3] = {40000, -25000, 300};
    const test_splats scene = test_splats_random(&(test_random){5}, 5000, 1, middle, 3);
    scene.splats[10].centre[0] = 1e7F;
    check_scene(&scene, "far.ply", test_camera((double[]){40002.0017, -24999.0013, 304}, middle));
}

TEST(near_and_far_drop_splats_by_their_centres) {
    const test_splats scene = test_splats_random(&(test_random){6}, 9000, 0, origin, 3);
    sl_camera camera = front();
    camera.near = 3;
    camera.far = 5;
    check_scene(&scene, "slab.ply", camera);
    check_source("slab.ply", camera, "'culling': 'none'");
    camera.eye[2] = 0.5;
    camera.near = 0.1;
    check_source("slab.ply", camera, "'culling': 'none'");
}

#define SMALL_MUSEUM "synthetic:museum?splats=60000"

static sl_camera in_corridor(double x, double direction) {
    sl_camera camera = test_camera((double[]){x, 1.6, 0.1}, (double[]){x + direction, 1.6, 0.3});
    camera.far = 14;
    return camera;
}

TEST(no_choice_of_plugin_or_buffer_changes_the_picture) {
    const char *const choices[] = {"'culling': 'none', 'threads': 1",
                                   "'culling': 'cpu-scalar', 'sorting': 'qsort', 'threads': 7",
                                   "'link.latency': '3s'"};
    const sl_camera camera = in_corridor(0, 1);
    EACH_RASTER(raster) {
        const test_picture usual = draw(*raster, SMALL_MUSEUM, camera, "");
        for (uint32_t i = 0; i < COUNT(choices); i++) {
            CHECK(isinf(test_psnr(usual, draw(*raster, SMALL_MUSEUM, camera, choices[i]))),
                  "%s changes the picture by %s", choices[i], *raster);
        }
    }
    assert_true(
        isinf(test_psnr(draw(GL_INSTANCED, SMALL_MUSEUM, camera, ""),
                        draw(GL_INSTANCED, SMALL_MUSEUM, camera, "'raster.max_buffer': 65536"))));
}

TEST(reused_pages_show_their_new_splats) {
    EACH_RASTER(raster) {
        test_session tight = open_drawn(*raster, SMALL_MUSEUM,
                                        "'budget': '70%', 'working_share': 1, 'prefetch': 'none'");
        test_session roomy = open_drawn(*raster, SMALL_MUSEUM, "");
        for (uint32_t i = 0; i < 6; i++) {
            sl_camera camera = in_corridor(i % 2 ? 14 - (double)i : -20, 1);
            camera.width += i / 2;
            CHECK(isinf(test_psnr(test_session_take(&tight, camera),
                                  test_session_take(&roomy, camera))),
                  "view %u by %s differs", i, *raster);
        }
        assert_true(test_session_close(&tight).reloaded > 0);
        test_session_close(&roomy);
    }
}

RUN_TESTS(cmocka_unit_test(random_scenes_of_each_sh_degree), cmocka_unit_test(the_museum),
          cmocka_unit_test(none_and_one_and_counts_around_a_batch),
          cmocka_unit_test(of_equal_depths_the_first_is_in_front),
          cmocka_unit_test(a_millimetre_decides_the_order_beside_an_outlier),
          cmocka_unit_test(odd_sizes_from_one_pixel_to_more_than_a_panel),
          cmocka_unit_test(a_large_splat_whose_centre_is_off_screen),
          cmocka_unit_test(hundreds_of_splats_that_fill_the_screen),
          cmocka_unit_test(large_splats_off_screen_and_across_it),
          cmocka_unit_test(splats_millions_of_pictures_wide),
          cmocka_unit_test(no_hole_shows_once_the_root_has_loaded),
          cmocka_unit_test(two_hundred_faint_layers),
          cmocka_unit_test(half_precision_is_close_on_a_usual_scene),
          cmocka_unit_test(a_scene_far_from_the_origin_with_an_outlier),
          cmocka_unit_test(near_and_far_drop_splats_by_their_centres),
          cmocka_unit_test(no_choice_of_plugin_or_buffer_changes_the_picture),
          cmocka_unit_test(reused_pages_show_their_new_splats))
