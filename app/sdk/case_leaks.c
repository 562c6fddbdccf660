/* What an instance leaves behind, with and without the memory that it asks for. */
#include "app/sdk/spy.h"
#include "app/sdk/trial.h"
#include "base/process.h"

#include <glad/gl.h>
#include <inttypes.h>
#include <malloc.h>

/* Caches and allocators take more for a while. Only a leak does so in each of this many rounds. */
enum { ROUNDS = 12 };

enum { FRAMES = 3, POLICY_FRAMES = 36, GL_NAMES = 4096 };
enum { HEAP, FILES, THREADS, GL_OBJECTS, MEASURE_COUNT };

static const char *const measure_names[MEASURE_COUNT] = {"bytes from malloc", "open files",
                                                         "threads", "GL objects"};

static int64_t count_gl_objects(sl_headless *headless) {
    static const char *const tests[] = {"glIsBuffer",      "glIsTexture",      "glIsProgram",
                                        "glIsShader",      "glIsQuery",        "glIsSampler",
                                        "glIsFramebuffer", "glIsRenderbuffer", "glIsVertexArray"};
    const sl_gl_loader loader = sl_headless_acquire(headless, &(sl_error){0});
    int64_t count = 0;
    for (uint32_t i = 0; loader && i < sizeof tests / sizeof *tests; i++) {
        const PFNGLISBUFFERPROC exists = (PFNGLISBUFFERPROC)loader(tests[i]);
        for (GLuint name = 1; name < GL_NAMES; name++) {
            count += exists(name);
        }
    }
    return count;
}

/* glibc counts the small blocks that it keeps for a thread as in use, up to 7 of each size. */
static void fill_thread_cache(void) {
    for (size_t bytes = 24; bytes <= 1032; bytes += 16) {
        void *volatile blocks[16];
        for (uint32_t i = 0; i < 16; i++) {
            blocks[i] = malloc(bytes);
        }
        for (uint32_t i = 0; i < 16; i++) {
            free(blocks[i]);
        }
    }
}

/* A GL driver's use of the heap cannot be told from the plugin's. */
static void measure(sl_headless *gl, int64_t amounts[MEASURE_COUNT]) {
    fill_thread_cache();
    const struct mallinfo2 heap = mallinfo2();
    amounts[HEAP] = gl->context ? 0 : (int64_t)(heap.uordblks + heap.hblkhd);
    amounts[FILES] = sl_open_file_count();
    amounts[THREADS] = sl_thread_count();
    amounts[GL_OBJECTS] = gl->context ? count_gl_objects(gl) : 0;
}

static uint32_t frames_for(const sl_trial *trial) {
    return trial->plugin->kind < SL_CULLING ? POLICY_FRAMES : FRAMES;
}

bool sl_case_leaks(sl_trial *trial, sl_error *error) {
    int64_t before[MEASURE_COUNT] = {0};
    int64_t growth[MEASURE_COUNT];
    uint32_t suspects = (1 << MEASURE_COUNT) - 1;
    for (uint32_t round = 0; suspects && round <= ROUNDS; round++) {
        if (!sl_trip_make(&(sl_trip){trial, .frames = frames_for(trial)}, error) ||
            !sl_spy_check_freed(error)) {
            return false;
        }
        int64_t now[MEASURE_COUNT];
        measure(&trial->app->gl, now);
        for (uint32_t i = 0; i < MEASURE_COUNT; i++) {
            growth[i] = now[i] - before[i];
            before[i] = now[i];
            suspects &= round > 0 && growth[i] <= 0 ? ~(1U << i) : ~0U;
        }
    }
    /* A file or a thread holds memory too, so memory is blamed last. */
    for (uint32_t i = MEASURE_COUNT; i-- > 0;) {
        if (suspects >> i & 1) {
            return SL_FAIL(error, "each instance leaves %s behind, the last %" PRId64,
                           measure_names[i], growth[i]);
        }
    }
    return true;
}

/* Each of the first 32, and then ever fewer. */
bool sl_case_failed_allocation(sl_trial *trial, sl_error *error) {
    uint32_t count = 0;
    for (uint32_t nth = 1;; nth += nth < 32 ? 1 : nth / 2, count++) {
        sl_spy_fail_allocation(nth);
        if (!sl_trip_make(&(sl_trip){trial, .frames = frames_for(trial), .may_fail = true},
                          error) ||
            !sl_spy_check_freed(error)) {
            return SL_FAIL_IN(error, "when allocation %u failed, ", nth);
        }
        if (!sl_spy_has_failed_allocation()) {
            break;
        }
    }
    trial->is_skipped = count == 0;
    sl_trial_note(trial, count == 0 ? "it allocates nothing" : "%u failed in turn", count);
    return true;
}
