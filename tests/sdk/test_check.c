/* `plugin check` passes every bundled plugin, and names the rule that a broken one breaks. */
#include "app/metrics.h"
#include "tests/samples/samples.h"
#include "tests/support/command.h"

#include <glob.h>
#include <unistd.h>

/* Sanitizers are slow, and no hang is looked for with this. */
#define CHECK_COMMAND "splatloom plugin check --limit 500 "

#define TEST_PLUGIN(name) SL_TEST_PLUGINS "/" name ".so"

static const char *scene_for(const char *path) {
    static const char *const scenes[][2] = {{"adapter-files", "ply/new.ply"},
                                            {"adapter-loom", "loom/a.loom"},
                                            {"adapter-streamed-sog", "streamed-sog/lod-meta.json"},
                                            {"adapter-3d-tiles", "tileset/tileset.json"}};
    for (uint32_t i = 0; i < COUNT(scenes); i++) {
        if (strstr(path, scenes[i][0])) {
            return test_text("--scene %s", scenes[i][1]);
        }
    }
    return "";
}

TEST(every_bundled_plugin_passes) {
    glob_t found;
    test_samples_write();
    assert_true(glob(SL_TEST_BIN "/../lib/splatloom/*.so", 0, NULL, &found) == 0);
    assert_true(found.gl_pathc >= 20);
    for (char **path = found.gl_pathv; *path; path++) {
        const test_outcome outcome = test_shell(CHECK_COMMAND "'%s' %s", *path, scene_for(*path));
        CHECK(outcome.status == 0, "%s%s", outcome.out, outcome.err);
        assert_int_equal(!!strstr(outcome.out, "approximate: "), !!strstr(*path, "counting"));
    }
    globfree(&found);
}

/* Builds broken.so from a template, with one piece of text replaced. */
static void build_with(const char *kind, const char *piece, const char *replacement) {
    const char *text = test_read(test_text(SL_TEST_SOURCE "/templates/%s.c", kind), NULL);
    const char *place = strstr(text, piece);
    CHECK(place, "templates/%s.c has no \"%s\"", kind, piece);
    test_write_text("broken.c",
                    test_text("#define _GNU_SOURCE\n#include <pthread.h>\n#include <stdlib.h>\n"
                              "#include <unistd.h>\n%.*s%s%s",
                              (int)(place - text), text, replacement, place + strlen(piece)));
    test_succeeds("cc -O1 -shared -fPIC -I'" SL_TEST_SOURCE
                  "/core/include' broken.c -o broken.so -lm");
}

static void check_caught(const char *arguments, const char *name, const char *note,
                         const char *rule) {
    const test_outcome outcome = test_shell(CHECK_COMMAND "--json %s", arguments);
    const cJSON *cases = sl_json_get(test_parse(outcome.out), "cases");
    const cJSON *last = cJSON_GetArrayItem(cases, cJSON_GetArraySize(cases) - 1);
    CHECK(outcome.status == 1 && strcmp(sl_result_text(last, "verdict"), "failed") == 0 &&
              strcmp(sl_result_text(last, "case"), name) == 0 &&
              strstr(sl_result_text(last, "note"), note) &&
              strstr(sl_result_text(last, "rule"), rule),
          "\"%s\" was not found in %s: %s%s", note, name, outcome.out, outcome.err);
}

typedef struct fault {
    const char *kind, *piece, *replacement;
    const char *name, *note, *rule; /* of the case that finds it */
} fault;

static void check_faults(const fault *faults, size_t count, const char *options) {
    for (const fault *each = faults; each < faults + count; each++) {
        build_with(each->kind, each->piece, each->replacement);
        check_caught(test_text("broken.so %s", options), each->name, each->note, each->rule);
    }
}

#define CULL_START "*count = 0;"
#define HOST_KEPT "self->host = host;"
#define BEFORE_VTABLE "static const sl_culling vtable"

TEST(a_crash_a_hang_and_an_exit_are_findings) {
    const fault faults[] = {
        {"culling", CULL_START, "abort();", "visible", "crashed with SIGABRT", "never crashes"},
        {"culling", CULL_START, "exit(0);", "visible", "exited with status 0", "never crashes"},
        {"culling", BEFORE_VTABLE,
         "__attribute__((constructor)) static void die(void) { abort(); }" BEFORE_VTABLE,
         "descriptor", "crashed with SIGABRT", "never crashes"}};
    check_faults(faults, COUNT(faults), "");
    /* The last would end any process that found it by name. */
    CHECK_HAS(test_shell("SPLATLOOM_PLUGIN_PATH=. " CHECK_COMMAND "broken.so").out, "FAILED");
    build_with("culling", BEFORE_VTABLE,
               "__attribute__((constructor)) static void wait(void) { pause(); }" BEFORE_VTABLE);
    check_caught("broken.so --limit 0.3", "descriptor", "hung for 0.3 s", "hangs");
}

