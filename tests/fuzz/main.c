/* libFuzzer's entry points. SPLATLOOM_FUZZ_TARGET names the target; scripts/fuzz runs it. */
#include "tests/fuzz/targets.h"
#include "tests/samples/samples.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *target;

/* libFuzzer must see the plugins loaded, and the samples written, before it starts. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count;
    (void)arguments;
    target = getenv("SPLATLOOM_FUZZ_TARGET");
    CHECK(target && setenv("CMOCKA_TEST_ABORT", "1", 1) == 0, "SPLATLOOM_FUZZ_TARGET is not set");
    test_context();
    test_samples_write();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(target, (sl_bytes){data, size});
    return 0;
}
