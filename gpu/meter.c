#include "gpu/meter.h"

#include "base/stopwatch.h"
#include "coverage.frag.h"
#include "gpu/renderer.h"
#include "screen.vert.h"

enum { AUTO, QUERY, FINISH };
enum { TIME, FRAGMENTS, COVERED, QUERY_COUNT };

bool sl_meter_init(sl_meter *meter, const GladGLContext *gl, const sl_value *timer,
                   sl_error *error) {
    const sl_shader shaders[] = {{GL_VERTEX_SHADER, screen_vert},
                                 {GL_FRAGMENT_SHADER, coverage_frag}};
    const bool is_software = sl_renderer_is_software((const char *)gl->GetString(GL_RENDERER));
    *meter = (sl_meter){sl_gl_program(gl, "", shaders, 2, error),
                        .waits = timer->integer == AUTO ? is_software : timer->integer == FINISH};
    gl->GenFramebuffers(1, &meter->framebuffer);
    for (uint32_t i = 0; i < SL_DRAWS_IN_FLIGHT; i++) {
        gl->GenQueries(QUERY_COUNT, meter->draws[i].queries);
    }
    return meter->program != 0;
}

void sl_meter_free(sl_meter *meter, const GladGLContext *gl) {
    gl->DeleteProgram(meter->program);
    gl->DeleteFramebuffers(1, &meter->framebuffer);
    for (uint32_t i = 0; i < SL_DRAWS_IN_FLIGHT; i++) {
        gl->DeleteQueries(QUERY_COUNT, meter->draws[i].queries);
    }
}

void sl_meter_begin(sl_meter *meter, const GladGLContext *gl) {
    assert(meter->begun_count - meter->told_count < SL_DRAWS_IN_FLIGHT);
    struct sl_metered_draw *draw = &meter->draws[meter->begun_count % SL_DRAWS_IN_FLIGHT];
    if (meter->waits) {
        gl->Finish();
    }
    draw->stopwatch_ms = -sl_now_ms();
    gl->BeginQuery(GL_TIME_ELAPSED, draw->queries[TIME]);
    gl->BeginQuery(GL_SAMPLES_PASSED, draw->queries[FRAGMENTS]);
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

bool sl_meter_end(sl_meter *meter, const GladGLContext *gl, const sl_target *target,
                  sl_error *error) {
    struct sl_metered_draw *draw = &meter->draws[meter->begun_count % SL_DRAWS_IN_FLIGHT];
    void(GLAD_API_PTR *const submit)(void) = meter->waits ? gl->Finish : gl->Flush;
    gl->EndQuery(GL_SAMPLES_PASSED);
    gl->EndQuery(GL_TIME_ELAPSED);
    submit();
    draw->stopwatch_ms += sl_now_ms();
    draw->pixels = (double)target->width * target->height;
    count_covered(meter, gl, target, draw->queries[COVERED]);
    submit();
    const bool ok = sl_gl_check(gl, "drawing", error);
    meter->begun_count += ok;
    return ok;
}

bool sl_meter_figures(sl_meter *meter, const GladGLContext *gl, bool wait,
                      sl_draw_figures *figures) {
    const struct sl_metered_draw *draw = &meter->draws[meter->told_count % SL_DRAWS_IN_FLIGHT];
    GLuint64 results[QUERY_COUNT];
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        GLuint is_ready = GL_TRUE;
        if (!wait) {
            gl->GetQueryObjectuiv(draw->queries[i], GL_QUERY_RESULT_AVAILABLE, &is_ready);
        }
        if (!is_ready) {
            return false;
        }
        gl->GetQueryObjectui64v(draw->queries[i], GL_QUERY_RESULT, &results[i]);
    }
    meter->told_count++;
    *figures = (sl_draw_figures){meter->waits ? draw->stopwatch_ms : (double)results[TIME] / 1e6,
                                 (double)results[FRAGMENTS] / draw->pixels,
                                 (double)results[COVERED] / draw->pixels};
    return true;
}
