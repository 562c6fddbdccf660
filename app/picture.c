#include "app/picture.h"

#include "base/units.h"

#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <zlib.h>

/* Nothing is timed, so the clock may stride through any link's delays. */
#define WAIT_STEP_S 60.0

bool sl_picture_read(sl_picture *picture, sl_session *session, const sl_camera *camera,
                     sl_error *error) {
    if (!picture->rgb || picture->width != camera->width || picture->height != camera->height) {
        free(picture->rgb);
        *picture = (sl_picture){malloc((size_t)camera->width * camera->height * 3), camera->width,
                                camera->height};
    }
    return picture->rgb ? sl_session_read(session, picture->rgb, error) : SL_NO_MEMORY(error);
}

bool sl_explain_unsatisfiable(const sl_frame_report *report, sl_error *error) {
    return SL_FAIL(error,
                   "%s: not even the coarsest level fits; that takes a budget of %" PRIu64
                   " bytes (%s) and max_splats of %" PRIu64,
                   sl_budget_state_name(report->state), report->smallest_budget_bytes,
                   sl_bytes_label((double)report->smallest_budget_bytes).text,
                   report->smallest_max_splats);
}

bool sl_explain_unloadable(uint32_t tiles, sl_error *error) {
    return SL_FAIL(
        error,
        "%u tile%s in view could not be loaded: the data is missing or corrupt, or every "
        "try failed. Coarser tiles were drawn where there are any",
        tiles, tiles == 1 ? "" : "s");
}

bool sl_picture_take(sl_picture *picture, sl_session *session, sl_frame *frame,
                     sl_frame_report *report, const sl_hooks *hooks, sl_error *error) {
    frame->skip_drawing = true;
    /* Where tiles are lost, the stand-ins come nearer to them with each frame that has events. The
     * clock stands still for those, or the retries would never end. */
    report->loading_tiles = 1;
    do {
        frame->time_s += report->loading_tiles > 0 || !report->is_final ? WAIT_STEP_S : 0;
        if (!sl_session_frame(session, frame, report, error)) {
            return false;
        }
        if (hooks) {
            hooks->progress(hooks->user, "loading and drawing",
                            1 - (double)report->missing_bytes /
                                    fmax((double)report->wanted_bytes, 1));
        }
        const sl_summary summary = sl_session_summary(session);
        if (!sl_counters_check(&summary.counters, error)) {
            return false;
        }
    } while (report->loading_tiles > 0 || !report->is_final ||
             (report->unloadable_tiles > 0 && report->event_count > 0));
    if (report->state == SL_BUDGET_UNSATISFIABLE) {
        return sl_explain_unsatisfiable(report, error);
    }
    frame->skip_drawing = false;
    return sl_session_frame(session, frame, report, error) &&
           sl_picture_read(picture, session, &frame->camera, error) &&
           sl_session_figures(session, report, true);
}

_Noreturn static void fail_png(png_structp writer, const char *message) {
    (void)SL_FAIL((sl_error *)png_get_error_ptr(writer), "cannot make a PNG: %s", message);
    png_longjmp(writer, 1);
}

/* Splats leave few exact repeats to find, and looking for them would take longer than drawing. */
static bool write_png(png_structp writer, png_infop info, const sl_picture *picture, FILE *out) {
    if (setjmp(png_jmpbuf(writer))) {
        return false;
    }
    png_init_io(writer, out);
    png_set_filter(writer, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_set_compression_strategy(writer, Z_RLE);
    png_set_IHDR(writer, info, picture->width, picture->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_set_sRGB(writer, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(writer, info);
    for (size_t row = 0; row < picture->height; row++) {
        png_write_row(writer, picture->rgb + 3 * row * picture->width);
    }
    png_write_end(writer, info);
    return true;
}

bool sl_picture_png(const sl_picture *picture, sl_buffer *png, sl_error *error) {
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail_png, NULL);
    png_infop info = png_create_info_struct(writer);
    const bool ok = (info || SL_NO_MEMORY(error)) && sl_buffer_open(png, error) &&
                    write_png(writer, info, picture, png->stream) && sl_buffer_close(png, error);
    png_destroy_write_struct(&writer, &info);
    return ok;
}
