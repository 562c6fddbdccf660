/* The policies of the textbooks, through a real session, against their known miss counts. */
#include "tests/support/row.h"

enum { LONGEST = 120, MOST_TILES = 12 };

/* Each step wants `widths` tiles from `firsts`. */
typedef struct trace {
    uint32_t count;
    uint32_t firsts[LONGEST], widths[LONGEST];
} trace;

static trace trace_of(const char *digits) {
    trace made = {0};
    for (; digits[made.count]; made.count++) {
        made.firsts[made.count] = (uint32_t)(digits[made.count] - '0') + 1;
        made.widths[made.count] = 1;
    }
    return made;
}

/* Some tiles are far more popular than others. */
static trace random_trace(test_random *random, uint32_t count, uint32_t tiles, uint32_t widest) {
    trace made = {count};
    for (uint32_t i = 0; i < count; i++) {
        made.widths[i] = 1 + test_below(random, widest);
        const uint32_t places = tiles - made.widths[i] + 1;
        made.firsts[i] = 1 + test_below(random, i % 3 ? places : 1 + test_below(random, places));
    }
    return made;
}

/* The camera looks away between steps, so that no list still holds the last one's tiles. */
static uint64_t misses(const char *policy, uint32_t room, const trace *steps) {
    test_session row = test_row_open(room, test_text("'replay': true, 'eviction': %s", policy));
    sl_camera cameras[2 * LONGEST];
    for (size_t i = 0; i < steps->count; i++) {
        cameras[2 * i] = test_row_camera(steps->firsts[i], steps->widths[i]);
        cameras[2 * i + 1] = test_row_camera(-20, 1);
    }
    CHECK_OK(sl_session_foresee(row.session, cameras, 2 * steps->count, &test_error));
    for (uint32_t i = 0; i < 2 * steps->count; i++) {
        row.frame.camera = cameras[i];
        test_session_step(&row, 0.01);
        assert_int_equal(row.report.missing_bytes, 0);
    }
    const sl_counters counters = test_session_close(&row);
    CHECK_OK(sl_counters_check(&counters, &test_error));
    return counters.accepted;
}

/* The first trace shows Belady's anomaly, and the second is that of most courses on paging. */
TEST(known_traces_give_their_miss_counts) {
    const struct {
        const char *digits;
        uint32_t room, fifo, lru, belady;
    } cases[] = {{"123412512345", 3, 9, 10, 7},
                 {"123412512345", 4, 10, 8, 6},
                 {"70120304230321201701", 3, 15, 12, 9}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const trace steps = trace_of(cases[i].digits);
        assert_int_equal(misses("'fifo'", cases[i].room, &steps), cases[i].fifo);
        assert_int_equal(misses("'lru'", cases[i].room, &steps), cases[i].lru);
        assert_int_equal(misses("'belady'", cases[i].room, &steps), cases[i].belady);
    }
}

/* With room for three, 1 and 2 are wanted twice and then a scan of 3 to 7 passes. LRU loses both.
 * SIEVE's hand spares them once, at 4; it then wraps round, and takes them at 5 and 6. ARC holds
 * them in T2 while the scan goes through T1. With 8 and 9 before them and room for four, the hand
 * stops at those, and 1 and 2 outlast a scan of four. */
TEST(a_scan_passes_sieve_and_arc_as_worked_out) {
    const trace scan = trace_of("12123456712");
    assert_int_equal(misses("'lru'", 3, &scan), 9);
    assert_int_equal(misses("'sieve'", 3, &scan), 9);
    assert_int_equal(misses("'arc'", 3, &scan), 7);
    const trace shorter = trace_of("891212345612");
    assert_int_equal(misses("'lru'", 4, &shorter), 10);
    assert_int_equal(misses("'sieve'", 4, &shorter), 8);
}

/* A list, oldest first. */
typedef struct line {
    uint32_t count, tiles[2 * MOST_TILES];
} line;

static uint32_t take_at(line *list, uint32_t at) {
    const uint32_t tile = list->tiles[at];
    memmove(list->tiles + at, list->tiles + at + 1, (--list->count - at) * sizeof tile);
    return tile;
}

static uint32_t find(const line *list, uint32_t tile) {
    uint32_t at = 0;
    while (at < list->count && list->tiles[at] != tile) {
        at++;
    }
    return at;
}

static bool take(line *list, uint32_t tile) {
    const uint32_t at = find(list, tile);
    return at < list->count && take_at(list, at);
}

static void append(line *list, uint32_t tile) { list->tiles[list->count++] = tile; }

static uint64_t plain_sieve(uint32_t room, const trace *steps) {
    line queue = {0};
    bool visited[MOST_TILES + 1] = {0};
    uint32_t hand = 0;
    uint64_t count = 0;
    for (const uint32_t *tile = steps->firsts; tile < steps->firsts + steps->count; tile++) {
        visited[*tile] = find(&queue, *tile) < queue.count;
        if (visited[*tile]) {
            continue;
        }
        if (queue.count == room) {
            for (; visited[queue.tiles[hand]]; hand = (hand + 1) % room) {
                visited[queue.tiles[hand]] = false;
            }
            take_at(&queue, hand);
            hand = hand < queue.count ? hand : 0;
        }
        append(&queue, *tile);
        count++;
    }
    return count;
}

typedef struct arc {
    line t1, t2, b1, b2;
    double p;
} arc;

static void replace(arc *self, bool in_b2) {
    const double size = self->t1.count;
    const bool first = size > 0 && (size > self->p || (in_b2 && size == self->p));
    append(first ? &self->b1 : &self->b2, take_at(first ? &self->t1 : &self->t2, 0));
}

