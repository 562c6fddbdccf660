/* Plugins that are rebuilt while the window is open. Their files are polled, since a build may
 * replace the very folder that a watch would be on. */
#include "app/sdk/sdk.h"
#include "app/view/viewer.h"
#include "base/file.h"
#include "base/hash.h"

/* A linker may give a file its full size first, so it must also be loaded elsewhere to be safe. */
static bool reload(sl_viewer *viewer, uint32_t index, const char *path, sl_error *error) {
    const uint64_t stamp = sl_file_stamp(path);
    sl_plugin_file file;
    return sl_sdk_try_loading(path, error) &&
           (sl_file_stamp(path) == stamp || SL_FAIL(error, "%s is still being written", path)) &&
           sl_context_reload(viewer->context, index, error) &&
           sl_context_plugin(viewer->context, index, &file) &&
           sl_panes_renew_plugin(viewer, &file, error);
}

bool sl_reload_poll(sl_viewer *viewer) {
    uint64_t stamp = 0;
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(viewer->context, i, &file); i++) {
        stamp = file.is_bundled ? stamp : sl_hash(stamp, sl_file_stamp(file.path));
    }
    if (stamp != viewer->files_stamp) {
        viewer->files_stamp = stamp;
        viewer->reload_s = viewer->time_s + SL_WAKE_S;
    } else if (viewer->time_s >= viewer->reload_s) {
        viewer->reload_s = INFINITY;
        for (uint32_t i = 0; sl_context_plugin(viewer->context, i, &file); i++) {
            if (viewer->opening.is_under_way) {
                viewer->reload_s = viewer->time_s;
                break;
            }
            const uint64_t now = file.is_bundled ? 0 : sl_file_stamp(file.path);
            sl_error error;
            if (now == 0 || now == file.stamp) {
                continue;
            }
            if (reload(viewer, i, file.path, &error)) {
                sl_viewer_say(viewer, true, "reloaded %s", file.path);
            } else {
                sl_viewer_say(viewer, true, "kept the old plugin: %s", error.message);
            }
        }
    }
    return stamp != 0;
}
