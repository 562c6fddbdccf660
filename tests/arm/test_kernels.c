/* Each vector kernel beside its scalar definition, without the core or cmocka's library. The
 * argument is the folder of plugins. */
#include "plugins/simd/isa.h"
#include "tests/support/kernels.h"
#include "tests/support/reference.h"

#include <dlfcn.h>
#include <splatloom/culling.h>

static const double origin[3] = {0, 0, 0};

/* What CHECK needs of cmocka. */
void vprint_error(const char *const format, va_list args) { (void)vfprintf(stderr, format, args); }
void print_error(const char *const format, ...) { (void)fputs(format, stderr); }
void _fail(const char *const file, const int line) {
    (void)fprintf(stderr, "%s:%d: failed\n", file, line);
}

typedef struct stage {
    const sl_plugin *plugin;
    void *self;
} stage;

static stage open_stage(const char *folder, const char *name, const char *isa) {
    void *library = dlopen(test_text("%s/%s.so", folder, name), RTLD_NOW);
    const sl_plugin *plugin = library ? dlsym(library, "sl_plugin_descriptor") : NULL;
    CHECK(plugin, "%s", dlerror());
    return (stage){plugin, test_plugin_create(plugin, &test_host, isa)};
}

static sl_sort_request check_culling(stage culler, const sl_view *view, const test_pool *pool,
                                     uint32_t splat_count) {
    const sl_culling *culling = culler.plugin->vtable;
    const sl_cull_request request = {view, &pool->pool, pool->pages, pool->page_count};
    uint32_t *slots = test_alloc((size_t)pool->page_count * SL_PAGE_SPLATS, sizeof *slots);
    uint32_t count;
    CHECK_OK(culling->cull(culler.self, &request, slots, &count, &test_error));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < splat_count; i++) {
        float centre[3];
        sl_slot_centre(&pool->pool, pool->slots[i], centre);
        if (sl_view_keeps(view, centre, sl_slot_radius(&pool->pool, pool->slots[i]))) {
            CHECK(kept < count && slots[kept++] == pool->slots[i], "splat %u was culled", i);
        }
    }
    CHECK(kept == count && count > 0 && count < splat_count, "%u were kept, not %u", count, kept);
    return (sl_sort_request){view, &pool->pool, slots, count};
}

static sl_list check_sorting(stage sorter, const sl_sort_request *request) {
    const sl_sorting *sorting = sorter.plugin->vtable;
    uint32_t *sorted = test_alloc(request->count, sizeof *sorted);
    CHECK_OK(sorting->sort(sorter.self, request, sorted, &test_error));
    CHECK(memcmp(sorted, test_slots_by_depth(request), request->count * sizeof *sorted) == 0,
          "the order is wrong");
    return (sl_list){0, sorted, request->count};
}

static double check_drawing(stage drawer, const sl_draw_request *request, test_picture expected) {
    const sl_raster *raster = drawer.plugin->vtable;
    test_picture picture = expected;
    picture.rgb = test_alloc((size_t)picture.width * picture.height, 3);
    CHECK_OK(raster->draw(drawer.self, request, &test_error) &&
             raster->read(drawer.self, picture.rgb, &test_error));
    const double psnr = test_psnr(picture, expected);
    CHECK(psnr >= 45, "the picture scores %.1f dB", psnr);
    return psnr;
}

static void check_scene(const char *folder, uint32_t degree) {
    static const char *const isas[] = {"neon", "portable"};
    test_random random = {degree};
    test_splats scene = test_splats_random(&random, degree ? 5000 : 30000, degree, origin, 3);
    scene.antialiased = degree == 2;
    for (uint32_t i = 1; i < scene.count; i += 50) {
        scene.splats[i].centre[2] = i % 1000 == 1 ? -1e7F : scene.splats[i].centre[2];
        memcpy(scene.splats[i + 1].centre, scene.splats[i].centre, sizeof scene.splats->centre);
    }
    const test_pool pool = test_pool_make(&scene, &random);
    sl_camera camera = test_camera((double[]){0.3 * degree, 0.5, 3.5}, origin);
    camera.width += degree;
    sl_view view;
    CHECK_OK(sl_view_make(&camera, origin, &view, &test_error));
    const test_picture expected = test_reference_render(&scene, &camera, origin);
    for (uint32_t i = 0; i < COUNT(isas); i++) {
        const sl_sort_request visible = check_culling(
            open_stage(folder, "culling-cpu-simd", isas[i]), &view, &pool, scene.count);
        const sl_list list = check_sorting(open_stage(folder, "sorting-radix", isas[i]), &visible);
        const double psnr = check_drawing(open_stage(folder, "raster-cpu-tiles", isas[i]),
                                          &(sl_draw_request){&view, &pool.pool, list, 1}, expected);
        (void)printf(
            "%s, SH degree %u: %u splats culled and sorted exactly, and drawn at %.1f dB\n",
            isas[i], degree, scene.count, psnr);
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2, "usage: test_kernels FOLDER");
    sl_isa chosen;
    CHECK_OK(sl_isa_choose(&(sl_value){.integer = SL_ISA_AUTO}, &chosen, &test_error));
    CHECK(chosen == SL_ISA_NEON, "auto chose %s", sl_isa_names[chosen]);
    for (uint32_t degree = 0; degree <= SL_MAX_SH_DEGREE; degree++) {
        check_scene(argv[1], degree);
    }
    return 0;
}
