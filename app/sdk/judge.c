/* The rules that the core does not check in every frame, as that would take too long. */
#include "app/sdk/spy.h"
#include "app/sdk/trial.h"
#include "base/hash.h"
#include "base/vec3d.h"

#include <glad/gl.h>
#include <inttypes.h>
#include <splatloom/sorting.h>
#include <splatloom/splat.h>
#include <stdlib.h>

#define REQUIRED_DB 40.0

/* Of a key's size: what another order of the same sums, or fused ones, can make of it. */
#define ROUNDING 1e-6F

static void digest(sl_trip *trip, uint64_t value) { trip->digest = sl_hash(trip->digest, value); }

/* A thinned list owes only the slots that are multiples of its stride. */
static bool judge_culling(sl_trip *trip, const sl_listing *listing, uint32_t stride,
                          sl_error *error) {
    sl_listing whole = *listing;
    uint32_t *slots = calloc((size_t)listing->page_count * SL_PAGE_SPLATS + 1, sizeof *slots);
    bool ok = slots || SL_NO_MEMORY(error);
    whole.slots = slots;
    for (uint32_t i = 0; ok && i < listing->count; i++) {
        slots[i] = listing->slots[i];
        ok = slots[i] % stride == 0 ||
             SL_FAIL(error, "kept slot %u, which is no multiple of the stride", slots[i]);
    }
    for (uint32_t i = 0; ok && i < listing->page_count * SL_PAGE_SPLATS; i++) {
        if (i % stride &&
            i % SL_PAGE_SPLATS < listing->pool->info[listing->pages[i / SL_PAGE_SPLATS]].count) {
            slots[whole.count++] =
                listing->pages[i / SL_PAGE_SPLATS] * SL_PAGE_SPLATS + i % SL_PAGE_SPLATS;
        }
    }
    sl_audit *audit = &trip->trial->audit;
    const sl_audit before = *audit;
    ok = ok && sl_audit_add(audit, &whole, error) &&
         (audit->dropped == before.dropped || sl_spy_is_approximate() ||
          SL_FAIL(error, "dropped %" PRIu64 " of the %" PRIu64 " splats that reach the picture",
                  audit->dropped - before.dropped, audit->shown - before.shown));
    free(slots);
    return ok;
}

/* How many splats come after one that is farther. */
static uint32_t count_misordered(const sl_listing *listing, sl_metric metric) {
    const float *anchor = listing->view->anchor;
    uint32_t count = 0;
    float farthest = -INFINITY;
    for (uint32_t i = 0; i < listing->count; i++) {
        float centre[3];
        sl_slot_centre(listing->pool, listing->slots[i], centre);
        const float key = sl_sort_key(listing->view, metric, centre);
        const float slack =
            ROUNDING * (metric == SL_METRIC_RADIAL
                            ? key
                            : fabsf(centre[0] - anchor[0]) + fabsf(centre[1] - anchor[1]) +
                                  fabsf(centre[2] - anchor[2]));
        count += key + slack < farthest;
        farthest = fmaxf(farthest, key - slack);
    }
    return count;
}

/* Splats with one centre are equals by any arithmetic. */
static bool keeps_equals(const sl_listing *listing, sl_error *error) {
    for (uint32_t i = 1; i < listing->count; i++) {
        const uint32_t *pair = &listing->slots[i - 1];
        float centres[2][3];
        sl_slot_centre(listing->pool, pair[0], centres[0]);
        sl_slot_centre(listing->pool, pair[1], centres[1]);
        if (pair[0] > pair[1] && pair[0] / SL_PAGE_SPLATS == pair[1] / SL_PAGE_SPLATS &&
            sl_same_vector(centres[0], centres[1])) {
            return SL_FAIL(error, "swapped slots %u and %u, which are equally far", pair[1],
                           pair[0]);
        }
    }
    return true;
}

/* Either metric will do, if it is the same throughout. */
static bool judge_sorting(sl_trip *trip, const sl_listing *listing, sl_error *error) {
    const uint32_t counts[] = {count_misordered(listing, SL_METRIC_DEPTH),
                               count_misordered(listing, SL_METRIC_RADIAL)};
    const uint32_t least = counts[0] < counts[1] ? counts[0] : counts[1];
    trip->metrics_broken |= (counts[0] > 0) | (uint32_t)(counts[1] > 0) << 1;
    trip->trial->sorted += listing->count;
    trip->trial->misordered += least;
    return sl_spy_is_approximate() ||
           ((trip->metrics_broken != 3 ||
             SL_FAIL(error, "%u of %u splats come after a farther one%s", least, listing->count,
                     trip->frames_done > 1 ? "; if its sort is right, its voided_by is not"
                                           : "")) &&
            keeps_equals(listing, error));
}

