/* missing_detail, against rays that are cast one at a time. */
#include "tests/support/row.h"

#define MUSEUM "synthetic:museum?splats=200000"

enum { COLUMNS = 64, ROWS = 36 };

static bool meets(const sl_view *view, const float ray[3], const sl_bounds *box) {
    double enters = 0;
    double leaves = INFINITY;
    for (uint32_t i = 0; i < 3; i++) {
        const double low = ((double)box->min[i] - view->eye[i]) / ray[i];
        const double high = ((double)box->max[i] - view->eye[i]) / ray[i];
        enters = fmax(enters, fmin(low, high));
        leaves = fmin(leaves, fmax(low, high));
    }
    return enters <= leaves;
}

/* With `detail` 0, what is asked for is the leaves. */
static double cast(const test_session *self) {
    const sl_scene_info *scene = sl_scene_describe(self->scene);
    sl_view view;
    CHECK_OK(sl_view_make(&self->frame.camera, scene->origin, &view, &test_error));
    uint32_t count = 0;
    for (uint32_t cell = 0; cell < COLUMNS * ROWS; cell++) {
        const uint32_t row = cell / COLUMNS;
        const float x = ((float)(2 * (cell % COLUMNS) + 1) / COLUMNS - 1) * view.tan_half_fov[0];
        const float y = ((float)(2 * row + 1) / ROWS - 1) * view.tan_half_fov[1];
        float ray[3];
        for (uint32_t i = 0; i < 3; i++) {
            ray[i] = view.forward[i] + x * view.right[i] + y * view.up[i];
        }
        bool lacks = false;
        for (uint32_t id = 0; !lacks && id < scene->tile_count; id++) {
            lacks = scene->tiles[id].child_count == 0 &&
                    sl_session_tile(self->session, id) != SL_TILE_DRAWN &&
                    meets(&view, ray, &scene->tiles[id].bounds);
        }
        count += lacks;
    }
    return (double)count / (COLUMNS * ROWS);
}

TEST(it_is_the_share_of_rays_that_meet_a_tile_left_out) {
    const char *const cases[] = {"'budget': '50%'", "'link.bandwidth': '20MB/s'"};
    for (uint32_t which = 0; which < COUNT(cases); which++) {
        test_session self =
            test_session_open(MUSEUM, test_text("'replay': true, 'detail': 0, %s", cases[which]));
        test_random random = {which};
        uint32_t partial = 0;
        for (uint32_t i = 0; i < 60; i++) {
            self.frame.camera = i % 3 ? self.frame.camera : test_museum_camera(&random);
            test_session_step(&self, 0.01);
            const double share = sl_session_missing_detail(self.session);
            CHECK_NEAR(share, cast(&self), 2.0 / (COLUMNS * ROWS));
            partial += share > 0.02 && share < 0.98;
        }
        assert_true(partial >= 15);
        test_session_close(&self);
    }
}

static double settled(const char *members) {
    test_session self = test_session_open(MUSEUM, members);
    self.frame.camera = test_camera((double[]){-28, 1.6, 0}, (double[]){0, 1.6, 0});
    for (uint32_t i = 0; i < 3; i++) {
        test_session_step(&self, 0.01);
    }
    assert_int_equal(self.report.missing_bytes, 0);
    const double share = sl_session_missing_detail(self.session);
    test_session_close(&self);
    return share;
}

TEST(it_follows_detail_and_not_what_the_budget_allows) {
    CHECK_NEAR(settled("'detail': 0.1"), 0, 0);
    const double tight = settled("'detail': 0.1, 'budget': '1MB'");
    const double roomier = settled("'detail': 0.1, 'budget': '6MB'");
    assert_true(tight > 0.9 && roomier > 0 && roomier < tight);
    CHECK_NEAR(settled("'detail': 1e6, 'budget': '1MB'"), 0, 0);
}

TEST(a_frame_on_the_proxy_lacks_its_detail) {
    assert_true(settled("'detail': 0.1, 'pipeline': 'async', 'jobs.delay': 500") > 0.9);
}

RUN_TESTS(cmocka_unit_test(it_is_the_share_of_rays_that_meet_a_tile_left_out),
          cmocka_unit_test(it_follows_detail_and_not_what_the_budget_allows),
          cmocka_unit_test(a_frame_on_the_proxy_lacks_its_detail))
