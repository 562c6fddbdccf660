/* Plugins that hand every call to the test that loaded them, by the address of a struct of its own:
 * the scene "puppet:ADDRESS", and the parameter `address` of the culling, prefetch and raster
 * "puppet". */
#ifndef SL_TEST_PUPPET_H
#define SL_TEST_PUPPET_H

#include <splatloom/adapter.h>
#include <splatloom/culling.h>
#include <splatloom/prefetch.h>
#include <splatloom/raster.h>

/* Each function gets the test_puppet as `self`. The adapter's claim and open are not used. */
typedef struct test_puppet {
    sl_scene_info info;
    sl_adapter adapter;
    sl_culling culling;
    sl_prefetch prefetch;
    sl_raster raster; /* only upload and draw */
} test_puppet;

#endif
