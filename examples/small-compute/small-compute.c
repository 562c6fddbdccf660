/* The culler of ../small-cpu in a compute shader. With gpu-radix and a GL raster, its list never
 * leaves the GPU. */
#include <splatloom/gl_culler.h>

static const char test[] = "bool sl_keeps(uvec2 splat) {\n"
                           "    vec3 centre = sl_centre(splat);\n"
                           "    float radius = sl_radius(splat);\n"
                           "    float depth = dot(frustum.forward, centre - frustum.eye);\n"
                           "    return sl_view_keeps(centre, radius) &&\n"
                           "           radius * frustum.focal_px >= sl_values[0] * depth;\n"
                           "}\n";

static const sl_param params[] = {
    {"min_radius_px", SL_PARAM_NUMBER, "1", 0, 100, .help = "Drop the splats that look smaller."},
    {0},
};

typedef struct plugin {
    const sl_host *host;
    float min_radius_px;
    sl_gl_culler *culler;
} plugin;

static bool cull(void *instance, const sl_device_cull_request *request, sl_error *error) {
    const plugin *self = instance;
    return sl_gl_culler_cull(self->culler, request, &self->min_radius_px, 1, error);
}

static void destroy(void *instance) {
    plugin *self = instance;
    sl_gl_culler_destroy(self->culler);
    self->host->deallocate(self->host, self);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    plugin *self = sl_allocate(host, sizeof *self, error);
    if (!self) {
        return NULL;
    }
    *self = (plugin){host, (float)values[0].number, sl_gl_culler_create(host, test, error)};
    if (!self->culler) {
        destroy(self);
        return NULL;
    }
    return self;
}

static bool is_approximate(const sl_value *values) { return values[0].number > 0; }

static const sl_culling vtable = {.cull_on_device = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "small-compute",
    .summary = "Drops small splats, in a compute shader.",
    .params = params,
    .create = create,
    .destroy = destroy,
    .is_approximate = is_approximate,
};
