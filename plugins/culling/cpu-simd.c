/* Page bounds first, then vector tests of the splats in pages that straddle a plane. */
#include "contribution.h"
#include "cull_kernel.h"

/* Below this many pages, waking a thread takes longer than the whole job. */
enum { THREADED_PAGES = 16384, MAX_PARTS = 64 };

enum { MIN_CONTRIBUTION, ISA };
static const sl_param params[] = {
    [MIN_CONTRIBUTION] = SL_CONTRIBUTION_PARAM, [ISA] = SL_ISA_PARAM, {0}};

typedef struct culler {
    const sl_host *host;
    const sl_cull_kernel *kernel;
    const sl_value *min_contribution;
    sl_scratch verdicts;

    /* The job at hand. */
    const sl_cull_request *request;
    uint32_t part_count;
    uint32_t slot_counts[MAX_PARTS];
    uint32_t *slots[MAX_PARTS];
} culler;

static uint32_t first_page(const culler *self, uint32_t part) {
    return (uint32_t)((uint64_t)self->request->page_count * part / self->part_count);
}

static sl_page_verdict *verdicts_of(const culler *self, uint32_t part) {
    return (sl_page_verdict *)self->verdicts.data + first_page(self, part);
}

static void judge_part(void *context, uint32_t part) {
    culler *self = context;
    sl_cull_request request = *self->request;
    request.pages += first_page(self, part);
    request.page_count = first_page(self, part + 1) - first_page(self, part);
    self->slot_counts[part] =
        self->kernel->judge(&request, sl_contribution_floor(request.view, self->min_contribution),
                            verdicts_of(self, part));
}

static void list_part(void *context, uint32_t part) {
    const culler *self = context;
    self->kernel->list(verdicts_of(self, part), self->slots[part], self->slot_counts[part]);
}

static bool cull(void *instance, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    culler *self = instance;
    const sl_host *host = self->host;
    *count = 0;
    if (request->page_count == 0) {
        return true;
    }
    if (!sl_scratch_fit(&self->verdicts, host, request->page_count * sizeof(sl_page_verdict),
                        error)) {
        return false;
    }
    self->request = request;
    self->part_count =
        host->thread_count > 1 && request->page_count >= THREADED_PAGES ? MAX_PARTS : 1;
    host->parallel_for(host, self->part_count, judge_part, self);
    for (uint32_t part = 0; part < self->part_count; part++) {
        self->slots[part] = slots + *count;
        *count += self->slot_counts[part];
    }
    host->parallel_for(host, self->part_count, list_part, self);
    return true;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    sl_isa isa;
    culler *self =
        sl_isa_choose(&values[ISA], &isa, error) ? sl_allocate(host, sizeof *self, error) : NULL;
    if (self) {
        self->host = host;
        self->min_contribution = &values[MIN_CONTRIBUTION];
        self->kernel = SL_KERNEL_FOR(sl_cull, isa);
    }
    return self;
}

static void destroy(void *instance) {
    culler *self = instance;
    self->host->deallocate(self->host, self->verdicts.data);
    self->host->deallocate(self->host, self);
}

static const sl_culling vtable = {.cull = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "cpu-simd",
    .summary =
        "Tests page bounds, then only the splats of pages that straddle a plane, in vectors.",
    .params = params,
    .create = create,
    .destroy = destroy,
    .is_approximate = sl_contribution_is_approximate,
};
