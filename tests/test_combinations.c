/* Every bundled culler with every sorter and every raster, on a real scene. */
#include "tests/support/session.h"

enum { MAX_PLUGINS = 16 };

typedef struct choices {
    const sl_plugin *plugins[MAX_PLUGINS];
    uint32_t count;
} choices;

static choices find(sl_kind kind) {
    choices found = {0};
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(test_context(), i, &file); i++) {
        if (file.plugin && file.plugin->kind == kind && !strstr(file.path, SL_TEST_PLUGINS)) {
            assert_true(found.count < MAX_PLUGINS);
            found.plugins[found.count++] = file.plugin;
        }
    }
    assert_true(found.count >= 3);
    return found;
}

static const sl_plugin *plugin_of(const test_session *own, sl_kind kind) {
    return sl_session_instance(own->session, kind)->plugin;
}

static void use(test_session *own, const sl_plugin *plugin) {
    if (plugin_of(own, plugin->kind) != plugin) {
        const sl_settings *settings =
            test_settings("'%s': '%s'", sl_kind_name(plugin->kind), plugin->name);
        CHECK_OK(sl_session_set_plugin(own->session, plugin->kind, settings, &test_error));
    }
}

/* Returns the score, or INFINITY where there is none to hold to the bar. */
static double check(test_session *own, test_picture expected) {
    const char *sorter = plugin_of(own, SL_SORTING)->name;
    const sl_raster *raster = plugin_of(own, SL_RASTER)->vtable;
    const char *name = test_text("%s, %s and %s", plugin_of(own, SL_CULLING)->name, sorter,
                                 plugin_of(own, SL_RASTER)->name);
    do {
        own->frame.skip_drawing = true;
        test_session_step(own, 1);
    } while (own->report.loading_tiles > 0 || !own->report.is_final);
    own->frame.skip_drawing = false;
    test_session_step(own, 1);
    assert_true(sl_session_figures(own->session, &own->report, true));
    CHECK(own->report.splats > 4000 && own->report.splats <= 8192, "%s keep %u splats", name,
          own->report.splats);
    if (!raster->draw) {
        return INFINITY;
    }
    const bool is_exact = strcmp(sorter, "counting") != 0;
    const double psnr = test_psnr(test_session_picture(own), expected);
    CHECK(psnr >= (is_exact ? 45 : 30), "%s score %.1f dB", name, psnr);
    return is_exact ? psnr : INFINITY;
}

TEST(all_run_and_the_exact_ones_draw_the_reference_picture) {
    const char *source = test_text("%s/leica/leica.ply", test_data());
    sl_camera camera = test_camera((double[]){0, 0, -6}, (double[]){0, 2, 10});
    camera.up[1] = -1;
    camera.width = 96;
    camera.height = 60;
    test_splats scene;
    CHECK_OK(test_splats_read(source, &scene, &test_error));
    const test_picture expected = test_reference_render(&scene, &camera, (double[]){0, 0, 0});
    const choices cullers = find(SL_CULLING);
    const choices sorters = find(SL_SORTING);
    const choices rasters = find(SL_RASTER);
    const uint32_t count = cullers.count * sorters.count * rasters.count;
    const char *const pipelines[] = {"'sync'", "'async', 'jobs.batch': 20000"};
    for (uint32_t k = 0; k < COUNT(pipelines); k++) {
        test_session own =
            test_session_open(source, test_text("'detail': 0, 'pipeline': %s", pipelines[k]));
        own.frame.camera = camera;
        double least = INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            use(&own, cullers.plugins[i % cullers.count]);
            use(&own, sorters.plugins[i / cullers.count % sorters.count]);
            use(&own, rasters.plugins[i / cullers.count / sorters.count]);
            least = fmin(least, check(&own, expected));
        }
        print_message("%u combinations: at least %.1f dB\n", count, least);
        const sl_counters counters = test_session_close(&own);
        CHECK_OK(sl_counters_check(&counters, &test_error));
    }
}

RUN_TESTS_ON_DATA(cmocka_unit_test(all_run_and_the_exact_ones_draw_the_reference_picture))
