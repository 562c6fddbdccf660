#include "contribution.h"
#include "gpu/culler.h"

enum { MIN_CONTRIBUTION, MAX_BUFFER, TIMER };
static const sl_param params[] = {
    [MIN_CONTRIBUTION] = SL_CONTRIBUTION_PARAM,
    [MAX_BUFFER] = SL_MAX_BUFFER_PARAM,
    [TIMER] = SL_TIMER_PARAM,
    {0},
};

typedef struct culler {
    const sl_host *host;
    const sl_value *min_contribution;
    sl_gl_culler *kernels;
} culler;

static bool cull(void *instance, const sl_device_cull_request *request, sl_error *error) {
    const culler *self = instance;
    return sl_gpu_cull(self->kernels, request,
                       sl_contribution_floor(request->cull.view, self->min_contribution), error);
}

static void destroy(void *instance) {
    culler *self = instance;
    sl_gl_culler_destroy(self->kernels);
    self->host->deallocate(self->host, self);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    culler *self = sl_allocate(host, sizeof *self, error);
    if (!self) {
        return NULL;
    }
    *self = (culler){host, &values[MIN_CONTRIBUTION],
                     sl_gpu_culler_create(host, NULL, &values[MAX_BUFFER], &values[TIMER], error)};
    if (!self->kernels) {
        destroy(self);
        return NULL;
    }
    return self;
}

static const sl_culling vtable = {.cull_on_device = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "gpu-compute",
    .summary = "Tests page bounds and then splats in compute shaders, and leaves the list there.",
    .params = params,
    .create = create,
    .destroy = destroy,
    .is_approximate = sl_contribution_is_approximate,
};
