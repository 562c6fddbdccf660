/* Files that others wrote, from the folder that SPLATLOOM_TEST_DATA names. */
#include "app/metrics.h"
#include "base/file.h"
#include "base/process.h"
#include "tests/support/command.h"
#include "tests/support/session.h"

static void check_vector(const cJSON *got, const cJSON *expected, const char *key) {
    double vectors[2][3];
    assert_true(sl_json_numbers(sl_json_get(got, key), 3, vectors[0]));
    assert_true(sl_json_numbers(sl_json_get(expected, key), 3, vectors[1]));
    for (uint32_t axis = 0; axis < 3; axis++) {
        CHECK_NEAR(vectors[0][axis], vectors[1][axis], 3e-6);
    }
}

static double resident_mb_after(const char *source) {
    test_session own = test_session_open(source, "'detail': 0, 'threads': 4");
    own.frame.camera = test_camera((double[]){2, -2, 2}, (double[]){0, -0.45, 0});
    test_session_step(&own, 0);
    assert_true(own.report.splats > 0);
    (void)test_session_close(&own);
    return (double)sl_resident_bytes() / 1e6;
}

/* It runs first, while malloc has no spare memory to hide that in. */
TEST(a_closed_sog_leaves_no_memory_with_the_threads_that_decoded_it) {
    const double before_mb = resident_mb_after(test_text("%s/leica/leica.sog", test_data()));
    (void)resident_mb_after(test_text("%s/playbot/lod-meta.json", test_data()));
    const double after_mb = resident_mb_after(test_text("%s/playbot/lod-meta.json", test_data()));
    print_message("%.1f MB resident before, and %.1f after\n", before_mb, after_mb);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    assert_true(after_mb < before_mb + 5);
#endif
}

TEST(info_agrees_with_splat_transform) {
    const char *const formats[][2] = {
        {".compressed.ply", "compressed-ply"}, {".glb", "gltf"}, {".json", "streamed-sog"}};
    cJSON *all = sl_json_load(test_text("%s/expected.json", test_data()), &test_error);
    CHECK_OK(all && all->child);
    for (const cJSON *expected = all->child; expected; expected = expected->next) {
        const char *name = expected->string;
        const char *format = strrchr(name, '.') + 1;
        for (uint32_t i = 0; i < COUNT(formats); i++) {
            format = sl_text_ends_with(name, formats[i][0]) ? formats[i][1] : format;
        }
        const cJSON *got = test_parse(
            test_succeeds(test_text("splatloom info --json '%s/%s'", test_data(), name)).out);
        assert_string_equal(sl_result_text(got, "format"), format);
        CHECK_NEAR(sl_result_number(got, "splats"), sl_result_number(expected, "splats"), 0);
        CHECK_NEAR(sl_result_number(got, "sh_degree"), sl_result_number(expected, "sh_degree"), 0);
        CHECK_NEAR(sl_result_number(got, "mean_opacity"),
                   sl_result_number(expected, "mean_opacity"), 2e-6);
        CHECK_NEAR(sl_result_number(got, "skipped"), 0, 0);
        check_vector(got, expected, "min");
        check_vector(got, expected, "max");
    }
    cJSON_Delete(all);
}

static test_picture render(const char *path, const sl_camera *camera, const char *raster) {
    test_succeeds(test_text("splatloom render '%s' -o out.png --eye %g,%g,%g --target %g,%g,%g"
                            " --up 0,-1,0 --fov 60 --size 640x400 --set 'raster=%s'",
                            path, camera->eye[0], camera->eye[1], camera->eye[2], camera->target[0],
                            camera->target[1], camera->target[2], raster));
    return test_read_png("out.png");
}

/* splat-transform reads none of these; the figures are those of their own headers and nodes. */
TEST(the_other_fixtures_open) {
    const struct {
        const char *name, *expected, *notice;
    } files[] = {
        {"basic.glb", "'splats': 1, 'min': [1, 3, -2], 'max': [1, 3, -2]", ""},
        {"khr_conformance_matrix.glb", "'splats': 15, 'min': [1, 2, 3], 'max': [1, 2, 3]", ""},
        {"khr_conformance_matrix.gltf", "'splats': 15, 'min': [1, 2, 3], 'max': [1, 2, 3]", ""},
        {"khr_extensible_fallback.gltf", "'splats': 1, 'min': [1, 2, 3], 'max': [1, 2, 3]",
         "drawn as ellipses"},
        /* This is also the box that its JSON gives. */
        {"unit-cube-tileset", "'splats': 27, 'min': [0, -100, -100], 'max': [100, 0, 0]", ""},
        {"unit-cube-tileset/0/0.glb", "'splats': 27, 'min': [0, -100, 0], 'max': [100, 0, 100]",
         ""},
        {"unitCube-ascii.ply", "'splats': 20, 'min': [0, -10, -10], 'max': [10, 0, 0]", ""}};
    for (uint32_t i = 0; i < COUNT(files); i++) {
        const test_outcome outcome = test_succeeds(
            test_text("splatloom info --json '%s/fixtures/%s'", test_data(), files[i].name));
        CHECK_HAS(outcome.err, files[i].notice);
        const cJSON *got = test_parse(outcome.out);
        cJSON *expected = cJSON_Parse(test_json("{%s}", files[i].expected));
        CHECK_NEAR(sl_result_number(got, "splats"), sl_result_number(expected, "splats"), 0);
        check_vector(got, expected, "min");
        check_vector(got, expected, "max");
        cJSON_Delete(expected);
    }
}