TEST(wrong_answers_are_found) {
    const fault faults[] = {
        {"culling", "sl_slot_radius(request->pool, slot)", "0", "visible", "dropped",
         "loses no visible"},
        {"culling", "index < page->count", "index < SL_PAGE_SPLATS", "visible", "not in its pages",
         "culler"},
        {"culling", CULL_START, CULL_START "slots[request->page_count * SL_PAGE_SPLATS] = 0;",
         "visible", "past the end", "culler"},
        {"culling", CULL_START, CULL_START "if (!request->page_count) { return false; }", "empty",
         "without saying why", "nothing in view"},
        {"sorting", "<= from[right]", "< from[right]", "order", "equally far",
         "equals in the order"},
        {"sorting", "return SL_ROTATION", "return SL_TRANSLATION", "order", "voided_by",
         "nearest first"},
        {"sorting", "run < count;", "run < (uint16_t)count;", "large", "come after a farther",
         "65,536"},
        {"eviction", "uint32_t i = 0", "uint32_t i = 1", "candidates", "invalid_victims",
         "each a score"},
        {"eviction", "weight * sl_view", "0 / (values->number - 1) + sl_view", "parameters",
         "unseen_weight = 1", "at its bounds"},
        {"eviction", "const double weight =",
         "if (request->candidates[i].tile > 4095) { continue; } const double weight =", "large",
         "invalid_victims", "5,000 tiles"},
        {"prefetch", "memcpy(tiles, wanted, count * sizeof *tiles);", "", "tiles",
         "invalid_prefetches", "only tiles"},
        {"raster", ".is_approximate = is_approximate,", "", "picture", "against the exact",
         "40 dB"},
        {"raster", "request->background[i % 3]", "1", "picture", "bare background", "picture"}};
    check_faults(faults, COUNT(faults), "");
    check_caught(TEST_PLUGIN("sorting-rogue"), "order", "other slots than it was given",
                 "each slot once");
    check_caught(TEST_PLUGIN("eviction-rogue"), "candidates", "pinned_evictions",
                 "only candidates");
    check_caught(SL_TEST_REFUSED "/future.so", "descriptor", "ABI 999", "this splatloom's ABI");
    test_succeeds("head -c 5000 " TEST_PLUGIN("sorting-rogue") " >half.so");
    check_caught("half.so", "descriptor", "cut short", "It loads");
}

TEST(leaks_and_shared_state_are_found) {
    const fault faults[] = {
        {"sorting", "self->host->deallocate(self->host, self->scratch.data);", "", "leaks",
         "host->allocate", "gives back"},
        {"sorting", HOST_KEPT, HOST_KEPT "dup(0);", "leaks", "open files", "gives back"},
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        /* A sanitizer has a heap of its own. */
        {"sorting", HOST_KEPT, HOST_KEPT "void *volatile lost = malloc(8);", "leaks", "malloc",
         "gives back"},
#endif
        {"sorting", "sizeof *self, error", "sizeof *self - 8, error", "order", "past the end", ""},
        {"sorting", "sl_allocate(host, sizeof *self, error)", "host->allocate(host, sizeof *self)",
         "failed-allocation", "without saying why", "gives a message"},
        {"sorting", "if (!from) {\n        return false;", "if (!from) {\n        return true;",
         "failed-allocation", "allocation 2", "host->allocate fails"},
        {"eviction", "weight * sl_view", "rand() + sl_view", "determinism", "other answers",
         "same answers"},
        {"sorting", "sl_allocate(host, sizeof *self, error);",
         "sl_allocate(host, sizeof *self, error); host->deallocate(host, &self);", "start",
         "had not given", ""},
        {"eviction", "const sl_value *values = self;",
         "const sl_value *values = self; static uint64_t frame; static float eye;"
         "const bool turns = request->frame == frame && request->view->eye[0] != eye;"
         "frame = request->frame; eye = request->view->eye[0];"
         "if (turns) { memset(scores, 0, request->candidate_count * sizeof *scores); return; }",
         "two-instances", "beside a second", "share no state"}
    };
    check_faults(faults, COUNT(faults), "");
}

#define DRAW_START "self->value_count = "

TEST(faults_that_only_a_later_case_meets_are_found) {
    const fault faults[] = {
        {"sorting", HOST_KEPT,
         HOST_KEPT "pthread_t id; pthread_create(&id, NULL, (void *)pause, NULL);", "leaks",
         "threads", "gives back"},
        {"sorting", HOST_KEPT, HOST_KEPT "host->gl(host, error)(\"glCreateProgram\")();", "leaks",
         "GL objects", "gives back"},
        {"raster", "request->background[i % 3]",
         "request->background[i % 3] + 0.004F * (self->host->thread_count > 1)", "determinism",
         "5 threads", "thread count"},
        {"raster", DRAW_START,
         "if (!self->value_count && request->view->epoch > 1) { return SL_FAIL(error, \"late\"); "
         "}" DRAW_START,
         "changes", "late", "join a running"},
        {"culling", CULL_START, CULL_START "if (gettid() != getpid()) { return true; }", "async",
         "dropped", "job thread"}};
    check_faults(faults, COUNT(faults), "");
}

