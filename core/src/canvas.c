#include "canvas.h"

#include "base/stopwatch.h"
#include "instance.h"
#include "job.h"

static const sl_raster *raster_of(const sl_canvas *canvas) {
    return canvas->raster->plugin->vtable;
}

/* Takes in the figures of the first `count` draws. False if they are not all there yet. */
static bool hear(sl_canvas *canvas, uint64_t count, bool wait) {
    for (; canvas->told_count < count; canvas->told_count++) {
        sl_draw_figures *figures = &canvas->draws[canvas->told_count % SL_KEPT_DRAWS].figures;
        if (raster_of(canvas)->figures &&
            !raster_of(canvas)->figures(canvas->raster->self, wait, figures) && !wait) {
            return false;
        }
    }
    return true;
}

bool sl_canvas_attach(sl_canvas *canvas, const sl_residency *residency, const sl_instance *raster,
                      sl_error *error) {
    const sl_raster *vtable = raster->plugin->vtable;
    canvas->residency = residency;
    if (vtable->prepare &&
        !vtable->prepare(raster->self, &residency->pages.pool, sl_unexplained(error))) {
        return sl_instance_blame(raster, error);
    }
    hear(canvas, canvas->draw_count, true);
    canvas->raster = raster;
    canvas->has_picture = false;
    sl_sink_free(&canvas->sink);
    canvas->sink = (sl_sink){residency, vtable->upload, raster->self, raster, true};
    return true;
}

bool sl_canvas_draw(sl_canvas *canvas, const sl_frame *frame, const sl_view *view, sl_shown shown,
                    double before_ms, sl_frame_report *report, sl_error *error) {
    const sl_residency *residency = canvas->residency;
    const bool is_unchanged = canvas->has_picture && canvas->version == shown.version &&
                              canvas->shading == frame->shading &&
                              sl_same_camera(&canvas->camera, &view->camera);
    if (frame->skip_drawing || (frame->skip_unchanged && is_unchanged)) {
        return true;
    }
    if (!raster_of(canvas)->draw) {
        report->stage_ms[SL_STAGE_FRAME] = before_ms;
        return true;
    }
    if (canvas->draw_count - canvas->told_count == SL_DRAWS_IN_FLIGHT) {
        hear(canvas, canvas->told_count + 1, true);
    }
    sl_draw_request request = {view, &residency->pages.pool, shown.list,
                               sl_thinned_scale(shown.stride), .shading = frame->shading};
    memcpy(request.background, residency->settings->background, sizeof request.background);
    const double start_ms = sl_now_ms();
    canvas->has_picture =
        raster_of(canvas)->draw(canvas->raster->self, &request, sl_unexplained(error));
    if (!canvas->has_picture) {
        return sl_instance_blame(canvas->raster, error);
    }
    const double draw_ms = raster_of(canvas)->figures ? NAN : sl_now_ms() - start_ms;
    canvas->draws[canvas->draw_count++ % SL_KEPT_DRAWS] =
        (sl_kept_draw){report->frame, before_ms, {draw_ms, NAN, NAN}};
    canvas->version = shown.version;
    canvas->camera = view->camera;
    canvas->shading = frame->shading;
    residency->counters->drawn_frames++;
    report->drawn = true;
    return true;
}

bool sl_canvas_figures(sl_canvas *canvas, sl_frame_report *report, bool wait) {
    const bool is_due = report->drawn && isnan(report->stage_ms[SL_STAGE_DRAW]);
    for (uint64_t count = canvas->draw_count;
         is_due && count > 0 && canvas->draw_count - count < SL_KEPT_DRAWS; count--) {
        const sl_kept_draw *draw = &canvas->draws[(count - 1) % SL_KEPT_DRAWS];
        if (draw->frame == report->frame) {
            if (!hear(canvas, count, wait)) {
                return false;
            }
            report->stage_ms[SL_STAGE_DRAW] = draw->figures.draw_ms;
            report->stage_ms[SL_STAGE_FRAME] =
                draw->before_ms + report->late.work_ms + draw->figures.draw_ms;
            report->overdraw = draw->figures.overdraw;
            report->coverage = draw->figures.coverage;
            break;
        }
    }
    return true;
}
