/* What cpu-tiles promises beyond the picture, through its vtable and a host that keeps count. */
#include "tests/support/kernels.h"
#include "tests/support/reference.h"

static const double origin[3] = {0, 0, 0};

typedef struct bench {
    sl_host host;
    uint32_t allocations;
    size_t allocated_bytes;
    uint64_t projected; /* by the last draw */

    sl_instance *model;
    void *self;
    sl_view view;
    test_pool pool;
    sl_draw_request request;
    sl_draw_figures figures;
} bench;

static void *allocate(const sl_host *host, size_t bytes) {
    bench *self = (bench *)host;
    self->allocations++;
    self->allocated_bytes += bytes;
    return test_host.allocate(host, bytes);
}

static void count(const sl_host *host, const char *name, uint64_t amount) {
    assert_string_equal(name, "projected_splats");
    ((bench *)host)->projected += amount;
}

/* The list is every splat, in view or not. */
static bench *open_bench(const char *isa, uint32_t threads, const test_splats *scene,
                         sl_camera camera) {
    bench *self = test_alloc(1, sizeof *self);
    self->host = test_host;
    self->host.thread_count = threads;
    self->host.allocate = allocate;
    self->host.count = count;
    self->model =
        sl_instance_create(test_settings("'raster': 'cpu-tiles'"), SL_RASTER, &test_error);
    CHECK_OK(self->model);
    self->self = test_plugin_create(self->model->plugin, &self->host, isa);
    CHECK_OK(sl_view_make(&camera, origin, &self->view, &test_error));
    self->pool = test_pool_make(scene, &(test_random){1});
    const uint32_t *slots = test_slots_by_depth(
        &(sl_sort_request){&self->view, &self->pool.pool, self->pool.slots, scene->count});
    self->request = (sl_draw_request){&self->view, &self->pool.pool, {0, slots, scene->count}, 1};
    return self;
}

static test_picture draw(bench *self) {
    const sl_raster *raster = self->model->plugin->vtable;
    const sl_camera *camera = &self->view.camera;
    const test_picture picture = {test_alloc((size_t)camera->width * camera->height, 3),
                                  camera->width, camera->height};
    self->projected = 0;
    CHECK_OK(raster->draw(self->self, &self->request, &test_error) &&
             raster->read(self->self, picture.rgb, &test_error));
    assert_true(raster->figures(self->self, false, &self->figures));
    assert_false(raster->figures(self->self, false, &(sl_draw_figures){0}));
    return picture;
}

static void close_bench(bench *self) {
    self->model->plugin->destroy(self->self);
    sl_instance_destroy(self->model);
}

static sl_camera front(uint32_t width, uint32_t height) {
    sl_camera camera = test_camera((double[]){0, 0, 6}, origin);
    camera.width = width;
    camera.height = height;
    return camera;
}

static test_splats sheets(uint32_t sheet_count, float opacity) {
    const test_splats scene = test_splats_make(sheet_count);
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.splats[i] =
            (sl_splat){{0, 0, (float)i * -1e-3F}, {6, 6, -5}, {1}, {1, 1, 1}, opacity};
    }
    return scene;
}

/* Clumps of small splats, more than a batch, behind a wall that leaves a slit and the edges free.
 */
static test_splats behind_a_wall(void) {
    const test_splats scene = test_splats_random(&(test_random){2}, 150000, 0, origin, 3);
    for (uint32_t i = 0; i < scene.count; i++) {
        for (uint32_t k = 0; k < 3; k++) {
            scene.splats[i].log_scale[k] -= i / 700 % 8 ? 1.5F : 0;
        }
    }
    for (uint32_t i = 0; i < 2 * 19 * 19 * 4; i++) {
        const float x = (0.4F + (float)(i / 2 % 19) * 0.07F) * (i % 2 ? 1.0F : -1.0F);
        const float y = (float)(i / 38 % 19) * 0.1F - 0.9F;
        scene.splats[i] = (sl_splat){{x, y, 4}, {-2.1F, -2.1F, -6}, {1}, {0.2F, 0.3F, 0.4F}, 0.99F};
    }
    return scene;
}

