/* What every test uses: cmocka, seeded numbers, scratch files and the library's objects. */
#ifndef SL_TEST_H
#define SL_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "app/sdk/dice.h"
#include "base/json.h"

#include <splatloom/splat.h>
#include <splatloom/splatloom.h>
#include <stdlib.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Runs the tests in a new scratch folder, which is their working directory. */
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, test_setup, test_teardown);                           \
    }

/* The same for tests of real scenes, which are skipped unless SPLATLOOM_TEST_DATA names them. */
#define RUN_TESTS_ON_DATA(...)                                                                     \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        const int status = test_find_data();                                                       \
        return status ? status : cmocka_run_group_tests(tests, test_setup, test_teardown);         \
    }

int test_find_data(void);    /* 0, or the exit status */
const char *test_data(void); /* the folder */

int test_setup(void **state);
int test_teardown(void **state);

/* Unlike cmocka's assertions, this tells the analyser that it does not return. */
#define CHECK(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
SL_PRINTF(3, 4) _Noreturn void test_fail(const char *file, int line, const char *format, ...);

#define CHECK_NEAR(value, expected, tolerance)                                                     \
    CHECK(fabs((double)(value) - (double)(expected)) <= (tolerance), "%s is %.9g, not %.9g",       \
          #value, (double)(value), (double)(expected))
#define CHECK_HAS(text, part) CHECK(strstr(text, part), "\"%s\" is not in \"%s\"", part, text)

/* Filled by the calls of the support code, and free for a test's own. */
extern sl_error test_error;
#define CHECK_OK(call) CHECK(call, "%s: %s", #call, test_error.message)

/* Memory and text that last until the tests end. */
void *test_alloc(size_t count, size_t size);
SL_PRINTF(1, 2) char *test_text(const char *format, ...);

/* JSON written with ' for ", to spare the backslashes. */
SL_PRINTF(1, 2) char *test_json(const char *format, ...);

typedef sl_dice test_random;
#define test_below sl_dice_below
#define test_between sl_dice_between

void test_write(const char *path, const void *data, size_t size);
void test_write_text(const char *path, const char *text);
char *test_read(const char *path, size_t *size); /* `size` may be NULL */

/* One context for all of a program's tests, with headless GL and the test plugins. */
sl_context *test_context(void);

/* If set, plugins get the GL functions that it knows in place of the driver's. */
extern sl_gl_loader test_gl_override;

/* The default plugins with raster none, under these members of a JSON object. They last until the
 * tests end. */
SL_PRINTF(1, 2) const sl_settings *test_settings(const char *members, ...);

sl_camera test_camera(const double eye[3], const double target[3]); /* +y up, 60°, 160x100 */

#endif
