/* One story through the public API, with loads that finish when the test says so. */
#include "tests/plugins/puppet.h"
#include "tests/support/row.h"

/* Eighteen tiles of 5.5 MB fit the budget of 100 MB. */
enum { TILES = 96, TILE_PAGES = 671, HELD_FROM = 80 };

typedef struct stage {
    test_puppet puppet;
    sl_tile tiles[TILES + 1];
    sl_load loads[TILES + 1];
    uint32_t releases[TILES + 1];
    uint32_t prefetch_first, prefetch_count;
    test_session row;
} stage;

static void finish(const sl_load *load) {
    load->port->finish(load->port, load->ticket, SL_LOADED, load->port->open_lease(load->port));
}

static uint64_t load_tile(void *self, const sl_load *load) {
    ((stage *)self)->loads[load->ticket.tile] = *load;
    if (load->ticket.tile < HELD_FROM) {
        finish(load);
    }
    return 1;
}

/* The cancellation loses its race. */
static void cancel(void *self, sl_port *port, sl_ticket ticket) {
    (void)self;
    (void)port;
    assert_true(ticket.tile >= HELD_FROM);
}

static void release(void *self, sl_port *port, uint32_t tile, sl_lease lease) {
    ((stage *)self)->releases[tile]++;
    port->close_lease(port, lease);
}

static uint32_t choose(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    (void)request;
    *urgent_count = 0;
    const stage *play = self;
    for (uint32_t i = 0; i < play->prefetch_count; i++) {
        tiles[i] = play->prefetch_first + i;
    }
    return play->prefetch_count;
}

static void look(stage *play, double time_s, double first, uint32_t prefetch_first,
                 uint32_t prefetch_count) {
    play->prefetch_first = prefetch_first;
    play->prefetch_count = prefetch_count;
    const sl_frame frame = {test_row_camera(first, 12), time_s};
    CHECK_OK(sl_session_frame(play->row.session, &frame, &play->row.report, &test_error));
}

static stage *set_stage(void) {
    stage *play = test_alloc(1, sizeof *play);
    play->tiles[0] = (sl_tile){{{0, 0, 0}, {TILES * ROW_SPACING, 0, 0}}, 1, TILES};
    for (uint32_t i = 1; i <= TILES; i++) {
        const float x = (float)(i * ROW_SPACING);
        play->tiles[i] =
            (sl_tile){{{x, 0, 0}, {x, 0, 0}}, .splat_count = TILE_PAGES * SL_PAGE_SPLATS};
    }
    play->puppet = (test_puppet){{"puppet", .tiles = play->tiles, .tile_count = TILES + 1},
                                 {.load = load_tile, .cancel = cancel, .release = release},
                                 .prefetch = {choose}};
    const sl_settings *settings =
        test_settings("'budget': '100MB', 'clock': 'wall', 'revisit_ms': 500, 'prefetch': "
                      "{'plugin': 'puppet', 'address': '%p'}",
                      (void *)play);
    play->row.scene =
        sl_scene_open(settings, test_text("puppet:%p", (void *)play), false, &test_error);
    CHECK_OK(play->row.scene);
    play->row.session = sl_session_create(play->row.scene, settings, 0, &test_error);
    CHECK_OK(play->row.session);
    return play;
}

TEST(late_prefetches_are_dropped_and_cold_tiles_make_room) {
    stage *play = set_stage();
    const sl_frame_report *report = &play->row.report;
    const double firsts[] = {1, 2, 3, 4, 4.01, 4.02};
    for (uint32_t i = 0; i < COUNT(firsts); i++) {
        look(play, i, firsts[i], 0, 0);
    }
    look(play, 6.0, 4.03, 80, 1);
    look(play, 6.1, 4.04, 81, 1);
    assert_int_equal(play->loads[80].ticket.epoch, 7);
    assert_int_equal(play->loads[81].ticket.epoch, 8);

    look(play, 6.2, 6, 18, 4);
    assert_int_equal(report->epoch, 9);
    finish(&play->loads[81]);
    finish(&play->loads[80]);
    look(play, 6.3, 6, 18, 4);
    assert_int_equal(report->epoch, 9);
    assert_string_equal(test_row_events(&play->row, SL_EVENT_DROPPED), "80 81");
    for (uint32_t i = 0; i < 2; i++) {
        assert_string_equal(report->events[i].reason, "epoch");
        assert_int_equal(report->events[i].epoch, 7 + i);
    }

    assert_int_equal(report->state, SL_BUDGET_STABLE);
    assert_int_equal(report->wanted_tiles, 12);
    assert_int_equal(report->prefetch_tiles, 4);
    assert_int_equal(report->resident_tiles, 18);
    assert_int_equal(report->ledger.reserved_bytes + report->missing_bytes, 0);
    /* The cold tiles have gone, and 4 and 5 are the two kept for a revisit. */
    for (uint32_t tile = 1; tile <= TILES; tile++) {
        assert_int_equal(play->releases[tile], tile <= 3 || tile == 80 || tile == 81);
    }
    const sl_counters counters = test_session_close(&play->row);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    assert_int_equal(counters.evicted, 3);
    assert_int_equal(counters.stale_dropped, 2);
    for (uint32_t tile = 1; tile <= TILES; tile++) {
        assert_int_equal(play->releases[tile], tile <= 21 || tile == 80 || tile == 81);
    }
}

RUN_TESTS(cmocka_unit_test(late_prefetches_are_dropped_and_cold_tiles_make_room))