TEST(an_adapter_is_held_to_its_contract) {
    const fault faults[] = {
        {"adapter", "sl_bounds_add(&tile->bounds, &bounds);", "", "contents", "outside its bounds",
         "within its bounds"},
        {"adapter", "uint32_t i = 0; ok &&", "uint32_t i = 1; ok &&", "contents", "not written",
         "fills each tile"},
        {"adapter", "? 50 : 0", "? 50 : 1", "claims", "unknown-scheme", "cannot know"},
        {"adapter", ".load = load,", ".load = load, .charge = (void *)getpid,", "charges",
         "a replay", "same bytes"},
        {"adapter", "return self->tiles[id].source_bytes;", "static int calls; return calls++;",
         "charges", "second session", "same bytes"},
        {"adapter", "return SL_FAIL(error, \"%m\");", "return false;", "bad-source", "missing",
         "gets a message"}};
    test_succeeds("splatloom plugin new adapter sample");
    check_faults(faults, COUNT(faults), "--scene sample/sample.splat");
    const char *const wrongs[][2] = {
        {"leak", "leaked_leases"}, {"close-twice", "misused_leases"}, {"finish-twice", "twice"}};
    for (uint32_t i = 0; i < COUNT(wrongs); i++) {
        check_caught(test_text(TEST_PLUGIN("adapter-row") " --scene row: --set adapter.fault=%s",
                               wrongs[i][0]),
                     "leases", wrongs[i][1], "each lease once");
    }
}

TEST(a_failure_is_replayed_by_the_command_that_it_prints) {
    build_with("culling", "sl_slot_radius(request->pool, slot)", "(puts(\"noise\"), 0)");
    assert_int_equal(rename("broken.so", "it's $mine.so"), 0);
    const char *first = test_shell(CHECK_COMMAND "--seed 7 it*.so").out;
    const char *again = test_shell("%s", strstr(first, "  splatloom plugin check")).out;
    assert_string_equal(strstr(first, "  FAILED"), again);
    assert_null(
        strstr(test_shell(CHECK_COMMAND "--seed 8 it*.so").out, strtok((char *)again, "\n")));
}

TEST(an_approximate_setting_has_its_error_reported) {
    const char *out =
        test_succeeds(CHECK_COMMAND SL_TEST_BIN "/../lib/splatloom/culling-cpu-simd.so "
                                                "--case visible --set culling.min_contribution=0.1")
            .out;
    CHECK_HAS(out, "approximate: ");
    assert_in_range(strtod(strstr(out, "approximate: ") + strlen("approximate: "), NULL), 1, 99);
}

TEST(wrong_usage_is_no_verdict) {
    test_refuses("splatloom plugin check", 2, "usage");
    test_refuses("splatloom plugin check missing.so", 1, "missing.so: No such file");
    test_refuses("splatloom plugin check x.so --seed -1", 2, "--seed");
    test_refuses("splatloom plugin check x.so --case lekas", 2, "\"leaks\"");
    test_refuses("splatloom plugin check --case order " TEST_PLUGIN("eviction-rogue"), 2,
                 "not for eviction");
    test_refuses("splatloom plugin list --seed 1", 2, "takes no --seed");
    const char *const lines[][2] = {
        {TEST_PLUGIN("adapter-row"), "--scene"},
        {TEST_PLUGIN("sorting-rogue") " --set sorting.falt=lazy", "\"fault\""},
        {TEST_PLUGIN("sorting-rogue") " --set fault=lazy", "sorting.KEY"}};
    for (uint32_t i = 0; i < COUNT(lines); i++) {
        const test_outcome outcome = test_shell(CHECK_COMMAND "%s", lines[i][0]);
        assert_int_equal(outcome.status, 2);
        CHECK_HAS(outcome.err, lines[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_crash_a_hang_and_an_exit_are_findings),
          cmocka_unit_test(wrong_answers_are_found),
          cmocka_unit_test(leaks_and_shared_state_are_found),
          cmocka_unit_test(faults_that_only_a_later_case_meets_are_found),
          cmocka_unit_test(an_adapter_is_held_to_its_contract),
          cmocka_unit_test(a_failure_is_replayed_by_the_command_that_it_prints),
          cmocka_unit_test(an_approximate_setting_has_its_error_reported),
          cmocka_unit_test(wrong_usage_is_no_verdict),
          cmocka_unit_test(every_bundled_plugin_passes))
