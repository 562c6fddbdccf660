/* RGB pictures: getting one from a session, and saving it. */
#ifndef SL_APP_PICTURE_H
#define SL_APP_PICTURE_H

#include "app/output.h"

#include <splatloom/splatloom.h>

/* Start it zeroed, and free `rgb` at the end. */
typedef struct sl_picture {
    uint8_t *rgb;
    uint32_t width, height;
} sl_picture;

/* The session's last picture, which `camera` took. */
bool sl_picture_read(sl_picture *picture, sl_session *session, const sl_camera *camera,
                     sl_error *error);

/* Holds frame->camera still, moving frame->time_s on, until nothing more will load, and then
 * takes the picture. `report` is that of the frame drawn. `hooks` is NULL, or hears how far it is.
 */
bool sl_picture_take(sl_picture *picture, sl_session *session, sl_frame *frame,
                     sl_frame_report *report, const sl_hooks *hooks, sl_error *error);

/* The errors for a report with the state SL_BUDGET_UNSATISFIABLE, and with unloadable_tiles. Always
 * false. */
bool sl_explain_unsatisfiable(const sl_frame_report *report, sl_error *error);
bool sl_explain_unloadable(uint32_t tiles, sl_error *error);

bool sl_picture_png(const sl_picture *picture, sl_buffer *png, sl_error *error);

#endif
