/* splatloom/embed.h, in a context whose state is someone else's. */
#include "tests/packaging/gl_state.h"
#include "tests/support/command.h"
#include "tests/support/gl_spy.h"

#include <splatloom/embed.h>

#define MUSEUM "synthetic:museum?splats=20000"

static const GladGLContext *const gl = &test_own_gl;
static const sl_camera camera = {{0, 1.6, 0}, {1, 1.4, 0.4}, {0, 1, 0}, 60, 0.1, INFINITY};

static char logged[256];

static void keep_message(void *user, const char *plugin, const char *message) {
    (void)snprintf(user, sizeof logged, "%s: %s", plugin, message);
}

static sl_embed *embed_with(sl_gl_loader loader, const char *settings) {
    return sl_embed_create(&(sl_embed_params){MUSEUM, loader, settings, logged, keep_message},
                           &test_error);
}

static void settle(sl_embed *embed, sl_frame *frame) {
    sl_frame_report report;
    do {
        frame->time_s += 0.1;
        CHECK_OK(sl_embed_draw(embed, frame, &report, &test_error));
    } while (report.loading_tiles > 0 || !report.is_final);
}

/* `expected` fills the viewport of the first attachment, and nothing else was touched. */
static void check_framebuffer(test_picture expected, int tolerance) {
    for (uint32_t attachment = 0; attachment < 2; attachment++) {
        const test_picture found = test_embedder_picture(attachment);
        for (uint32_t i = 0; i < 3 * TEST_WIDTH * TEST_HEIGHT; i++) {
            const uint32_t x = i / 3 % TEST_WIDTH - TEST_LEFT;
            const uint32_t y = i / 3 / TEST_WIDTH - (TEST_HEIGHT - TEST_BOTTOM - TEST_VIEW_HEIGHT);
            const bool is_ours = attachment == 0 && x < expected.width && y < expected.height;
            CHECK_NEAR(found.rgb[i],
                       is_ours ? expected.rgb[(y * expected.width + x) * 3 + i % 3] : TEST_CLEAR,
                       is_ours ? tolerance : 0);
        }
    }
}

static test_picture rendered(const char *raster) {
    test_succeeds(test_text("splatloom render '" MUSEUM
                            "' -o expected.png --eye 0,1.6,0 --target 1,1.4,0.4 "
                            "--up 0,1,0 --size %dx%d --set raster=%s",
                            TEST_VIEW_WIDTH, TEST_VIEW_HEIGHT, raster));
    return test_read_png("expected.png");
}

TEST(odd_state_neither_changes_the_picture_nor_is_lost) {
    static const struct {
        const char *raster, *more;
        bool is_compatibility;
        int32_t samples;
    } cases[] = {
        {"cpu-tiles", "'threads': 2", false, 4},
        {"gl-instanced", "'raster.timer': 'query'", false, 0},
        {"gl-instanced", "'culling': 'gpu-compute', 'sorting': 'gpu-radix'", true, 4},
        {"gl-tiles", "'culling': 'gpu-compute', 'culling.timer': 'query'", false, 0},
    };
    /* The first census makes the tests' own context current. */
    test_gl_objects();
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const sl_gl_loader loader = test_embedder_open(cases[i].is_compatibility, cases[i].samples);
        test_embedder_misbehave();
        const uint32_t own_objects = test_gl_objects().count;
        test_embedder_remember();
        sl_embed *embed =
            embed_with(loader, test_json("{'raster': '%s', 'detail': 0, 'clock': 'virtual', %s}",
                                         cases[i].raster, cases[i].more));
        CHECK_OK(embed);
        test_embedder_check_unchanged();
        sl_frame frame = {camera};
        settle(embed, &frame);
        test_embedder_check_unchanged();

        const test_picture read = {test_alloc(TEST_VIEW_HEIGHT, (size_t)TEST_VIEW_WIDTH * 3),
                                   TEST_VIEW_WIDTH, TEST_VIEW_HEIGHT};
        CHECK_OK(sl_session_read(sl_embed_enter(embed), read.rgb, &test_error));
        sl_embed_leave(embed);
        test_embedder_check_unchanged();
        sl_embed_destroy(embed);
        test_embedder_check_unchanged();
        assert_int_equal(test_gl_objects().count, own_objects);

        const test_picture expected = rendered(cases[i].raster);
        assert_memory_equal(read.rgb, expected.rgb, (size_t)TEST_VIEW_WIDTH * TEST_VIEW_HEIGHT * 3);
        /* Drawing floats as bytes may round otherwise than reading them does. */
        check_framebuffer(expected, i > 0);
        test_embedder_close();
    }
}

