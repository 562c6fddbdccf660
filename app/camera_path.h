/* Where the camera is in each frame: a built-in path fitted to the scene, or keyframes. */
#ifndef SL_APP_CAMERA_PATH_H
#define SL_APP_CAMERA_PATH_H

#include <cJSON.h>
#include <splatloom/splatloom.h>

typedef struct sl_keyframe {
    double time_s;
    double eye[3], target[3];
    double up[3]; /* its own, or 0,0,0 */
} sl_keyframe;

/* Start it zeroed. */
typedef struct sl_camera_path {
    uint32_t built_in;      /* used if there are no keyframes */
    sl_keyframe *keyframes; /* in order of time */
    uint32_t keyframe_count;
    double up[3];   /* the file's, or 0,0,0 */
    double fov_deg; /* the file's, or 0 */
    uint64_t seed;  /* for a built-in path with chance in it */
    bool keeps_up;  /* the camera's, whatever the keyframes say */
} sl_camera_path;

/* `name` is a built-in path or a file. Free it after a failure too. */
bool sl_camera_path_open(sl_camera_path *path, const char *name, sl_error *error);
void sl_camera_path_free(sl_camera_path *path);

/* Sets the eye and target of one frame of `frames`, and `up` if the keyframes have their own. The
 * camera's `up` and lens must be set. */
void sl_camera_path_pose(const sl_camera_path *path, const sl_scene_info *scene, uint32_t frame,
                         uint32_t frames, sl_camera *camera);

/* A first look at a scene: its own viewpoint, or all of it from the front. Needs the same. */
void sl_camera_overview(const sl_scene_info *scene, sl_camera *camera);

/* poses.c: the 3DGS trainer's cameras.json, and nerfstudio's camera paths. */
bool sl_poses_recognise(const cJSON *json);
bool sl_poses_read(sl_camera_path *path, const cJSON *json, sl_error *error);

/* keyframes.c */
bool sl_keyframes_load(sl_camera_path *path, const char *file, sl_error *error);
void sl_keyframes_write(const sl_camera_path *path, FILE *out);
double sl_keyframes_duration_s(const sl_camera_path *path);
void sl_keyframes_pose(const sl_camera_path *path, double progress, sl_camera *camera);

#endif