static void check_same(bench *self, test_picture picture, double overdraw, const char *change) {
    CHECK(isinf(test_psnr(picture, draw(self))) && self->figures.overdraw == overdraw,
          "%s changes the picture", change);
}

/* A page that may reach any pixel is never hidden. */
static void check_skipping(bench *self, uint32_t least_skipped) {
    const test_picture picture = draw(self);
    const uint64_t projected = self->projected;
    for (uint32_t page = 0; page < self->request.pool->page_limit; page++) {
        ((sl_page_info *)self->request.pool->info)[page].bounds.radius = 1e6F;
    }
    check_same(self, picture, self->figures.overdraw, "skipping pages");
    assert_true(projected + least_skipped <= self->projected);
}

TEST(hidden_pages_are_skipped_and_no_cut_of_the_work_changes_a_byte) {
    const test_splats scene = behind_a_wall();
    for (const char *const *isa = test_isas(); *isa; isa++) {
        bench *usual = open_bench(*isa, 1, &scene, front(333, 201));
        bench *wide = open_bench(*isa, 64, &scene, front(333, 201));
        const test_picture picture = draw(usual);
        check_same(wide, picture, usual->figures.overdraw, "the thread count");
        check_skipping(usual, scene.count / 10);
        assert_true(usual->projected == scene.count);
        close_bench(usual);
        close_bench(wide);
    }
}

enum { BLOTS = 128, DOTS = 4000, BATCH_SPLATS = 65536 };

/* Round splats of every opacity, a page each: the tightest that a page's bounds can be. The first
 * are large blots. */
static sl_pool lone_splats(const sl_view *view) {
    test_random random = {4};
    sl_page *pages = test_alloc(BLOTS + DOTS, sizeof *pages);
    sl_page_info *info = test_alloc(BLOTS + DOTS, sizeof *info);
    for (uint32_t i = 0; i < BLOTS + DOTS; i++) {
        const float sigma_px = i < BLOTS ? 6 : expf(test_between(&random, -5, 1.5));
        const float size = logf(sigma_px * 6 / view->focal_px);
        sl_splat splat = {.log_scale = {size, size, size}, .rotation = {1}, .colour = {1, 1, 1}};
        for (uint32_t axis = 0; axis < 2; axis++) {
            splat.centre[axis] = test_between(&random, -6.6, 6.6) * view->tan_half_fov[axis];
        }
        splat.opacity = expf(test_between(&random, -3, 11));
        sl_packed_splat packed;
        sl_splat_pack(&splat, 0, &packed);
        sl_page_put(&pages[i], 0, &packed, 0);
        info[i] = (sl_page_info){sl_page_bounds(&pages[i], 1), 1};
    }
    return (sl_pool){(const uint8_t *)pages, info, sizeof *pages, BLOTS + DOTS};
}

/* The blots are repeated to fill the first batch. The picture is two panels wide. */
TEST(no_page_is_skipped_whose_rim_shows) {
    uint32_t *slots = test_alloc(BATCH_SPLATS + DOTS, sizeof *slots);
    for (uint32_t i = 0; i < BATCH_SPLATS + DOTS; i++) {
        slots[i] = (i < BATCH_SPLATS ? i % BLOTS : i - BATCH_SPLATS + BLOTS) * SL_PAGE_SPLATS;
    }
    sl_camera camera = front(2100, 150);
    camera.fov_deg = 9;
    for (const char *const *isa = test_isas(); *isa; isa++) {
        bench *own = open_bench(*isa, 1, &(test_splats){0}, camera);
        const sl_pool pool = lone_splats(&own->view);
        own->request = (sl_draw_request){&own->view, &pool, {0, slots, BATCH_SPLATS + DOTS}, 1.5F};
        check_skipping(own, DOTS);
        close_bench(own);
    }
}

