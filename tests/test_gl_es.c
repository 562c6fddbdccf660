/* gl-instanced on OpenGL ES. Mesa is told to offer no more than ES 3.1. */
#include "gpu/gl.h"
#include "tests/support/command.h"
#include "tests/support/gl_spy.h"
#include "tests/support/session.h"

#define RENDER                                                                                     \
    "splatloom render scene.ply -o out.png --size 160x100 --eye 0,0,4 --target 0,0,0 "             \
    "--up 0,1,0 --fov 60 --set raster=gl-instanced"

static const double origin[3] = {0, 0, 0};
static bool is_mesa;

static sl_camera front(void) { return test_camera((double[]){0, 0, 4}, origin); }

static test_picture save(const test_splats *scene, const char *name) {
    const sl_camera camera = front();
    test_splats_save(scene, name);
    return test_reference_render(scene, &camera, origin);
}

TEST(the_environment_chooses_the_api) {
    assert_int_equal(
        setenv("SPLATLOOM_GL", "es", 1) | setenv("MESA_GLES_VERSION_OVERRIDE", "3.1", 1), 0);
    const sl_host *host = sl_host_create(test_settings("%s", ""), "test", &test_error);
    GladGLContext gl;
    CHECK_OK(host && sl_gl_load(host, &gl, &test_error));
    const char *version = (const char *)gl.GetString(GL_VERSION);
    is_mesa = strstr(version, "Mesa");
    CHECK_HAS(version, is_mesa ? "OpenGL ES 3.1" : "OpenGL ES 3");
    sl_host_destroy(host);

    const test_splats scene = test_splats_make(1);
    save(&scene, "scene.ply");
    test_refuses("SPLATLOOM_GL=vulkan " RENDER, 2, "it must be core or es");
    test_refuses(RENDER " --set raster=gl-tiles", 1, "needs OpenGL 4.3, and this is OpenGL ES");
    test_refuses(RENDER " --set sorting=gpu-radix", 1, "needs OpenGL 4.3, and this is OpenGL ES");
    test_refuses(RENDER " --set culling=gpu-compute", 1, "needs OpenGL 4.3, and this is OpenGL ES");
}

TEST(it_draws_the_reference_picture) {
    const struct {
        uint32_t count, sh_degree;
        const char *members;
    } cases[] = {{0, 0, "'timer': 'finish'"},
                 {1, 0, "'timer': 'query'"},
                 {1025, 0, "'precision': 'half'"},
                 {9000, 3, "'max_buffer': 65536"},
                 {3000, 3, "'sh_cache': true"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const test_splats scene =
            test_splats_random(&(test_random){i}, cases[i].count, cases[i].sh_degree, origin, 2);
        const char *name = test_text("%u.ply", i);
        const test_picture expected = save(&scene, name);
        test_session own = test_session_open(
            name,
            test_text("'detail': 0, 'raster': {'plugin': 'gl-instanced', %s}", cases[i].members));
        const double psnr = test_psnr(test_session_take(&own, front()), expected);
        CHECK(psnr >= 45, "%s scores %.1f dB", cases[i].members, psnr);
        /* What ES cannot measure is absent. */
        assert_true(sl_session_figures(own.session, &own.report, true) &&
                    isnan(own.report.overdraw));
        assert_true(i > 1 || !isnan(own.report.stage_ms[SL_STAGE_DRAW]) == (i == 0));
        test_session_close(&own);
        assert_int_equal(test_gl_objects().count, 0);
    }
}

TEST(it_makes_do_with_the_float_targets_that_there_are) {
    if (!is_mesa) {
        skip();
    }
    const test_splats scene = test_splats_random(&(test_random){1}, 1000, 0, origin, 2);
    const test_picture expected = save(&scene, "scene.ply");
#define WITHOUT(more) "MESA_EXTENSION_OVERRIDE='-GL_EXT_float_blend " more "' "
    test_succeeds(WITHOUT("-GL_EXT_color_buffer_float") RENDER);
    assert_true(test_psnr(test_read_png("out.png"), expected) >= 45);
    test_refuses(WITHOUT("") RENDER " --set raster.precision=float", 1, "GL_EXT_float_blend");
    /* Mesa adds a warning of its own. */
    const test_outcome bare =
        test_shell(WITHOUT("-GL_EXT_color_buffer_float -GL_EXT_color_buffer_half_float") RENDER);
    assert_int_equal(bare.status, 1);
    CHECK_HAS(bare.err, "needs GL_EXT_color_buffer_half_float");
}

RUN_TESTS(cmocka_unit_test(the_environment_chooses_the_api),
          cmocka_unit_test(it_draws_the_reference_picture),
          cmocka_unit_test(it_makes_do_with_the_float_targets_that_there_are))
