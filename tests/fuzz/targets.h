/* Each parser as a function of bytes, for libFuzzer and for the tests that replay what it found. */
#ifndef SL_TEST_FUZZ_TARGETS_H
#define SL_TEST_FUZZ_TARGETS_H

#include "base/file.h"

/* Gives the input to the target that `path` starts with, as in "ply/a.ply", and returns whether it
 * was accepted. The working directory must hold the samples, which an input may name. */
bool fuzz_run(const char *path, sl_bytes input);

#endif
