#include "gpu/meter.h"

#include "coverage.frag.h"
#include "screen.vert.h"

enum { FRAGMENTS, COVERED, QUERY_COUNT };

bool sl_meter_init(sl_meter *meter, const GladGLContext *gl, sl_error *error) {
    const sl_shader shaders[] = {{GL_VERTEX_SHADER, screen_vert},
                                 {GL_FRAGMENT_SHADER, coverage_frag}};
    if (sl_gl_is_es(gl)) {
        return true;
    }
    meter->program = sl_gl_program(gl, "", shaders, 2, error);
    gl->GenFramebuffers(1, &meter->framebuffer);
    for (uint32_t i = 0; i < SL_DRAWS_IN_FLIGHT; i++) {
        gl->GenQueries(QUERY_COUNT, meter->draws[i].queries);
    }
    return meter->program != 0;
}

void sl_meter_free(sl_meter *meter, const GladGLContext *gl) {
    sl_gauge_free(&meter->gauge, gl);
    gl->DeleteProgram(meter->program);
    gl->DeleteFramebuffers(1, &meter->framebuffer);
    for (uint32_t i = 0; i < SL_DRAWS_IN_FLIGHT; i++) {
        gl->DeleteQueries(QUERY_COUNT, meter->draws[i].queries);
    }
}

static struct sl_metered_draw *next_draw(sl_meter *meter) {
    return &meter->draws[meter->gauge.kept_count % SL_DRAWS_IN_FLIGHT];
}

void sl_meter_begin(sl_meter *meter, const GladGLContext *gl, bool waits) {
    sl_gauge_start(&meter->gauge, gl, waits);
    if (meter->program) {
        gl->BeginQuery(GL_SAMPLES_PASSED, next_draw(meter)->queries[FRAGMENTS]);
    }
}

/* Counts the fragments of a pass that discards the bare pixels, and writes nowhere. */
static void count_covered(const sl_meter *meter, const GladGLContext *gl, const sl_target *target,
                          GLuint query) {
    gl->BindFramebuffer(GL_FRAMEBUFFER, meter->framebuffer);
    gl->FramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, (GLint)target->width);
    gl->FramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, (GLint)target->height);
    gl->UseProgram(meter->program);
    gl->BindTexture(GL_TEXTURE_2D, target->colour);
    gl->BeginQuery(GL_SAMPLES_PASSED, query);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
    gl->EndQuery(GL_SAMPLES_PASSED);
}

bool sl_meter_end(sl_meter *meter, const GladGLContext *gl, bool ok, const sl_target *target,
                  sl_error *error) {
    struct sl_metered_draw *draw = next_draw(meter);
    if (meter->program) {
        gl->EndQuery(GL_SAMPLES_PASSED);
    }
    sl_gauge_stop(&meter->gauge, gl, 0);
    draw->pixels = (double)target->width * target->height;
    if (meter->program) {
        count_covered(meter, gl, target, draw->queries[COVERED]);
    }
    return ok && sl_gauge_keep(&meter->gauge, gl, "drawing", error);
}

bool sl_meter_figures(sl_meter *meter, const GladGLContext *gl, bool wait,
                      sl_draw_figures *figures) {
    const struct sl_metered_draw *draw =
        &meter->draws[meter->gauge.told_count % SL_DRAWS_IN_FLIGHT];
    sl_reading reading;
    if (!sl_gauge_read(&meter->gauge, gl, wait, &reading)) {
        return false;
    }
    double shares[QUERY_COUNT] = {NAN, NAN};
    for (uint32_t i = 0; meter->program && i < QUERY_COUNT; i++) {
        GLuint64 samples = 0;
        gl->GetQueryObjectui64v(draw->queries[i], GL_QUERY_RESULT, &samples);
        shares[i] = (double)samples / draw->pixels;
    }
    *figures = (sl_draw_figures){reading.work_ms, shares[FRAGMENTS], shares[COVERED]};
    return true;
}
