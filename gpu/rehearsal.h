/* Drivers finish compiling a program at its first use, and no frame should be charged with that. */
#ifndef SL_GPU_REHEARSAL_H
#define SL_GPU_REHEARSAL_H

#include "gpu/device.h"

/* The scene: one page of white sheets that fill a picture of one pixel. */
enum { SL_REHEARSAL_SHEETS = 200 };
#define SL_REHEARSAL_ALPHA (2.0F / 255)

typedef bool (*sl_rehearsal)(void *self, const sl_draw_request *request, sl_error *error);

/* Calls `act` while the device holds that scene in place of the session's, with its page in
 * SL_PAGE_LIST and its splats in the request's list. `self` begins with an sl_gpu_user. */
bool sl_rehearse(void *self, uint32_t sh_degree, sl_rehearsal act, sl_error *error);

#endif