TEST(splat_scale_multiplies_each_sigma) {
    const sl_camera camera = front(160, 100);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        const test_splats scene = test_splats_random(&(test_random){3}, 3000, 1, origin, 6);
        bench *own = open_bench(*isa, 1, &scene, camera);
        for (uint32_t i = 0; i < 3 * scene.count; i++) {
            scene.splats[i / 3].log_scale[i % 3] += logf(3);
        }
        const test_picture expected = test_reference_render(&scene, &camera, origin);
        assert_true(test_psnr(draw(own), expected) < 35);
        own->request.splat_scale = 3;
        assert_true(test_psnr(draw(own), expected) >= 45);
        close_bench(own);
    }
}

/* Sheets of opacity 0.2 leave 0.8^28 < 0.002 of the light, so a pixel takes 28 of them. */
TEST(the_figures_and_the_shadings_have_their_known_values) {
    const test_splats scene = sheets(40, 0.2F);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        bench *own = open_bench(*isa, 1, &scene, front(37, 21));
        for (uint32_t page = 0; page < own->pool.page_count; page++) {
            ((sl_page_info *)own->pool.pool.info)[page].level = 3;
        }
        for (sl_shading shading = SL_SHADE_COLOUR; shading <= SL_SHADE_OVERDRAW; shading++) {
            own->request.shading = shading;
            const test_picture picture = draw(own);
            for (uint32_t i = 0; i < 37 * 21 * 3; i++) {
                const float expected[] = {1, sl_level_tint(3, i % 3), sl_overdraw_heat(28, i % 3)};
                CHECK_NEAR(picture.rgb[i] / 255.0, expected[shading], 0.005);
            }
            assert_true(own->figures.overdraw == 28 && own->figures.coverage == 1);
            assert_true(own->figures.draw_ms > 0);
        }
        close_bench(own);
    }
}

TEST(a_disc_has_the_overdraw_and_coverage_of_its_areas) {
    const test_splats disc = test_splats_make(1);
    disc.splats[0] = (sl_splat){{0, 0, 0}, {-0.2F, -0.2F, -5}, {1}, {1, 1, 1}, 0.9F};
    const double variance_px = pow(exp(-0.2) / 6 * 50.5 / tan(M_PI / 6), 2) + 0.3;
    const double share = 2 * M_PI * variance_px / (161 * 101);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        bench *own = open_bench(*isa, 1, &disc, front(161, 101));
        draw(own);
        CHECK_NEAR(own->figures.overdraw, share * log(0.9 * 255), 0.002);
        CHECK_NEAR(own->figures.coverage, share * log(0.9 / 0.5), 0.002);
        close_bench(own);
    }
}

TEST(memory_is_taken_once_and_does_not_grow_with_what_splats_cover) {
    const test_splats scene = sheets(300, 0.9F);
    for (const char *const *isa = test_isas(); *isa; isa++) {
        bench *own = open_bench(*isa, 256, &scene, front(2560, 1440));
        own->request.list.count = 0;
        draw(own);
        const uint32_t allocations = own->allocations;
        own->request.list.count = scene.count;
        draw(own);
        assert_true(own->figures.coverage == 1 && own->allocations == allocations);
        assert_true(own->allocated_bytes - (size_t)2560 * 1440 * 3 < 58e6);
        close_bench(own);
    }
}

RUN_TESTS(cmocka_unit_test(hidden_pages_are_skipped_and_no_cut_of_the_work_changes_a_byte),
          cmocka_unit_test(no_page_is_skipped_whose_rim_shows),
          cmocka_unit_test(splat_scale_multiplies_each_sigma),
          cmocka_unit_test(the_figures_and_the_shadings_have_their_known_values),
          cmocka_unit_test(a_disc_has_the_overdraw_and_coverage_of_its_areas),
          cmocka_unit_test(memory_is_taken_once_and_does_not_grow_with_what_splats_cover))
