/* gpu-compute and gpu-radix on their own, slot for slot beside cpu-scalar and qsort. */
#include "tests/support/splats.h"

#include <splatloom/culling.h>
#include <splatloom/sorting.h>

enum { FROM = SL_VISIBLE_LISTS, LAST_FROM, TO = 0, LAST_TO };

/* The second has windows of 64 pages and 15360 keys, and parts of the pool of 5 pages. */
static const char *const buffers[] = {"'1GiB'", "65536"};

static sl_instance *make(sl_kind kind, const char *plugin) {
    const sl_settings *settings = test_settings("'%s': {%s}", sl_kind_name(kind), plugin);
    sl_instance *instance = sl_instance_create(settings, kind, &test_error);
    CHECK_OK(instance);
    return instance;
}

/* With the pages of `made`, unless that is NULL. */
static void put(const sl_instance *user, const test_pool *made, sl_list list) {
    const sl_pool none = {0};
    const sl_upload_request request = {made ? &made->pool : &none,
                                       made ? made->pages : NULL,
                                       made ? made->page_count : 0,
                                       list,
                                       0,
                                       list.count};
    CHECK_OK(
        user->device->upload(user->device_self, &request, &(sl_upload_result){0}, &test_error));
}

static void check_result(const sl_instance *user, sl_list expected, const char *what) {
    sl_work_figures figures;
    assert_true(user->device->figures(user->device_self, true, &figures));
    CHECK(figures.count == expected.count && figures.work_ms >= 0, "%s: %u splats, not %u", what,
          figures.count, expected.count);
    uint32_t *slots = test_alloc(expected.count, sizeof *slots);
    uint32_t count;
    CHECK_OK(user->device->download(user->device_self, expected.copy, expected.count, slots, &count,
                                    &test_error));
    CHECK(count == expected.count && memcmp(slots, expected.slots, count * sizeof *slots) == 0,
          "%s: the lists differ", what);
}

static sl_view view_of(sl_camera camera) {
    sl_view view;
    CHECK_OK(sl_view_make(&camera, (double[]){0, 0, 0}, &view, &test_error));
    return view;
}

/* Returns how many were kept. */
static uint32_t check_cull(const sl_instance *gpu, const sl_instance *cpu, const test_pool *made,
                           sl_camera camera, uint32_t stride) {
    const sl_view view = view_of(camera);
    const sl_device_cull_request request = {
        {&view, &made->pool, made->pages, made->page_count}, stride, FROM};
    uint32_t *slots = test_alloc((size_t)made->page_count * SL_PAGE_SPLATS, sizeof *slots);
    uint32_t count;
    const sl_culling *plain = cpu->plugin->vtable;
    const sl_culling *tried = gpu->plugin->vtable;
    CHECK_OK(plain->cull(cpu->self, &request.cull, slots, &count, &test_error));
    sl_list expected = {FROM, slots};
    for (uint32_t i = 0; i < count; i++) {
        slots[expected.count] = slots[i];
        expected.count += slots[i] % stride == 0;
    }
    put(gpu, made, (sl_list){SL_PAGE_LIST, made->pages, made->page_count});
    CHECK_OK(tried->cull_on_device(gpu->self, &request, &test_error));
    check_result(gpu, expected, test_text("%u pages", made->page_count));
    return expected.count;
}

static sl_camera random_camera(test_random *random, const double middle[3]) {
    sl_camera camera = test_camera(middle, middle);
    for (uint32_t axis = 0; axis < 3; axis++) {
        camera.eye[axis] += test_between(random, -12, 12) + 1e-3;
        camera.target[axis] += test_between(random, -5, 5);
    }
    camera.fov_deg = test_between(random, 30, 120);
    camera.near = test_between(random, 0.01, 3);
    camera.far = test_below(random, 2) ? INFINITY : test_between(random, 10, 25);
    return camera;
}

