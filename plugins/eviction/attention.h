/* Where a user is likely to look soon, from how they have moved so far.
 *
 * A tile is wanted when the eye is near enough to refine its parent, too far to refine the tile
 * itself, and turned toward it. The model weighs that at a few stations: where the user stands, and
 * places ahead on their way. It counts ground covered and angles turned, never time, so it holds at
 * any speed and a still camera changes nothing. */
#ifndef SL_ATTENTION_H
#define SL_ATTENTION_H

#include <splatloom/tile.h>

enum { SL_STATIONS = 4 };

/* Start it zeroed. Angles are about the camera's `up`, and grow to the right. */
typedef struct sl_attention {
    sl_view view;                    /* the latest */
    float up[3], ahead[3], right[3]; /* the last two are level */
    float slope;                     /* of the line of sight */
    float reach; /* the unit of distance: how far off tiles are when they become wanted */
    uint32_t sample_count;
    double odometer; /* reaches covered and angles turned, added up */

    float course[3], facing[3];       /* where they go, and where they look as they go */
    float walking_now, walking_usual; /* the share of the odometer that was not turning */
    float yaw, turning;               /* the latter is -1 or 1 */
    float farthest_yaw;               /* of the turn under way */
    struct {
        float yaw, trust;
    } limits[2]; /* where they last turned back, on the left and on the right */

    float places[3][SL_STATIONS], heading[3];
    float aside[SL_STATIONS]; /* how much a tile counts that is not ahead of the station */
} sl_attention;

/* For every frame, and then for each tile that it newly wants. */
void sl_attention_watch(sl_attention *attention, const sl_view *view);
void sl_attention_sample(sl_attention *attention, const sl_tile *tile);

/* How likely a tile is to be wanted soon, on a scale of its own. `parent` is the tile with splats
 * above it, or NULL. */
float sl_attention_chance(const sl_attention *attention, const sl_tile *tile, const sl_tile *parent,
                          float detail_px);

#endif
