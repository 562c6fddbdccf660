/* What the viewer saves: flights as camera paths, and screenshots. No file is ever replaced. */
#ifndef SL_VIEW_RECORDER_H
#define SL_VIEW_RECORDER_H

#include "app/camera_path.h"
#include "app/view/window.h"

/* Start it zeroed. */
typedef struct sl_recorder {
    sl_camera_path path; /* it has keyframes while it records */
    double start_s;
} sl_recorder;

bool sl_recorder_start(sl_recorder *recorder, const sl_camera *camera, double time_s,
                       sl_error *error);

/* Notes a frame's pose, which the camera took `step_s` to reach. False once the path is full. */
bool sl_recorder_add(sl_recorder *recorder, const sl_camera *camera, double time_s, double step_s);

/* These give the name of the file that they made. A flight that could not be saved goes on. */
bool sl_recorder_save(sl_recorder *recorder, const char *folder, char path[PATH_MAX],
                      sl_error *error);
bool sl_screenshot_save(const sl_window *window, const char *folder, char path[PATH_MAX],
                        sl_error *error);

#endif
