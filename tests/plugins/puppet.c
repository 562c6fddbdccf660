#include "puppet.h"

static const sl_param params[] = {{"address", SL_PARAM_TEXT, "", .help = "Of a test_puppet."}, {0}};

typedef struct plugin {
    const sl_host *host;
    test_puppet *puppet;
} plugin;

static test_puppet *puppet_at(const char *text) {
    void *address = NULL;
    return sscanf(text, "%p", &address) == 1 ? address : NULL;
}

static test_puppet *of(const void *self) { return ((const plugin *)self)->puppet; }

static uint32_t claim(const char *source) { return strncmp(source, "puppet:", 7) == 0 ? 100 : 0; }

static bool open_scene(void *self, const char *source, bool facts_only, sl_scene_info *info,
                       sl_error *error) {
    (void)facts_only;
    test_puppet *puppet = ((plugin *)self)->puppet = puppet_at(source + 7);
    *info = puppet ? puppet->info : *info;
    return puppet || SL_FAIL(error, "needs an address");
}

static uint64_t load(void *self, const sl_load *request) {
    return of(self)->adapter.load(of(self), request);
}

static void cancel(void *self, sl_port *port, sl_ticket ticket) {
    of(self)->adapter.cancel(of(self), port, ticket);
}

static void release(void *self, sl_port *port, uint32_t tile, sl_lease lease) {
    of(self)->adapter.release(of(self), port, tile, lease);
}

static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    return of(self)->culling.cull(of(self), request, slots, count, error);
}

static uint32_t choose(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    return of(self)->prefetch.choose(of(self), request, tiles, urgent_count);
}

static bool upload(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error) {
    return of(self)->raster.upload(of(self), request, result, error);
}

static bool draw(void *self, const sl_draw_request *request, sl_error *error) {
    return of(self)->raster.draw(of(self), request, error);
}

static bool read_picture(void *self, uint8_t *rgb, sl_error *error) {
    (void)self;
    (void)rgb;
    return SL_FAIL(error, "makes no picture");
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    plugin *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        *self = (plugin){host, puppet_at(values[0].text)};
    }
    return self;
}

static void destroy(void *self) {
    ((plugin *)self)->host->deallocate(((plugin *)self)->host, self);
}

static const union {
    sl_adapter adapter;
    sl_culling culling;
    sl_prefetch prefetch;
    sl_raster raster;
} vtables[] = {[SL_PREFETCH].prefetch = {choose},
               [SL_RASTER].raster = {NULL, upload, draw, read_picture},
               [SL_CULLING].culling = {cull},
               [SL_ADAPTER].adapter = {claim, open_scene, load, cancel, release}};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(PUPPET_KIND, vtables[PUPPET_KIND]),
    .name = "puppet",
    .summary = "Does what a test tells it.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
