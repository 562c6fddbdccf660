/* Which lists reach the raster, as a raster that keeps its own copies of them sees it. */
#include "tests/plugins/puppet.h"
#include "tests/support/row.h"

#include <splatloom/sorting.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_SLOTS = 1 << 17, MAX_PAGES = 2048, MAX_EPOCHS = 4096 };

typedef struct witness {
    test_puppet puppet;
    uint32_t copies[SL_LISTS][MAX_SLOTS];
    uint32_t filled[SL_LISTS];
    float page_marks[MAX_PAGES]; /* of what was uploaded */
    uint32_t batches, failing_batch;

    /* The last draw. */
    sl_pool pool;
    sl_list list;
} witness;

static witness seen;

static float mark(const sl_pool *pool, uint32_t page) {
    return sl_pool_page(pool, page)->x[0] + sl_pool_page(pool, page)->z[0];
}

static bool upload(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error) {
    (void)self;
    for (uint32_t i = 0; i < request->page_count; i++) {
        assert_in_range(request->pages[i], 0, MAX_PAGES - 1);
        seen.page_marks[request->pages[i]] = mark(request->pool, request->pages[i]);
    }
    if (request->batch_count == 0) {
        return true;
    }
    const sl_list *list = &request->list;
    assert_true(list->count <= MAX_SLOTS && list->copy < SL_LISTS);
    assert_true(request->batch_first == 0 || request->batch_first == seen.filled[list->copy]);
    memcpy(seen.copies[list->copy] + request->batch_first, list->slots + request->batch_first,
           request->batch_count * sizeof *list->slots);
    seen.filled[list->copy] = request->batch_first + request->batch_count;
    result->uploaded_bytes = request->batch_count * sizeof *list->slots;
    return ++seen.batches != seen.failing_batch || SL_FAIL(error, "is out of room");
}

static bool draw(void *self, const sl_draw_request *request, sl_error *error) {
    (void)self;
    (void)error;
    const sl_list *list = &request->list;
    CHECK(list->count == 0 ||
              (seen.filled[list->copy] == list->count &&
               memcmp(seen.copies[list->copy], list->slots, list->count * sizeof(uint32_t)) == 0),
          "a list was drawn that was not uploaded whole");
    for (uint32_t i = 0; i < list->count; i += 7) {
        const uint32_t page = list->slots[i] / SL_PAGE_SPLATS;
        CHECK(seen.page_marks[page] == mark(request->pool, page), "page %u has changed", page);
    }
    seen.pool = *request->pool;
    seen.list = *list;
    return true;
}

static const char *watched(const char *members) {
    memset(&seen, 0, sizeof seen);
    seen.puppet.raster = (sl_raster){.upload = upload, .draw = draw};
    return test_text("'pipeline': 'async', 'raster': {'plugin': 'puppet', 'address': '%p'}, %s",
                     (void *)&seen, members);
}

/* The tile of the row that the nearest splat drawn belongs to. */
static uint32_t tile_drawn(void) {
    float centre[3];
    assert_true(seen.list.count > 0);
    sl_slot_centre(&seen.pool, seen.copies[seen.list.copy][0], centre);
    return (uint32_t)lroundf(centre[0] / ROW_SPACING);
}

/* Steps until no job is out, and returns the drops, such as "41:epoch". */
static const char *settle(test_session *row) {
    const char *drops = "";
    for (uint32_t frames = 0; frames == 0 || !row->report.is_final; frames++) {
        assert_in_range(frames, 0, 100);
        test_session_step(row, 0.01);
        for (uint32_t i = 0; i < row->report.drop_count; i++) {
            drops = test_text("%s%s%u:%s", drops, *drops ? " " : "",
                              (uint32_t)row->report.drops[i].epoch, row->report.drops[i].reason);
        }
    }
    return drops;
}

static void look(test_session *row, double tile, uint32_t count) {
    row->frame.camera = test_row_camera(tile, count);
    test_session_step(row, 0.01);
}

TEST(the_list_of_epoch_41_arrives_after_42_and_is_dropped) {
    test_session row = test_row_open(8, watched("'jobs': {'jitter': 200, 'seed': 5}"));
    for (uint32_t epoch = 1; epoch <= 40; epoch++) {
        look(&row, 1 + epoch % 2 * 4, 1);
        assert_string_equal(settle(&row), "");
    }
    look(&row, 11, 1);
    look(&row, 22, 1);
    assert_int_equal(row.report.epoch, 42);
    while (row.report.list_epoch != 42) {
        assert_int_equal(row.report.frame_state, SL_FRAME_PROXY);
        test_session_step(&row, 0.01);
    }
    assert_int_equal(test_session_counters(&row).dropped_batches, 0);
    assert_string_equal(settle(&row), "41:epoch");
    assert_int_equal(row.report.list_epoch, 42);
    assert_int_equal(tile_drawn(), 22);
    const sl_counters counters = test_session_close(&row);
    assert_int_equal(counters.commits, 41);
    assert_int_equal(counters.stale_commits, 0);
}