TEST(the_defaults_are_the_viewers_and_an_unchanged_picture_is_shown_again) {
    sl_embed *embed = embed_with(test_embedder_open(false, 0), NULL);
    CHECK_OK(embed);
    assert_int_equal(sl_embed_scene(embed)->splats, 20000);
    const cJSON *settings = test_parse(sl_session_settings(sl_embed_enter(embed)));
    sl_embed_leave(embed);
    assert_string_equal(sl_json_get(settings, "clock")->valuestring, "wall");
    assert_string_equal(sl_json_get(settings, "pipeline")->valuestring, "async");
    sl_embed_destroy(embed);
    test_embedder_close();

    embed = embed_with(test_embedder_open(false, 0),
                       test_json("{'detail': 0, 'raster': 'cpu-tiles', 'clock': 'virtual'}"));
    CHECK_OK(embed);
    sl_frame frame = {camera, .skip_unchanged = true};
    gl->Viewport(0, 0, 7, 3);
    settle(embed, &frame);
    gl->Viewport(TEST_LEFT, TEST_BOTTOM, TEST_VIEW_WIDTH, TEST_VIEW_HEIGHT);
    settle(embed, &frame);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    sl_frame_report report;
    CHECK_OK(sl_embed_draw(embed, &frame, &report, &test_error));
    assert_false(report.drawn);
    /* That of a minimised window. */
    gl->Viewport(0, 0, 0, 0);
    CHECK_OK(sl_embed_draw(embed, &frame, &report, &test_error));
    sl_embed_destroy(embed);
    check_framebuffer(rendered("cpu-tiles"), 0);
    test_embedder_close();
}

TEST(what_cannot_work_is_named_and_leaves_the_state_alone) {
    static const char *const refused[][2] = {
        {"{'budget': '2x'}", "settings: budget: a multiple of the peak demand needs a camera path"},
        {"{'evicton': 'lru'}", "did you mean \"eviction\""},
        {"[]", "settings: they must be a JSON object"},
        {"{", "settings: "}};
    const sl_gl_loader loader = test_embedder_open(false, 0);
    test_embedder_misbehave();
    test_embedder_remember();
    for (uint32_t i = 0; i < COUNT(refused); i++) {
        assert_null(embed_with(loader, test_json("%s", refused[i][0])));
        CHECK_HAS(test_error.message, refused[i][1]);
    }
    assert_null(sl_embed_create(&(sl_embed_params){"absent.ply", loader}, &test_error));
    CHECK_HAS(test_error.message, "absent.ply");

    gl->Enable(GL_TRIANGLES);
    sl_embed *embed = embed_with(loader, NULL);
    CHECK_OK(embed);
    assert_string_equal(logged, "embed: cleared the program's own OpenGL error 0x0500");

    sl_frame_report report;
    assert_false(sl_embed_draw(embed, &(sl_frame){0}, &report, &test_error));
    GLuint name;
    gl->GenQueries(1, &name);
    gl->BeginQuery(GL_ANY_SAMPLES_PASSED, name);
    assert_false(sl_embed_draw(embed, &(sl_frame){camera}, &report, &test_error));
    CHECK_HAS(test_error.message, "an occlusion query");
    gl->EndQuery(GL_ANY_SAMPLES_PASSED);
    test_embedder_check_unchanged();

    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    assert_false(sl_embed_draw(embed, &(sl_frame){camera}, &report, &test_error));
    CHECK_HAS(test_error.message, "framebuffer is incomplete");
    sl_embed_destroy(embed);
    test_embedder_close();

    assert_null(embed_with(loader, NULL));
    CHECK_HAS(test_error.message, "needs a current context");
}

RUN_TESTS(cmocka_unit_test(odd_state_neither_changes_the_picture_nor_is_lost),
          cmocka_unit_test(the_defaults_are_the_viewers_and_an_unchanged_picture_is_shown_again),
          cmocka_unit_test(what_cannot_work_is_named_and_leaves_the_state_alone))
