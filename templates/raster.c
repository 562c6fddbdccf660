/* A raster. splatloom/raster.h has the contract. */
#include <splatloom/raster.h>
#include <splatloom/splat.h>

/* State belongs here, and not in globals: several instances may live at once. */
typedef struct raster {
    const sl_host *host;
    sl_scratch pixels; /* three floats each, top row first */
    size_t value_count;
} raster;

/* Blends a splat over the picture, as a ball that has its volume and its plain colour. */
static void blend(const sl_draw_request *request, const sl_splat *splat, float *pixels) {
    const sl_camera *camera = &request->view->camera;
    float place[3];
    sl_view_place(request->view, splat->centre, place);
    if (place[2] < camera->near || place[2] > camera->far) {
        return;
    }
    const float size = expf((splat->log_scale[0] + splat->log_scale[1] + splat->log_scale[2]) / 3);
    const float sigma_px = request->splat_scale * size * request->view->focal_px / place[2];
    const float variance = sigma_px * sigma_px + 0.3F;
    const float reach = 3 * sqrtf(variance);
    const float width = (float)camera->width;
    const float height = (float)camera->height;
    const float x = width / 2 + place[0];
    const float y = height / 2 - place[1];
    const uint32_t left = (uint32_t)sl_clamp(x - reach, 0, width);
    const uint32_t right = (uint32_t)sl_clamp(x + reach + 1, 0, width);
    const uint32_t bottom = (uint32_t)sl_clamp(y + reach + 1, 0, height);
    for (uint32_t row = (uint32_t)sl_clamp(y - reach, 0, height); row < bottom; row++) {
        for (uint32_t column = left; column < right; column++) {
            const float dx = (float)column + 0.5F - x;
            const float dy = (float)row + 0.5F - y;
            const float alpha =
                sl_clamp(splat->opacity * expf(-(dx * dx + dy * dy) / (2 * variance)), 0, 0.99F);
            float *pixel = pixels + 3 * ((size_t)row * camera->width + column);
            for (uint32_t k = 0; k < 3; k++) {
                pixel[k] += alpha * (sl_clamp(splat->colour[k], 0, INFINITY) - pixel[k]);
            }
        }
    }
}

static bool draw(void *instance, const sl_draw_request *request, sl_error *error) {
    raster *self = instance;
    self->value_count = (size_t)3 * request->view->camera.width * request->view->camera.height;
    float *pixels =
        sl_scratch_fit(&self->pixels, self->host, self->value_count * sizeof *pixels, error);
    if (!pixels) {
        return false;
    }
    for (size_t i = 0; i < self->value_count; i++) {
        pixels[i] = request->background[i % 3];
    }
    /* The list has the nearest first. */
    for (uint32_t i = request->list.count; i-- > 0;) {
        sl_splat splat;
        sl_slot_splat(request->pool, request->list.slots[i], &splat);
        blend(request, &splat, pixels);
    }
    return true;
}

static bool read_picture(void *instance, uint8_t *rgb, sl_error *error) {
    (void)error;
    const raster *self = instance;
    const float *pixels = self->pixels.data;
    for (size_t i = 0; i < self->value_count; i++) {
        rgb[i] = (uint8_t)lroundf(255 * sl_clamp(pixels[i], 0, 1));
    }
    return true;
}

/* Take this out once the raster follows the equations of docs/architecture.md. `plugin check` then
 * holds it to them. */
static bool is_approximate(const sl_value *values) {
    (void)values;
    return true;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    (void)values;
    raster *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
    }
    return self;
}

static void destroy(void *instance) {
    raster *self = instance;
    self->host->deallocate(self->host, self->pixels.data);
    self->host->deallocate(self->host, self);
}

static const sl_raster vtable = {.draw = draw, .read = read_picture};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "@NAME@",
    .summary = "Draws every splat as a ball of one colour.",
    .create = create,
    .destroy = destroy,
    .is_approximate = is_approximate,
};