TEST(a_resize_voids_the_job_that_is_out) {
    test_session row = test_row_open(8, watched("'jobs.delay': 30"));
    look(&row, 5, 1);
    row.frame.camera.width--;
    assert_string_equal(settle(&row), "1:viewport");
    assert_int_equal(row.report.list_epoch, 2);
    assert_int_equal(test_session_close(&row).dropped_batches, 1);
}

TEST(hiding_voids_the_job_and_showing_starts_afresh) {
    for (uint32_t wall = 0; wall < 2; wall++) {
        test_session row = test_row_open(
            8, watched(wall ? "'clock': 'wall', 'jobs.delay': '60s'" : "'jobs.delay': '60s'"));
        look(&row, 5, 1);
        sl_session_pause(row.session);
        sl_session_resume(row.session);
        test_session_step(&row, 100);
        assert_int_equal(row.report.epoch, 2);
        assert_true(row.report.drop_count == 1 && row.report.drops[0].epoch == 1);
        assert_string_equal(row.report.drops[0].reason, "hidden");
        assert_int_equal(row.report.frame_state, SL_FRAME_PROXY);
        while (!row.report.is_final) {
            test_session_step(&row, 100);
        }
        assert_int_equal(row.report.list_epoch, 2);
        assert_int_equal(test_session_close(&row).commits, 1);
    }
}

/* Two tiles make four batches. */
TEST(batches_become_visible_together_or_not_at_all) {
    test_session row = test_row_open(8, watched("'jobs.batch': 1024"));
    look(&row, 5, 2);
    settle(&row);
    const sl_list active = seen.list;
    const uint32_t *before = memcpy(test_alloc(active.count, sizeof *before),
                                    seen.copies[active.copy], active.count * sizeof *before);
    seen.failing_batch = seen.batches + 3;
    row.frame.camera.target[0] -= 0.5;
    for (uint32_t frame = 1; frame <= 7; frame++) {
        const bool ok = sl_session_frame(row.session, &row.frame, &row.report, &test_error);
        assert_int_equal(ok, frame != 3);
        assert_true(row.report.drawn && row.report.drop_count == !ok);
        if (!ok) {
            CHECK_HAS(test_error.message, "raster \"puppet\": is out of room");
            assert_string_equal(row.report.drops[0].reason, "failed");
        }
        assert_int_equal(seen.list.count, active.count);
        assert_int_equal(memcmp(seen.copies[seen.list.copy], before, active.count * 4) == 0,
                         frame < 7);
    }
    assert_int_equal(test_session_close(&row).dropped_batches, 1);
}

TEST(a_list_from_before_the_first_tiles_is_never_shown_over_them) {
    test_session row = test_row_open(8, watched("'link.latency': 15, 'jobs.delay': 100"));
    look(&row, 5, 1);
    assert_string_equal(settle(&row), "1:hole");
    const sl_counters counters = test_session_close(&row);
    assert_true(counters.startup_frames == 2 && counters.blank_frames == 0);
}

TEST(a_resident_tile_in_the_margin_is_listed_and_one_beyond_it_is_not) {
    test_session row = test_row_open(40, watched("'jobs.move': 0.03"));
    look(&row, 1, 12);
    look(&row, 6, 1);
    settle(&row);
    assert_int_equal(row.report.drawn_tiles, 1);
    assert_in_range(row.report.splats, 3 * ROW_TILE_SPLATS, 7 * ROW_TILE_SPLATS);
    test_session_close(&row);
}

static atomic_uint culls_begun, culls_ended;

static bool cull_slowly(void *self, const sl_cull_request *request, uint32_t *slots,
                        uint32_t *count, sl_error *error) {
    (void)self;
    (void)error;
    culls_begun++;
    usleep(50000);
    *count = request->page_count > 0;
    slots[0] = *count ? request->pages[0] * SL_PAGE_SPLATS : 0;
    culls_ended++;
    return true;
}

TEST(a_plugin_is_replaced_only_once_its_job_has_ended) {
    const char *members = watched(test_text(
        "'clock': 'wall', 'jobs.deadline': 0, 'culling': {'plugin': 'puppet', 'address': '%p'}",
        (void *)&seen));
    seen.puppet.culling.cull = cull_slowly;
    test_session row = test_row_open(8, members);
    look(&row, 5, 1);
    while (culls_begun == 0) {
        usleep(100);
    }
    CHECK_OK(sl_session_set_plugin(row.session, SL_CULLING, test_settings("%s", ""), &test_error));
    assert_int_equal(culls_ended, 1);
    test_session_step(&row, 0.01);
    assert_string_equal(row.report.drops[0].reason, "plugin");
    test_session_close(&row);
}

