/* Plugins with vector kernels, driven without the core. */
#ifndef SL_TEST_KERNELS_H
#define SL_TEST_KERNELS_H

#include "tests/support/splats.h"

#include <splatloom/sorting.h>

/* An instance with this `isa`. Its other numbers and choices are the defaults. */
void *test_plugin_create(const sl_plugin *plugin, const sl_host *host, const char *isa);

/* The stable order of sl_sort_key's depths. */
uint32_t *test_slots_by_depth(const sl_sort_request *request);

#endif
