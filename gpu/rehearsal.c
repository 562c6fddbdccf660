#include "gpu/rehearsal.h"

#include <splatloom/splat.h>

static const sl_view view = {.camera = {.near = 0.1, .far = 10, .width = 1, .height = 1},
                             .forward = {0, 0, -1},
                             .rotation = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                             .tan_half_fov = {0.5F, 0.5F},
                             .focal_px = 1};

static bool perform(void *self, sl_page *page, uint32_t sh_degree, sl_rehearsal act,
                    sl_error *error) {
    sl_gpu *gpu = ((sl_gpu_user *)self)->gpu;
    const sl_splat sheet = {{0, 0, -1}, {3, 3, 3}, {1}, {1, 1, 1}, SL_REHEARSAL_ALPHA};
    sl_packed_splat packed;
    sl_splat_pack(&sheet, sh_degree, &packed);
    uint32_t slots[SL_REHEARSAL_SHEETS];
    for (uint32_t i = 0; i < SL_REHEARSAL_SHEETS; i++) {
        sl_page_put(page, i, &packed, sh_degree);
        slots[i] = i;
    }
    const sl_page_info info = {sl_page_bounds(page, SL_REHEARSAL_SHEETS), SL_REHEARSAL_SHEETS};
    const sl_pool pool = {(const uint8_t *)page, &info, sl_page_bytes(sh_degree), 1, sh_degree};
    const sl_list list = {0, slots, SL_REHEARSAL_SHEETS};
    const sl_upload_request splats = {&pool, slots, 1, list, 0, list.count};
    const sl_upload_request pages = {&pool, NULL, 0, {SL_PAGE_LIST, slots, 1}, 0, 1};
    sl_upload_result ignored;
    return sl_gpu_upload(gpu, &splats, &ignored, error) &&
           sl_gpu_upload(gpu, &pages, &ignored, error) &&
           act(self, &(sl_draw_request){&view, &pool, list, 1}, error) &&
           sl_gl_check(&gpu->gl, "trying its shaders", error);
}

bool sl_rehearse(void *self, uint32_t sh_degree, sl_rehearsal act, sl_error *error) {
    const sl_host *host = ((sl_gpu_user *)self)->host;
    sl_gpu *gpu = ((sl_gpu_user *)self)->gpu;
    sl_gpu_store *const real = gpu->store;
    sl_page *page = sl_allocate(host, sl_page_bytes(sh_degree), error);
    gpu->store = page ? sl_allocate(host, sizeof *real, error) : NULL;
    const bool ok = gpu->store && perform(self, page, sh_degree, act, error);
    gpu->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    gpu->gl.Finish();
    if (gpu->store) {
        sl_gpu_clear_store(gpu);
    }
    host->deallocate(host, gpu->store);
    host->deallocate(host, page);
    gpu->store = real;
    return ok;
}
