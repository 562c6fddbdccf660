/* Fails each allocation in turn, ours and the libraries', while a scene is opened and drawn. Leaks
 * are the sanitizer build's to find, when the program ends. */
#include "tests/samples/samples.h"
#include "tests/support/command.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* A sanitizer's allocator, or else glibc's. */
#define UNDERLYING(name, ...)                                                                      \
    void *sanitizer_##name(__VA_ARGS__) __asm__("__interceptor_" #name) __attribute__((weak));     \
    void *glibc_##name(__VA_ARGS__) __asm__("__libc_" #name)
#define CALL(name, ...) (sanitizer_##name ? sanitizer_##name : glibc_##name)(__VA_ARGS__)

/* These run before a sanitizer has started. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

UNDERLYING(malloc, size_t);
UNDERLYING(calloc, size_t, size_t);
UNDERLYING(realloc, void *, size_t);

/* The allocation that brings it to 0 fails. */
static atomic_long countdown;

/* When one of their own allocations fails, libwebp 1.2 frees a wild pointer and libzip 1.7 leaks. A
 * sanitizer gives up if libc cannot tell it where a new thread's stack is. */
UNCHECKED static bool is_spared(const void *caller) {
    Dl_info object;
    return dladdr(caller, &object) &&
           (strstr(object.dli_fname, "libwebp") || strstr(object.dli_fname, "libzip") ||
            (strstr(object.dli_fname, "libc.so") && gettid() != getpid()));
}

UNCHECKED static bool fails(const void *caller) {
    const bool now = atomic_fetch_sub(&countdown, 1) == 1 && !is_spared(caller);
    if (now) {
        errno = ENOMEM;
    }
    return now;
}

SL_EXPORT UNCHECKED void *malloc(size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : CALL(malloc, size);
}

SL_EXPORT UNCHECKED void *calloc(size_t nmemb, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : CALL(calloc, nmemb, size);
}

SL_EXPORT UNCHECKED void *realloc(void *ptr, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : CALL(realloc, ptr, size);
}

enum { WIDTH = 32, HEIGHT = 20, PICTURE_BYTES = WIDTH * HEIGHT * 3 };

/* A failed load is tried again, so the frames leave time for that. */
static bool draw(const sl_settings *settings, const char *path, uint8_t *rgb, sl_error *error) {
    sl_scene *scene = sl_scene_open(settings, path, false, error);
    sl_session *session = scene ? sl_session_create(scene, settings, 0, error) : NULL;
    sl_frame frame = {test_camera((double[]){0, 0, 7}, (double[]){0, 0, 0})};
    frame.camera.width = WIDTH;
    frame.camera.height = HEIGHT;
    bool ok = session != NULL;
    for (uint32_t i = 0; ok && i < 5; i++) {
        sl_frame_report report;
        frame.time_s = 10 * i;
        ok = sl_session_frame(session, &frame, &report, error);
    }
    ok = ok && sl_session_read(session, rgb, error);
    sl_session_destroy(session);
    sl_scene_destroy(scene);
    return ok;
}

static int first_free_descriptor(void) {
    const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(descriptor);
    return descriptor;
}

static void fail_each_allocation(const sl_settings *settings, const char *path) {
    uint8_t expected[PICTURE_BYTES];
    CHECK_OK(draw(settings, path, expected, &test_error));
    assert_memory_not_equal(expected, (uint8_t[PICTURE_BYTES]){0}, PICTURE_BYTES);
    const int descriptor = first_free_descriptor();
    long errors = 0;
    for (long nth = 1, left = 0; left <= 0; nth++) {
        uint8_t rgb[PICTURE_BYTES];
        sl_error error = {0};
        countdown = nth;
        const bool drawn = draw(settings, path, rgb, &error);
        left = atomic_exchange(&countdown, 0);
        /* Some callers can do without the memory, or try again. */
        CHECK(drawn ? memcmp(rgb, expected, sizeof rgb) == 0 : left <= 0 && *error.message,
              "%s, allocation %ld: a wrong picture, or no message", path, nth);
        assert_int_equal(first_free_descriptor(), descriptor);
        errors += !drawn;
    }
    print_message("%s: %ld errors\n", path, errors);
    assert_true(errors > 10);
}

TEST(any_allocation_may_fail) {
    const char *const paths[] = {"ply/ascii.ply",   "ply/new.ply",        "splat/a.splat",
                                 "ksplat/2.ksplat", "spz/3.spz",          "spz/4.spz",
                                 "gltf/spz.glb",    "gltf/embedded.gltf", "sets/1",
                                 "sog/2.sog",       "streamed-sog",       "loom/a.loom",
                                 "tileset"};
    const sl_settings *settings =
        test_settings("'raster': 'cpu-tiles', 'threads': 1, 'detail': 0, 'budget': '1MB'");
    test_samples_write();
    /* Each entry of a codebook is an allocation like the one before, and version 1 has none. */
    test_succeeds("cp sets/1/* sets/2");
    test_write_zip("sog/2.sog", "sets/2", "");
    for (uint32_t i = 0; i < COUNT(paths); i++) {
        fail_each_allocation(settings, paths[i]);
    }
}

RUN_TESTS(cmocka_unit_test(any_allocation_may_fail))