TEST(culling_keeps_what_the_reference_keeps_in_its_order) {
    const uint32_t sizes[] = {0, 1, 31, 32, 33, 255, 256, 257, 2048, 2049, 40000, 0, 700};
    const char *const floors[] = {"0", "0", "0.3"};
    uint32_t kept[COUNT(floors)] = {0};
    for (uint32_t way = 0; way < COUNT(floors); way++) {
        const char *floor = test_text("'min_contribution': %s", floors[way]);
        sl_instance *cpu = make(SL_CULLING, test_text("'plugin': 'cpu-scalar', %s", floor));
        sl_instance *gpu =
            make(SL_CULLING, test_text("'plugin': 'gpu-compute', %s, 'max_buffer': %s", floor,
                                       buffers[way % 2]));
        for (uint32_t seed = 0; seed < COUNT(sizes); seed++) {
            test_random random = {seed};
            const double middle[3] = {seed % 4 == 0 ? 3e5 : 0, 0, 0};
            const test_splats scene = test_splats_random(&random, sizes[seed], 1, middle, 10);
            const test_pool made = test_pool_make(&scene, &random);
            const double afar[3] = {middle[0], 0, 60};
            kept[way] += check_cull(gpu, cpu, &made, random_camera(&random, middle), 1);
            kept[way] += check_cull(gpu, cpu, &made, random_camera(&random, middle), 4);
            const uint32_t all = check_cull(gpu, cpu, &made, test_camera(afar, middle), 1);
            assert_true(all == scene.count || way == 2);
        }
        sl_instance_destroy(gpu);
        sl_instance_destroy(cpu);
    }
    assert_in_range(kept[0], 5000, 45000);
    assert_in_range(kept[2], 100, kept[0] * 9 / 10);
}

/* The scan takes 2048 pages at a time, and a workgroup judges 256. */
TEST(culling_carries_its_count_over_thousands_of_pages) {
    test_random random = {1};
    const test_splats scene = test_splats_random(&random, 9000, 0, (double[]){0, 0, 0}, 10);
    test_pool made = test_pool_make(&scene, &random);
    test_pool_repeat(&made, 4097, &random);
    sl_instance *cpu = make(SL_CULLING, "'plugin': 'cpu-scalar'");
    sl_instance *gpu = make(SL_CULLING, "'plugin': 'gpu-compute'");
    const uint32_t counts[] = {256, 257, 2048, 2049, 4097};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        made.page_count = counts[i];
        const sl_camera camera = test_camera((double[]){0, 0, 9}, (double[]){0, 0, 0});
        assert_in_range(check_cull(gpu, cpu, &made, camera, 1), counts[i], counts[i] * 200);
    }
    sl_instance_destroy(gpu);
    sl_instance_destroy(cpu);
}

static sl_list sort_plainly(const sl_instance *cpu, const sl_view *view, const test_pool *made,
                            uint32_t count) {
    uint32_t *sorted = test_alloc(count, sizeof *sorted);
    const sl_sorting *plain = cpu->plugin->vtable;
    CHECK_OK(plain->sort(cpu->self, &(sl_sort_request){view, &made->pool, made->slots, count},
                         sorted, &test_error));
    return (sl_list){TO, sorted, count};
}

static void sort(const sl_instance *gpu, const sl_view *view, const test_pool *made, uint32_t count,
                 bool may_hold) {
    const sl_device_sort_request request = {view, &made->pool, count,     FROM,
                                            TO,   may_hold,    LAST_FROM, LAST_TO};
    const sl_sorting *tried = gpu->plugin->vtable;
    put(gpu, made, (sl_list){FROM, made->slots, count});
    CHECK_OK(tried->sort_on_device(gpu->self, &request, &test_error));
}

static float depth_in_style(test_random *random, uint32_t style, float usual) {
    const float depths[] = {usual,
                            3,
                            test_below(random, 2) ? 0.0F : -0.0F,
                            (float)test_below(random, 5) - 2,
                            test_below(random, 50) ? 2 + 0.001F * (float)test_below(random, 2)
                                                   : 1e7F,
                            ldexpf(test_between(random, -1, 1), (int)test_below(random, 80) - 40),
                            1 + (float)test_below(random, 300) * 0x1p-23F};
    return depths[style % COUNT(depths)];
}

