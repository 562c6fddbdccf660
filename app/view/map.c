/* The tiles from above, coloured by what is holding each. */
#include "app/ground.h"
#include "app/view/viewer.h"

#define EVICTED_COLOUR 0xff4545ffU

/* How much more than the scene's focus the map shows. */
#define MARGIN 1.2

/* In the order of painting, so that what matters most is on top. */
static const struct {
    const char *name;
    sl_tile_status status;
    uint32_t colour;
} kinds[] = {
    {"pinned", SL_TILE_PINNED, 0xd8d8d8ff},         {"cached", SL_TILE_CACHED, 0x5b7fa6ff},
    {"prefetched", SL_TILE_PREFETCHED, 0xb07cffff}, {"stand-in", SL_TILE_STAND_IN, 0x2ad4d4ff},
    {"drawn", SL_TILE_DRAWN, 0x52d273ff},           {"waiting", SL_TILE_MISSING, 0xff8a3dff},
    {"loading", SL_TILE_LOADING, 0xffe14dff},       {"lost", SL_TILE_LOST, 0xff4dd2ff}};

enum { KIND_COUNT = sizeof kinds / sizeof *kinds, ATTEMPTS = 8 };

/* Two of the scene's axes, as the screen's right and down. */
typedef struct plan {
    uint32_t axes[2];
    double middle[2]; /* from the scene's origin */
    double px_per_unit[2];
    sl_box box;
} plan;

/* It is to stand to the left of `legend`, at this share of its full size. */
static plan make_plan(const sl_viewer *viewer, const sl_pane *pane, sl_box legend, double share) {
    const sl_scene_info *scene = sl_scene_describe(pane->scene);
    const sl_ground ground = sl_ground_of(scene, viewer->camera.up);
    double extent[3];
    sl_add_scaled(scene->focus_max, -1, scene->focus_min, extent);
    plan map = {{ground.axes[0], ground.axes[1]}};
    const double least = sl_viewer_scene_size(viewer) / 10;
    const double spans[2] = {MARGIN * fmax(extent[map.axes[0]], least),
                             MARGIN * fmax(extent[map.axes[1]], least)};
    const double room = pane->box.width - legend.width - 2 * sl_painter_gap(viewer->painter);
    const double scale = share * fmin(fmin(0.6 * pane->box.height, room) / spans[0],
                                      fmax(0.3 * pane->box.height, legend.height) / spans[1]);
    map.box.width = roundf((float)(scale * spans[0]));
    map.box.height = fmaxf(legend.height, roundf((float)(scale * spans[1])));
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t axis = map.axes[i];
        map.middle[i] = scene->focus_min[axis] + extent[axis] / 2 - scene->origin[axis];
    }
    map.px_per_unit[0] = scale;
    map.px_per_unit[1] = ground.grows_upward ? -scale : scale;
    return map;
}

/* Where room is short, the legend goes first, and then the map shrinks. */
static bool place_map(const sl_viewer *viewer, const sl_pane *pane, const sl_panel *legend,
                      plan *map) {
    sl_painter *painter = viewer->painter;
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        const sl_box key =
            attempt == 0 ? sl_panel_measure(painter, legend, pane->box) : (sl_box){0};
        *map = make_plan(viewer, pane, key, attempt == 0 ? 1 : pow(0.8, attempt - 1));
        sl_box both = {0, 0, map->box.width + key.width, map->box.height};
        if (map->box.width >= key.width / 2 && sl_painter_place(painter, &both, pane->box, 1, 1)) {
            map->box.x = both.x;
            map->box.y = both.y;
            if (attempt == 0) {
                sl_paint_panel_at(painter, legend, pane->box,
                                  (sl_box){both.x + map->box.width,
                                           both.y + both.height - key.height, key.width,
                                           key.height});
            }
            return true;
        }
    }
    return false;
}

