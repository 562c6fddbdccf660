#include "gpu/gauge.h"

#include "base/stopwatch.h"

enum { AUTO, QUERY, FINISH };
enum { WORD_BYTES = sizeof((sl_reading){0}.words) };

bool sl_gauge_waits(const GladGLContext *gl, const sl_value *timer) {
    return timer->integer == AUTO ? sl_gl_is_software(gl) : timer->integer == FINISH;
}

static struct sl_gauge_mark *next_mark(sl_gauge *gauge) {
    assert(gauge->kept_count - gauge->told_count < SL_DRAWS_IN_FLIGHT);
    return &gauge->marks[gauge->kept_count % SL_DRAWS_IN_FLIGHT];
}

static bool uses_query(const struct sl_gauge_mark *mark, const GladGLContext *gl) {
    return !mark->waits && !sl_gl_is_es(gl);
}

void sl_gauge_start(sl_gauge *gauge, const GladGLContext *gl, bool waits) {
    struct sl_gauge_mark *mark = next_mark(gauge);
    mark->waits = waits;
    if (waits) {
        gl->Finish();
    }
    mark->stopwatch_ms = waits ? -sl_now_ms() : NAN;
    if (uses_query(mark, gl)) {
        if (!mark->stamps[0]) {
            gl->GenQueries(2, mark->stamps);
        }
        gl->QueryCounter(mark->stamps[0], GL_TIMESTAMP);
    }
}

void sl_gauge_stop(sl_gauge *gauge, const GladGLContext *gl, GLuint words) {
    struct sl_gauge_mark *mark = next_mark(gauge);
    if (uses_query(mark, gl)) {
        gl->QueryCounter(mark->stamps[1], GL_TIMESTAMP);
    }
    if (mark->waits) {
        gl->Finish();
    }
    mark->stopwatch_ms += sl_now_ms();
    if (words && !mark->words) {
        gl->GenBuffers(1, &mark->words);
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, mark->words);
        gl->BufferData(GL_COPY_WRITE_BUFFER, WORD_BYTES, NULL, GL_STREAM_READ);
    }
    if (words) {
        sl_gl_copy(gl, words, mark->words, WORD_BYTES);
    }
}

bool sl_gauge_keep(sl_gauge *gauge, const GladGLContext *gl, const char *doing, sl_error *error) {
    struct sl_gauge_mark *mark = next_mark(gauge);
    gl->DeleteSync(mark->fence);
    mark->fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    (mark->waits ? gl->Finish : gl->Flush)();
    const bool ok = sl_gl_check(gl, doing, error);
    gauge->kept_count += ok;
    return ok;
}

bool sl_gauge_read(sl_gauge *gauge, const GladGLContext *gl, bool wait, sl_reading *reading) {
    assert(gauge->told_count < gauge->kept_count);
    const struct sl_gauge_mark *mark = &gauge->marks[gauge->told_count % SL_DRAWS_IN_FLIGHT];
    if (!wait && gl->ClientWaitSync(mark->fence, 0, 0) == GL_TIMEOUT_EXPIRED) {
        return false;
    }
    *reading = (sl_reading){mark->stopwatch_ms};
    if (uses_query(mark, gl)) {
        GLuint64 stamps_ns[2] = {0, 0};
        for (uint32_t i = 0; i < 2; i++) {
            gl->GetQueryObjectui64v(mark->stamps[i], GL_QUERY_RESULT, &stamps_ns[i]);
        }
        reading->work_ms = (double)(stamps_ns[1] - stamps_ns[0]) / 1e6;
    }
    if (mark->words) {
        sl_gl_read(gl, mark->words, WORD_BYTES, reading->words);
    }
    gauge->told_count++;
    return true;
}

void sl_gauge_free(sl_gauge *gauge, const GladGLContext *gl) {
    for (uint32_t i = 0; i < SL_DRAWS_IN_FLIGHT; i++) {
        gl->DeleteQueries(2, gauge->marks[i].stamps);
        gl->DeleteBuffers(1, &gauge->marks[i].words);
        gl->DeleteSync(gauge->marks[i].fence);
    }
}
