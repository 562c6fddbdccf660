/* Plugins that break their contracts: one for each ROGUE_KIND, and with ROGUE_ABI one of another
 * ABI. What the `fault` parameter means depends on the kind. */
#include <splatloom/culling.h>
#include <splatloom/eviction.h>
#include <splatloom/prefetch.h>
#include <splatloom/sorting.h>

enum { GREEDY, UNKNOWN, LAZY };
static const char *const faults[] = {"greedy", "unknown", "lazy", NULL};
static const sl_param params[] = {
    {"fault", SL_PARAM_CHOICE, "greedy", .choices = faults, .help = "What to do wrong."}, {0}};

static int64_t fault_of(const void *self) { return ((const sl_value *)self)->integer; }

/* Greedy: a tile in view. Unknown: a tile that does not exist. Lazy: none. */
static uint32_t evict(void *self, const sl_eviction_request *request, uint32_t *victims) {
    victims[0] = request->tile_count;
    for (uint32_t id = request->tile_count; fault_of(self) == GREEDY && id-- > 0;) {
        const sl_tile *tile = &request->tiles[id];
        victims[0] =
            tile->splat_count && sl_view_sees(request->view, &tile->bounds) ? id : victims[0];
    }
    return fault_of(self) != LAZY;
}

/* Greedy: everything, whatever the spare bytes. Unknown: tiles that do not exist. */
static uint32_t prefetch(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                         uint32_t *urgent_count) {
    *urgent_count = request->views[0].epoch % 3 ? 5 : UINT32_MAX;
    for (uint32_t i = 0; i < request->tile_count; i++) {
        tiles[i] = fault_of(self) == GREEDY ? i : request->tile_count + i;
    }
    return request->tile_count;
}

/* Greedy: more than there are. Unknown: one slot twice. Lazy: a failure without a word. */
static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)error;
    slots[0] = slots[1] = request->page_count ? request->pages[0] * SL_PAGE_SPLATS : 0;
    *count = fault_of(self) == GREEDY ? request->page_count * SL_PAGE_SPLATS + 1 : 2;
    return fault_of(self) != LAZY;
}

/* Greedy: one slot twice. Otherwise a slot outside the pool. */
static bool sort(void *self, const sl_sort_request *request, uint32_t *sorted, sl_error *error) {
    (void)error;
    memcpy(sorted, request->slots, request->count * sizeof *sorted);
    sorted[0] = fault_of(self) == GREEDY ? sorted[1] : UINT32_MAX;
    return true;
}

static const union {
    sl_eviction eviction;
    sl_prefetch prefetch;
    sl_culling culling;
    sl_sorting sorting;
} vtables[] = {[SL_EVICTION].eviction.choose = evict,
               [SL_PREFETCH].prefetch.choose = prefetch,
               [SL_CULLING].culling.cull = cull,
               [SL_SORTING].sorting.sort = sort};

#ifdef ROGUE_ABI
#undef SL_ABI_VERSION
#define SL_ABI_VERSION ROGUE_ABI
#endif

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(ROGUE_KIND, vtables[ROGUE_KIND]),
    .name = "rogue",
    .summary = "Breaks its contract, for tests.",
    .params = params,
};