static test_picture shoot(const char *scene, const char *view) {
    test_succeeds(test_text("splatloom render '%s/%s' -o out.png --size 320x200 %s", test_data(),
                            scene, view));
    return test_read_png("out.png");
}

TEST(conversions_of_a_scene_give_its_picture) {
#define LEICA "--eye 0,0,-6 --target 0,2,10 --up 0,-1,0"
#define PLANT "--eye 0.45,-0.35,0.55 --target 0,-0.1,0 --up 0,-1,0"
    const test_picture leica = shoot("leica/leica.ply", LEICA);
    const test_picture plant = shoot("plant/plant.splat", PLANT);
    const struct {
        const test_picture *source;
        const char *scene, *view;
        double least_db;
    } shots[] = {{&leica, "leica/leica.glb", "--eye 0,0,-6 --target 0,-2,10", 55},
                 {&leica, "leica/leica.compressed.ply", LEICA, 40},
                 {&leica, "leica/leica-v3.spz", LEICA, 35},
                 {&leica, "leica/leica-v4.spz", LEICA, 35},
                 {&leica, "leica/leica.sog", LEICA, 35},
                 {&plant, "plant/plant.compressed.ply", PLANT, 45},
                 {&plant, "plant/plant-v3.sog", PLANT, 45}};
    for (uint32_t i = 0; i < COUNT(shots); i++) {
        const double db = test_psnr(*shots[i].source, shoot(shots[i].scene, shots[i].view));
        print_message("%s: %.1f dB against its source\n", shots[i].scene, db);
        assert_true(db >= shots[i].least_db);
    }
}

TEST(render_agrees_with_splat_transform_and_the_reference) {
    const struct {
        const char *scene, *picture;
        double eye[3], target[3];
    } shots[] = {{"plant/plant.splat", "plant", {0.45, -0.35, 0.55}, {0, -0.1, 0}},
                 {"playbot/lod-meta.json", "playbot", {0.7, -0.8, 0.8}, {0, -0.45, 0}},
                 {"leica/leica.ply", "leica", {0, 0, -6}, {0, 2, 10}},
                 {"leica/leica.sog", NULL, {1, 0, -1}, {0, 2, 10}}};
    for (uint32_t i = 0; i < COUNT(shots); i++) {
        const char *path = test_text("%s/%s", test_data(), shots[i].scene);
        sl_camera camera = test_camera(shots[i].eye, shots[i].target);
        camera.up[1] = -1;
        camera.width = 640;
        camera.height = 400;
        test_splats scene;
        CHECK_OK(test_splats_read(path, &scene, &test_error));
        const test_picture expected = test_reference_render(&scene, &camera, (double[]){0, 0, 0});
        EACH_RASTER(raster) {
            const test_picture picture = render(path, &camera, *raster);
            const double exact = test_psnr(picture, expected);
            print_message("%s by %s: %.1f dB against the reference\n", shots[i].scene, *raster,
                          exact);
            assert_true(exact >= 45);
            if (shots[i].picture) {
                const double peer = test_psnr(
                    picture,
                    test_read_png(test_text("%s/pictures/%s.png", test_data(), shots[i].picture)));
                print_message("%s by %s: %.1f dB against splat-transform\n", shots[i].scene,
                              *raster, peer);
                assert_true(peer >= 38);
            }
        }
    }
}

TEST(a_quarter_of_the_splats_still_give_the_picture) {
#define SHOT " --eye 0.7,-0.8,0.8 --target 0,-0.45,0 --up 0,-1,0 --size 320x200"
    test_succeeds(test_text(
        "splatloom pack '%s/playbot' -o p.loom && splatloom render '%s/playbot' -o native.png" SHOT
        " && splatloom render p.loom -o all.png" SHOT
        " && splatloom render p.loom -o some.png --set max_splats=125000" SHOT,
        test_data(), test_data()));
    const double same = test_psnr(test_read_png("all.png"), test_read_png("native.png"));
    const double merged = test_psnr(test_read_png("all.png"), test_read_png("some.png"));
    print_message("packed: %.1f dB against native, and %.1f dB with a quarter\n", same, merged);
    assert_true(same >= 55 && merged >= 30 && merged < 55);
}

TEST(the_demo_really_evicts_on_a_real_scene) {
    test_succeeds(test_text("splatloom run '" SL_TEST_SOURCE
                            "/configs/lru-vs-distance.json' --scene "
                            "'%s/playbot/lod-meta.json' --set draw_frames=1 "
                            "--set size=[640,360] --out demo",
                            test_data()));
    const double first = sl_result_number(test_run("demo", 0), "counters.evicted");
    const double second = sl_result_number(test_run("demo", 1), "counters.evicted");
    assert_true(first > 0 && second > 0 && first != second);
}

RUN_TESTS_ON_DATA(cmocka_unit_test(a_closed_sog_leaves_no_memory_with_the_threads_that_decoded_it),
                  cmocka_unit_test(a_quarter_of_the_splats_still_give_the_picture),
                  cmocka_unit_test(info_agrees_with_splat_transform),
                  cmocka_unit_test(the_other_fixtures_open),
                  cmocka_unit_test(conversions_of_a_scene_give_its_picture),
                  cmocka_unit_test(render_agrees_with_splat_transform_and_the_reference),
                  cmocka_unit_test(the_demo_really_evicts_on_a_real_scene))
