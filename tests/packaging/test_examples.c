/* The example plugins do what they say, and splatloom/gl_culler.h offers what it lists. */
#include "tests/support/session.h"

#include <splatloom/eviction.h>
#include <splatloom/gl_culler.h>

#define EXAMPLE(name) "'" SL_TEST_EXAMPLES "/" name ".so'"

typedef struct listed {
    uint32_t *slots;
    uint32_t count;
    uint32_t small_count;
} listed;

static listed list_of(const char *members, float min_radius_px) {
    test_session own = test_session_open("synthetic:museum?splats=20000",
                                         test_text("'detail': 0, 'prefetch': 'none', %s", members));
    own.frame.camera = test_camera((double[]){0, 1.6, 0}, (double[]){1, 1.6, 0});
    do {
        test_session_step(&own, 0.1);
    } while (own.report.loading_tiles > 0 || !own.report.is_final);
    sl_listing listing;
    CHECK_OK(sl_session_list(own.session, &listing, &test_error));
    listed kept = {test_alloc(listing.count + 1, sizeof(uint32_t))};
    for (const uint32_t *slot = listing.slots; slot < listing.slots + listing.count; slot++) {
        float centre[3];
        sl_slot_centre(listing.pool, *slot, centre);
        /* The camera looks along x. */
        const double depth = centre[0] - listing.view->eye[0];
        const bool is_small =
            sl_slot_radius(listing.pool, *slot) * 50 / tan(M_PI / 6) < min_radius_px * depth;
        kept.small_count += is_small;
        kept.slots[kept.count] = *slot;
        kept.count += !is_small;
    }
    test_session_close(&own);
    return kept;
}

TEST(both_cullers_give_the_references_list_without_its_small_splats) {
    static const char *const choices[] = {
        "'culling': " EXAMPLE("small-cpu"), "'culling': " EXAMPLE("small-compute"),
        "'culling': " EXAMPLE("small-compute") ", 'sorting': 'gpu-radix'"};
    const listed expected = list_of("'culling': 'cpu-scalar'", 4);
    assert_true(expected.count > 100 && expected.small_count > 100);
    for (uint32_t i = 0; i < COUNT(choices); i++) {
        const listed found = list_of(test_text("%s, 'culling.min_radius_px': 4", choices[i]), 0);
        assert_int_equal(found.count, expected.count);
        assert_memory_equal(found.slots, expected.slots, found.count * sizeof *found.slots);
    }
}

/* The culler is made in no plugin, so the host is the one that leaves the device. */
static bool compiles(const char *test) {
    const sl_host *host = sl_host_create(test_settings("%s", ""), "test", &test_error);
    sl_gl_culler *culler = sl_gl_culler_create(host, test, &test_error);
    if (culler) {
        assert_false(sl_gl_culler_cull(culler, NULL, (float[17]){0}, 17, &test_error));
        CHECK_HAS(test_error.message, "the limit is 16");
    }
    sl_gl_culler_destroy(culler);
    sl_host_destroy(host);
    return culler != NULL;
}

/* It is the first, since a context that has the driver's debug output aborts at a shader's fault.
 */
TEST(a_test_has_all_that_the_header_lists_and_its_faults_have_its_own_line_numbers) {
    unsetenv("SPLATLOOM_GL_DEBUG");
    CHECK_OK(compiles(
        "bool sl_keeps(uvec2 s) {\n"
        "  vec3 v = sl_axes(sl_shape(s))[0] + sl_centre(s) - frustum.eye;\n"
        "  return dot(v, frustum.forward) * frustum.focal_px > frustum.near + sl_values[15];\n}"));
    assert_false(compiles("bool sl_keeps(uvec2 s) {\n\n  return absent;\n}"));
    CHECK_HAS(test_error.message, "0:3(");
}

TEST(lru2_evicts_a_tile_seen_once_before_an_older_one_seen_twice) {
    sl_instance *instance = sl_instance_create(test_settings("'eviction': " EXAMPLE("lru2-cpp")),
                                               SL_EVICTION, &test_error);
    CHECK_OK(instance);
    const sl_eviction *policy = instance->plugin->vtable;
    CHECK_OK(policy->begin(instance->self, &(sl_eviction_scene){.tile_count = 4}, &test_error));
    const sl_event events[] = {{SL_EVENT_LEFT, 1, .frame = 1},
                               {SL_EVENT_LEFT, 1, .frame = 2},
                               {SL_EVENT_LEFT, 3, .frame = 3},
                               {SL_EVENT_LEFT, 2, .frame = 4}};
    policy->observe(instance->self, events, COUNT(events));
    const sl_eviction_request request = {.candidates = (sl_candidate[]){{1}, {2}, {3}},
                                         .candidate_count = 3};
    uint32_t victims[3];
    assert_int_equal(policy->choose(instance->self, &request, victims), 3);
    assert_memory_equal(victims, ((uint32_t[]){3, 2, 1}), sizeof victims);
    sl_instance_destroy(instance);
}

RUN_TESTS(
    cmocka_unit_test(a_test_has_all_that_the_header_lists_and_its_faults_have_its_own_line_numbers),
    cmocka_unit_test(both_cullers_give_the_references_list_without_its_small_splats),
    cmocka_unit_test(lru2_evicts_a_tile_seen_once_before_an_older_one_seen_twice))
