/* Draws a scene inside your own OpenGL program. Link splatloom::embed.
 *
 * Each call but sl_embed_scene needs the same context to be current, of OpenGL 4.3 or later, and
 * leaves its state as it found it; docs/embedding.md has the limits of that. One thread at a time
 * may use an sl_embed. */
#ifndef SPLATLOOM_EMBED_H
#define SPLATLOOM_EMBED_H

#include <splatloom/splatloom.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_embed sl_embed;

typedef struct sl_embed_params {
    const char *scene;    /* as the command takes it: a file, a folder or a URL */
    sl_gl_loader loader;  /* such as glfwGetProcAddress */
    const char *settings; /* NULL, or JSON over the defaults of `splatloom view` */

    /* Optional, and as in sl_hooks. */
    void *user;
    void (*log)(void *user, const char *plugin, const char *message);
    void (*progress)(void *user, const char *work, double fraction);
} sl_embed_params;

/* Returns once the scene is open; its tiles arrive over the frames that follow. */
SL_EXPORT sl_embed *sl_embed_create(const sl_embed_params *params, sl_error *error);
SL_EXPORT void sl_embed_destroy(sl_embed *embed); /* accepts NULL */

SL_EXPORT const sl_scene_info *sl_embed_scene(const sl_embed *embed);

/* sl_session_frame, whose picture then fills the viewport of the bound draw framebuffer. It is
 * opaque, and goes to the first draw buffer only. The camera's width and height are not read: they
 * are the viewport's. If that is empty, nothing happens, and the report is all zeros. */
SL_EXPORT bool sl_embed_draw(sl_embed *embed, const sl_frame *frame, sl_frame_report *report,
                             sl_error *error);

/* For any other call on the session, such as sl_session_set_budget, which must come between these
 * two: the first puts your GL state aside, and the second brings it back. They do not nest. */
SL_EXPORT sl_session *sl_embed_enter(sl_embed *embed);
SL_EXPORT void sl_embed_leave(sl_embed *embed);

#ifdef __cplusplus
}
#endif

#endif