static double psnr_of(const sl_picture *picture, const sl_picture *reference) {
    return sl_quality_add(&(sl_quality){0}, picture, reference);
}

static bool draw_reference(const sl_trip *trip, const sl_listing *listing, uint32_t count,
                           uint8_t *rgb, sl_error *error) {
    const sl_raster *raster = trip->trial->reference->plugin->vtable;
    sl_draw_request request = {
        listing->view, listing->pool, {0, listing->slots, count}, sl_spy_splat_scale()};
    memcpy(request.background, sl_trip_background, sizeof request.background);
    return raster->draw(trip->trial->reference->self, &request, error) &&
           raster->figures(trip->trial->reference->self, true, &(sl_draw_figures){0}) &&
           raster->read(trip->trial->reference->self, rgb, error);
}

static bool judge_texture(const sl_trip *trip, GLuint texture, sl_picture *shown, sl_error *error) {
    const sl_gl_loader loader = sl_headless_acquire(&trip->trial->app->gl, error);
    float *rgba = calloc((size_t)shown->width * shown->height, 4 * sizeof *rgba);
    GladGLContext gl;
    const bool ok = loader && ((rgba && gladLoadGLContext(&gl, loader)) || SL_NO_MEMORY(error));
    if (ok) {
        GLuint framebuffer;
        gl.GenFramebuffers(1, &framebuffer);
        gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
        gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture,
                                0);
        gl.ReadPixels(0, 0, (GLsizei)shown->width, (GLsizei)shown->height, GL_RGBA, GL_FLOAT, rgba);
        gl.DeleteFramebuffers(1, &framebuffer);
    }
    for (size_t i = 0; ok && i < (size_t)3 * shown->width * shown->height; i++) {
        const size_t row = shown->height - 1 - i / 3 / shown->width;
        const float value = rgba[4 * (row * shown->width + i / 3 % shown->width) + i % 3];
        shown->rgb[i] = (uint8_t)lroundf(255 * sl_clamp(value, 0, 1));
    }
    free(rgba);
    return ok && (psnr_of(shown, &trip->picture) >= REQUIRED_DB ||
                  SL_FAIL(error, "its texture is not the picture that it reads, bottom row first"));
}

/* Even an approximate picture must be nearer to the right one than the bare background is. */
static bool compare_picture(sl_trip *trip, const sl_listing *listing, sl_picture others[2],
                            sl_error *error) {
    if (!draw_reference(trip, listing, listing->count, others[0].rgb, error) ||
        !draw_reference(trip, listing, 0, others[1].rgb, error)) {
        return false;
    }
    const double psnr = sl_quality_add(&trip->trial->quality, &trip->picture, &others[0]);
    const double bare = psnr_of(&others[1], &others[0]);
    return psnr >= REQUIRED_DB ||
           (sl_spy_is_approximate()
                ? psnr > bare || (listing->count > 0 && bare > REQUIRED_DB / 2) ||
                      SL_FAIL(error, "its picture scores %.1f dB, and the bare background %.1f",
                              psnr, bare)
                : SL_FAIL(error, "its picture scores %.1f dB against the exact one, not %.0f", psnr,
                          REQUIRED_DB));
}

static bool judge_raster(sl_trip *trip, const sl_frame *frame, const sl_frame_report *report,
                         const sl_listing *listing, sl_error *error) {
    if (report->stage_ms[SL_STAGE_DRAW] < 0 || report->overdraw < 0 || report->coverage < 0 ||
        report->coverage > 1) {
        return SL_FAIL(error, "its figures are negative, or its coverage is above 1");
    }
    if (!sl_picture_read(&trip->picture, trip->session, &frame->camera, error)) {
        return sl_trip_excuses(trip, error);
    }
    const size_t bytes = (size_t)3 * frame->camera.width * frame->camera.height;
    uint8_t *rgb = calloc(2, bytes);
    if (!rgb) {
        return SL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < bytes; i++) {
        digest(trip, trip->picture.rgb[i]);
    }
    sl_picture others[2] = {{rgb, frame->camera.width, frame->camera.height},
                            {rgb + bytes, frame->camera.width, frame->camera.height}};
    const GLuint texture = sl_session_texture(trip->session);
    const bool ok =
        (frame->shading != SL_SHADE_COLOUR || compare_picture(trip, listing, others, error)) &&
        (!texture || judge_texture(trip, texture, &others[0], error));
    free(rgb);
    return ok;
}