/* What lies outside the map is held to its edge. */
static void place(const plan *map, const float point[3], float px[2]) {
    const float corner[2] = {map->box.x, map->box.y};
    const float size[2] = {map->box.width, map->box.height};
    for (uint32_t i = 0; i < 2; i++) {
        const double from_middle = (point[map->axes[i]] - map->middle[i]) * map->px_per_unit[i];
        px[i] = corner[i] + (float)round(fmin(fmax(size[i] / 2 + from_middle, 0), size[i]));
    }
}

static void paint_tile(sl_painter *painter, const plan *map, const sl_tile *tile, uint32_t colour,
                       uint32_t fill_alpha) {
    float a[2];
    float b[2];
    place(map, tile->bounds.min, a);
    place(map, tile->bounds.max, b);
    const sl_box box = {fminf(a[0], b[0]), fminf(a[1], b[1]), fabsf(a[0] - b[0]),
                        fabsf(a[1] - b[1])};
    sl_paint_box(painter, box, (colour & ~0xffU) | fill_alpha);
    sl_paint_outline(painter, box, colour);
}

/* The edges of the view, at half its height. */
static void paint_camera(sl_painter *painter, const plan *map, const sl_view *view,
                         uint32_t colour) {
    float eye[2];
    place(map, view->eye, eye);
    for (int32_t side = -1; side <= 1; side += 2) {
        float end[2];
        for (uint32_t i = 0; i < 2; i++) {
            const uint32_t axis = map->axes[i];
            const float ray =
                view->forward[axis] + (float)side * view->tan_half_fov[0] * view->right[axis];
            end[i] = eye[i] + (map->px_per_unit[i] < 0 ? -ray : ray) * 5 * sl_painter_gap(painter);
        }
        sl_paint_line(painter, eye, end, colour);
    }
    const float half = 3 * sl_painter_unit(painter);
    sl_paint_box(painter, (sl_box){eye[0] - half, eye[1] - half, 2 * half, 2 * half}, colour);
}

void sl_map_paint(const sl_viewer *viewer, const sl_pane *pane) {
    const sl_scene_info *scene = sl_scene_describe(pane->scene);
    sl_painter *painter = viewer->painter;
    uint32_t counts[SL_TILE_STATUS_COUNT] = {0};
    for (uint32_t id = 0; id < scene->tile_count; id++) {
        counts[sl_session_tile(pane->session, id)]++;
    }
    sl_panel legend;
    legend.count = 0;
    for (uint32_t i = 0; i < KIND_COUNT; i++) {
        sl_panel_add(&legend, SL_WHITE, kinds[i].colour, "%-10s%5u", kinds[i].name,
                     counts[kinds[i].status]);
    }
    sl_panel_add(&legend, SL_WHITE, EVICTED_COLOUR, "just evicted");
    plan map;
    if (!place_map(viewer, pane, &legend, &map)) {
        return;
    }
    sl_paint_clip(painter, map.box);
    sl_paint_box(painter, map.box, SL_BACKDROP);
    for (uint32_t i = 0; i < KIND_COUNT; i++) {
        for (uint32_t id = 0; counts[kinds[i].status] > 0 && id < scene->tile_count; id++) {
            if (sl_session_tile(pane->session, id) == kinds[i].status) {
                paint_tile(painter, &map, &scene->tiles[id], kinds[i].colour, i == 0 ? 0 : 0x48);
            }
        }
    }
    for (uint64_t i = 0; i < pane->eviction_count && i < SL_KEPT_EVICTIONS; i++) {
        const uint32_t id = pane->evictions[i].tile;
        if (sl_session_tile(pane->session, id) == SL_TILE_ABSENT) {
            paint_tile(painter, &map, &scene->tiles[id], EVICTED_COLOUR, 0);
        }
    }
    sl_view view;
    if (viewer->is_frozen && sl_pane_view(pane, &viewer->frozen, &view)) {
        paint_camera(painter, &map, &view, SL_AMBER);
    }
    if (sl_pane_view(pane, &viewer->camera, &view)) {
        paint_camera(painter, &map, &view, SL_WHITE);
    }
}
