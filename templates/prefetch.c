/* A prefetcher. splatloom/prefetch.h has the contract. */
#include <splatloom/prefetch.h>

enum { FRAMES };
static const sl_param params[] = {
    [FRAMES] = {"frames", SL_PARAM_NUMBER, "15", 0, 600, .help = "How far ahead to look."},
    {0},
};

/* Without a `create`, `self` is the parameters. */
static uint32_t choose(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    (void)urgent_count;
    if (request->view_count < 2) {
        return 0;
    }
    const double frames = ((const sl_value *)self)[FRAMES].number;
    const sl_camera *before = &request->views[1].camera;
    sl_camera ahead = request->views[0].camera;
    for (uint32_t axis = 0; axis < 3; axis++) {
        ahead.eye[axis] += frames * (ahead.eye[axis] - before->eye[axis]);
        ahead.target[axis] += frames * (ahead.target[axis] - before->target[axis]);
    }
    sl_view view;
    const uint32_t *wanted;
    const uint32_t count = request->demand(request, &ahead, &view, &wanted);
    memcpy(tiles, wanted, count * sizeof *tiles);
    return count;
}

static const sl_prefetch vtable = {.choose = choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_PREFETCH, vtable),
    .name = "@NAME@",
    .summary = "Loads what the camera will want if it repeats its last step.",
    .params = params,
};