static bool judge_page(sl_trip *trip, const sl_listing *listing, uint32_t page, uint32_t id,
                       sl_error *error) {
    const sl_page *splats = sl_pool_page(listing->pool, page);
    for (uint32_t i = 0; i < listing->pool->info[page].count; i++) {
        const float centre[3] = {splats->x[i], splats->y[i], splats->z[i]};
        if (!sl_centre_valid(centre) || !isfinite(sl_radius_unpack(splats->radius[i]))) {
            return SL_FAIL(error, "tile %u has a splat that was not written, or is not finite", id);
        }
        sl_packed_splat packed = {{centre[0], centre[1], centre[2]},
                                  splats->radius[i],
                                  splats->opacity[i],
                                  splats->shape[i]};
        uint64_t words[4];
        memcpy(words, &packed, sizeof words);
        digest(trip, sl_hash(sl_hash(words[0], words[1]), sl_hash(words[2], words[3])));
    }
    return sl_bounds_hold(&sl_scene_describe(trip->scene)->tiles[id].bounds,
                          &listing->pool->info[page].bounds) ||
           SL_FAIL(error, "tile %u has splats outside its bounds, or of a larger radius", id);
}

/* The pages are those of the drawn tiles, in the order of their ids. */
static bool judge_tiles(sl_trip *trip, const sl_listing *listing, sl_error *error) {
    const sl_scene_info *scene = sl_scene_describe(trip->scene);
    const uint32_t *page = listing->pages;
    bool ok = true;
    for (uint32_t id = 0; ok && id < scene->tile_count; id++) {
        const bool is_drawn = sl_session_tile(trip->session, id) >= SL_TILE_STAND_IN;
        for (uint32_t i = 0; ok && is_drawn && i < sl_pages_for(scene->tiles[id].splat_count);
             i++) {
            ok = judge_page(trip, listing, *page++, id, error);
        }
    }
    return ok;
}

static bool judge_events(sl_trip *trip, const sl_frame_report *report, sl_error *error) {
    for (const sl_event *event = report->events; event < report->events + report->event_count;
         event++) {
        digest(trip, (uint64_t)event->tile << 8 | event->type);
        if (event->type == SL_EVENT_DROPPED && !event->of_earlier_scene &&
            strcmp(event->reason, "identity") == 0) {
            return SL_FAIL(error, "finished a request for tile %u twice, or changed its ticket",
                           event->tile);
        }
        if (event->type == SL_EVENT_FAILED && strcmp(event->reason, "link") != 0 &&
            !trip->may_fail) {
            return SL_FAIL(error, "could not load tile %u", event->tile);
        }
    }
    return true;
}

bool sl_judge_frame(sl_trip *trip, const sl_frame *frame, const sl_frame_report *report,
                    sl_error *error) {
    const sl_kind kind = trip->trial->plugin->kind;
    if (!judge_events(trip, report, error)) {
        return false;
    }
    if (kind < SL_CULLING || trip->is_unjudged) {
        return true;
    }
    sl_listing listing;
    if (!sl_session_list(trip->session, &listing, error)) {
        return sl_trip_excuses(trip, error);
    }
    if (report->splats != listing.count) {
        return SL_FAIL(error, "its device counted %u splats in a list of %u", report->splats,
                       listing.count);
    }
    for (uint32_t i = 0; i < listing.count; i++) {
        digest(trip, listing.slots[i]);
    }
    /* A list that stands in for a late one is not meant to be right, nor an async one in order. */
    const bool is_current = report->frame_state == SL_FRAME_STABLE;
    switch (kind) {
    case SL_CULLING:
        return !is_current || judge_culling(trip, &listing, report->stride, error);
    case SL_SORTING:
        return !is_current || trip->is_async || judge_sorting(trip, &listing, error);
    case SL_RASTER:
        return !report->drawn || judge_raster(trip, frame, report, &listing, error);
    default:
        return !is_current || trip->is_async || judge_tiles(trip, &listing, error);
    }
}