static const char *const museums[] = {"synthetic:museum?splats=60000",
                                      "synthetic:museum?splats=40000&seed=2"};

static void disturb(test_session *own, test_random *random, const char *members) {
    static const char *const swaps[] = {"'eviction': 'distance-weighted'", "'prefetch': 'none'",
                                        "'culling': 'cpu-scalar'", "'threads': 1"};
    const uint32_t action = test_below(random, 100);
    if (action < 30) {
        const double x = test_between(random, -15, 15);
        const double turn = own->report.epoch % 2 ? 1 : -1;
        own->frame.camera = test_camera((double[]){x, 1.6, 0},
                                        (double[]){x + turn, 1.6, test_between(random, -0.9, 0.9)});
        own->frame.camera.width += test_below(random, 2);
    } else if (action < 33) {
        sl_session_pause(own->session);
        sl_session_resume(own->session);
    } else if (action < 36) {
        CHECK_OK(
            sl_session_set_budget(own->session, 300000 + test_below(random, 900000), &test_error));
    } else if (action < 39) {
        const sl_kind kind = test_below(random, SL_ADAPTER);
        const sl_settings *settings =
            test_settings("%s", kind == SL_RASTER ? members : swaps[kind]);
        CHECK_OK(sl_session_set_plugin(own->session, kind, settings, &test_error));
        if (kind == SL_RASTER) {
            memset(seen.page_marks, 0, sizeof seen.page_marks);
            memset(seen.filled, 0, sizeof seen.filled);
        }
    } else if (action < 40) {
        sl_scene *next = sl_scene_open(test_settings("%s", ""), museums[test_below(random, 2)],
                                       false, &test_error);
        CHECK_OK(next && sl_session_set_scene(own->session, next, &test_error));
        sl_scene_destroy(own->scene);
        own->scene = next;
    }
}

/* Had a page changed hands under a job or a list, its splats would be out of order. */
static void check_order(const sl_view *view) {
    float last = -INFINITY;
    for (uint32_t i = 0; i < seen.list.count; i++) {
        float centre[3];
        sl_slot_centre(&seen.pool, seen.list.slots[i], centre);
        const float key = sl_sort_key(view, SL_METRIC_DEPTH, centre);
        CHECK(key >= last, "splat %u of %u is out of order", i, seen.list.count);
        last = key;
    }
}

TEST(whatever_happens_a_list_is_whole_and_its_pages_are_its_own) {
    static sl_view views[MAX_EPOCHS];
    sl_counters total = {0};
    for (uint32_t seed = 0; seed < 4; seed++) {
        const char *members = watched(test_text(
            "'clock': '%s', 'budget': 700000, 'detail': 0, 'revisit_ms': 0, 'link.jitter': 30, "
            "'jobs': {'jitter': 40, 'batch': 30000, 'deadline': 0.5, 'turn': 0, "
            "'move': 0, 'per_million': 200}",
            seed % 2 ? "wall" : "virtual"));
        test_session own = test_session_open(museums[0], members);
        test_random random = {seed};
        own.frame.camera = test_camera((double[]){0, 1.6, 0}, (double[]){1, 1.6, 0});
        for (uint32_t step = 0; step < 400; step++) {
            disturb(&own, &random, members);
            test_session_step(&own, test_between(&random, 0.002, 0.03));
            CHECK_OK(sl_view_make(&own.frame.camera, sl_scene_describe(own.scene)->origin,
                                  &views[own.report.epoch], &test_error));
            if (own.report.frame_state != SL_FRAME_PROXY) {
                check_order(&views[own.report.list_epoch]);
            }
        }
        const sl_counters counters = test_session_close(&own);
        CHECK_OK(sl_counters_check(&counters, &test_error));
        assert_int_equal(counters.blank_frames, 0);
#define ADD(name) total.name += counters.name;
        SL_COUNTERS(ADD)
    }
    assert_true(total.reloaded && total.dropped_batches && total.reused_frames &&
                total.proxy_frames && total.commits > 50);
}

RUN_TESTS(cmocka_unit_test(a_resident_tile_in_the_margin_is_listed_and_one_beyond_it_is_not),
          cmocka_unit_test(a_plugin_is_replaced_only_once_its_job_has_ended),
          cmocka_unit_test(the_list_of_epoch_41_arrives_after_42_and_is_dropped),
          cmocka_unit_test(a_resize_voids_the_job_that_is_out),
          cmocka_unit_test(hiding_voids_the_job_and_showing_starts_afresh),
          cmocka_unit_test(batches_become_visible_together_or_not_at_all),
          cmocka_unit_test(a_list_from_before_the_first_tiles_is_never_shown_over_them),
          cmocka_unit_test(whatever_happens_a_list_is_whole_and_its_pages_are_its_own))
