/* One variant on one scene, with its own budget: a window, or half of one. */
#ifndef SL_VIEW_PANE_H
#define SL_VIEW_PANE_H

#include "app/experiment.h"
#include "app/picture.h"
#include "app/view/painter.h"

enum { SL_KEPT_EVICTIONS = 32, SL_KEPT_DROPS = 6 };

typedef struct sl_pane {
    const sl_run_plan *plan;
    char *source;
    sl_settings *settings;            /* that it was opened with */
    sl_settings *swapped[SL_ADAPTER]; /* by kind: those of a plugin chosen since, or NULL */
    cJSON *config;                    /* with those plugins */
    sl_scene *scene;
    uint64_t peak_demand_bytes; /* if the budget needs it */
    uint32_t adapter_tried;     /* the number, from 1, of the last that a key chose in vain */
    sl_session *session;

    sl_frame_report report; /* of the last frame; its events are gone */
    sl_frame_report
        awaited[2]; /* the oldest and the latest frame whose figures are still to come */
    uint32_t awaited_count;
    uint32_t splats;                           /* in the latest frame drawn */
    double stage_ms[SL_STAGE_COUNT], overdraw; /* the latest that were measured */
    sl_event evictions[SL_KEPT_EVICTIONS];     /* rings */
    sl_drop drops[SL_KEPT_DROPS];
    uint64_t eviction_count, drop_count;

    sl_box box;         /* in the window */
    GLuint texture;     /* with its picture, or 0 before the first */
    sl_picture picture; /* its size and, for a raster without a texture, its pixels, */
    GLuint copy;        /* which are copied here */
    bool has_failed;    /* its last frame */
} sl_pane;

/* A pane is made in three steps, from a variant's config or one made from that. The second opens
 * the scene, and is for another thread. Close it after a failure too. Closing accepts zeroes, and
 * leaves them. */
bool sl_pane_prepare(sl_pane *pane, sl_context *context, const sl_run_plan *plan,
                     const cJSON *config, const char *source, sl_error *error);
bool sl_pane_open(sl_pane *pane, sl_error *error);
bool sl_pane_start(sl_pane *pane, sl_error *error);
void sl_pane_close(sl_pane *pane, const GladGLContext *gl);

/* Puts in the plugin of a kind, other than the adapter, that `config` chooses. That is the pane's
 * own but for this choice. After a failure, the pane is as it was. */
bool sl_pane_swap(sl_pane *pane, sl_context *context, sl_kind kind, const cJSON *config,
                  sl_error *error);

/* A pose with the variant's lens and the size of the pane's box. */
sl_camera sl_pane_camera(const sl_pane *pane, const sl_camera *pose);

/* Its view. False if the pose is out of bounds. */
bool sl_pane_view(const sl_pane *pane, const sl_camera *pose, sl_view *view);

/* The point of the scene that shows at a place in the window. False if there is none. */
bool sl_pane_pick(const sl_pane *pane, const double px[2], double point[3]);

/* One frame, whose cameras are such poses. */
bool sl_pane_step(sl_pane *pane, const GladGLContext *gl, sl_frame frame, sl_error *error);

/* Whether the picture is about to get better, and whether anything at all is under way. */
bool sl_pane_is_sharpening(const sl_pane *pane);
bool sl_pane_is_busy(const sl_pane *pane);

#endif