static void arc_miss(arc *self, uint32_t c, uint32_t x) {
    const double b1 = self->b1.count;
    const double b2 = self->b2.count;
    const uint32_t all = self->t1.count + self->t2.count + self->b1.count + self->b2.count;
    const bool in_b1 = take(&self->b1, x);
    if (in_b1 || take(&self->b2, x)) {
        self->p = in_b1 ? fmin(self->p + fmax(1, b2 / b1), c) : fmax(self->p - fmax(1, b1 / b2), 0);
        replace(self, !in_b1);
        append(&self->t2, x);
        return;
    }
    if (self->t1.count == c) {
        take_at(&self->t1, 0);
    } else if (self->t1.count + self->b1.count == c) {
        take_at(&self->b1, 0);
        replace(self, false);
    } else if (all >= c) {
        if (all == 2 * c) {
            take_at(&self->b2, 0);
        }
        replace(self, false);
    }
    append(&self->t1, x);
}

static uint64_t plain_arc(uint32_t room, const trace *steps) {
    arc self = {0};
    uint64_t count = 0;
    for (const uint32_t *tile = steps->firsts; tile < steps->firsts + steps->count; tile++) {
        if (take(&self.t1, *tile) || take(&self.t2, *tile)) {
            append(&self.t2, *tile);
        } else {
            arc_miss(&self, room, *tile);
            count++;
        }
    }
    return count;
}

TEST(sieve_and_arc_equal_their_plain_forms) {
    for (uint32_t seed = 0; seed < 100; seed++) {
        const trace steps = random_trace(&(test_random){seed}, LONGEST, MOST_TILES, 1);
        const uint32_t room = 2 + seed % 6;
        assert_int_equal(misses("'sieve'", room, &steps), plain_sieve(room, &steps));
        assert_int_equal(misses("'arc'", room, &steps), plain_arc(room, &steps));
    }
}

/* The fewest loads over every sequence of cache contents, each a set of bits. */
static uint64_t fewest_loads(uint32_t room, const trace *steps) {
    enum { SETS = 1 << 7, NEVER = 9999 };
    int32_t costs[2][SETS];
    for (uint32_t set = 0; set < SETS; set++) {
        costs[0][set] = set ? NEVER : 0;
    }
    int32_t fewest = 0;
    for (uint32_t i = 0; i < steps->count; i++) {
        const uint32_t wanted = ((1U << steps->widths[i]) - 1) << (steps->firsts[i] - 1);
        fewest = NEVER;
        for (uint32_t set = 0; set < SETS; set++) {
            int32_t best = NEVER;
            const bool serves = (set & wanted) == wanted && __builtin_popcount(set) <= (int)room;
            for (uint32_t before = 0; serves && before < SETS; before++) {
                const int32_t cost = costs[i % 2][before] + __builtin_popcount(set & ~before);
                best = cost < best ? cost : best;
            }
            costs[1 - i % 2][set] = best;
            fewest = best < fewest ? best : fewest;
        }
    }
    return (uint64_t)fewest;
}

TEST(belady_equals_brute_force_with_equal_tiles) {
    uint64_t lru_excess = 0;
    for (uint32_t seed = 0; seed < 100; seed++) {
        const uint32_t room = 2 + seed % 4;
        const trace steps = random_trace(&(test_random){seed}, 24, 7, seed % 2 ? room - 1 : 1);
        const uint64_t fewest = fewest_loads(room, &steps);
        assert_int_equal(misses("'belady'", room, &steps), fewest);
        lru_excess += misses("'lru'", room, &steps) - fewest;
    }
    assert_true(lru_excess > 100);
}

/* On a loop one longer than the cache LRU always misses, and a random choice about two times in
 * the loop's length. */
TEST(random_repeats_by_its_seed_and_breaks_a_loop) {
    trace loop = {LONGEST};
    for (uint32_t i = 0; i < LONGEST; i++) {
        loop.firsts[i] = 1 + i % 6;
        loop.widths[i] = 1;
    }
    assert_int_equal(misses("'lru'", 5, &loop), LONGEST);
    uint64_t total = 0;
    bool differs = false;
    const uint64_t first = misses("'random'", 5, &loop);
    for (uint32_t seed = 1; seed <= 30; seed++) {
        const uint64_t count =
            misses(test_text("{'plugin': 'random', 'seed': %u}", seed), 5, &loop);
        assert_true(seed > 1 || count == first);
        differs |= count != first;
        total += count;
    }
    assert_true(differs);
    CHECK_NEAR((double)total / 30, 5 + (LONGEST - 5) / 3.0, 2);
}

TEST(an_offline_reference_is_refused_a_live_camera) {
    test_session row = test_row_open(3, "'eviction': 'belady'");
    row.frame.camera = test_row_camera(1, 1);
    assert_false(sl_session_frame(row.session, &row.frame, &row.report, &test_error));
    CHECK_HAS(test_error.message, "needs a whole camera path");
    test_session_close(&row);

    row = test_row_open(3, "'eviction': 'lru'");
    assert_false(sl_session_set_plugin(row.session, SL_EVICTION,
                                       test_settings("'eviction': 'belady'"), &test_error));
    test_row_look(&row, 1, 1);
    test_session_close(&row);
}

RUN_TESTS(cmocka_unit_test(known_traces_give_their_miss_counts),
          cmocka_unit_test(a_scan_passes_sieve_and_arc_as_worked_out),
          cmocka_unit_test(sieve_and_arc_equal_their_plain_forms),
          cmocka_unit_test(belady_equals_brute_force_with_equal_tiles),
          cmocka_unit_test(random_repeats_by_its_seed_and_breaks_a_loop),
          cmocka_unit_test(an_offline_reference_is_refused_a_live_camera))