TEST(sorting_is_exact_and_stable) {
    const uint32_t sizes[] = {0,    1,    2,    14,   15,   16,    255,   256,   257, 3839,
                              3840, 3841, 7680, 7681, 9000, 15360, 15361, 70000, 0,   500};
    /* The last has windows of 9 blocks, for which the scan needs a workgroup for each digit. */
    const char *const limits[] = {buffers[0], buffers[1], "138240"};
    for (uint32_t way = 0; way < COUNT(limits); way++) {
        const char *metric = way == 2 ? "'metric': 'radial'" : "'metric': 'depth'";
        sl_instance *cpu = make(SL_SORTING, test_text("'plugin': 'qsort', %s", metric));
        sl_instance *gpu = make(SL_SORTING, test_text("'plugin': 'gpu-radix', %s, 'max_buffer': %s",
                                                      metric, limits[way]));
        for (uint32_t i = 0; i < COUNT(sizes); i++) {
            test_random random = {i};
            const uint32_t style = i + 3 * way;
            const test_splats scene =
                test_splats_random(&random, sizes[i], 1, (double[]){0, 0, 0}, 20);
            for (uint32_t k = 0; k < scene.count; k++) {
                scene.splats[k].centre[2] =
                    depth_in_style(&random, style, scene.splats[k].centre[2]);
            }
            const test_pool made = test_pool_make(&scene, &random);
            const double aside = style % 7 == 0 ? test_between(&random, -9, 9) : 0;
            const sl_view view =
                view_of(test_camera((double[]){0, 0, -4.3}, (double[]){aside, aside, 0}));
            sort(gpu, &view, &made, scene.count, false);
            check_result(gpu, sort_plainly(cpu, &view, &made, scene.count),
                         test_text("%u in style %u, %s", scene.count, style % 7, metric));
        }
        sl_instance_destroy(gpu);
        sl_instance_destroy(cpu);
    }
}

/* The last order is planted, and wrong, so that it shows whether a sort took place. */
TEST(an_order_is_kept_exactly_while_the_visible_slots_are) {
    enum { SPLATS = 16000 };
    test_random random = {3};
    const test_splats scene = test_splats_random(&random, SPLATS, 0, (double[]){0, 0, 0}, 20);
    const test_pool made = test_pool_make(&scene, &random);
    const sl_view view = view_of(test_camera((double[]){0, 0, -30}, (double[]){1, 2, 0}));
    sl_instance *cpu = make(SL_SORTING, "'plugin': 'qsort'");
    sl_instance *gpu = make(SL_SORTING, "'plugin': 'gpu-radix', 'max_buffer': 65536");
    put(gpu, NULL, (sl_list){LAST_FROM, made.slots, SPLATS});
    put(gpu, NULL, (sl_list){LAST_TO, made.slots, SPLATS});
    sort(gpu, &view, &made, SPLATS, true);
    check_result(gpu, (sl_list){TO, made.slots, SPLATS}, "the same");
    sort(gpu, &view, &made, SPLATS - 1, true);
    check_result(gpu, sort_plainly(cpu, &view, &made, SPLATS - 1), "one fewer");
    made.slots[SPLATS - 1] = made.slots[0];
    sort(gpu, &view, &made, SPLATS, true);
    check_result(gpu, sort_plainly(cpu, &view, &made, SPLATS), "another at the end");
    sl_instance_destroy(gpu);
    sl_instance_destroy(cpu);
}

RUN_TESTS(cmocka_unit_test(culling_keeps_what_the_reference_keeps_in_its_order),
          cmocka_unit_test(culling_carries_its_count_over_thousands_of_pages),
          cmocka_unit_test(sorting_is_exact_and_stable),
          cmocka_unit_test(an_order_is_kept_exactly_while_the_visible_slots_are))
