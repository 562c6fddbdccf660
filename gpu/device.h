/* The GL device (splatloom/device.h): what the GL plugins of one session share. */
#ifndef SL_GPU_DEVICE_H
#define SL_GPU_DEVICE_H

#include "gpu/colour_cache.h"
#include "gpu/gauge.h"
#include "gpu/pool_copy.h"
#include "gpu/target.h"

#include <splatloom/device.h>

enum { SL_MAX_BUFFER_BYTES = 1 << 30 };
#define SL_MAX_BUFFER_PARAM                                                                        \
    {                                                                                              \
        "max_buffer", SL_PARAM_BYTES, "1GiB", 65536, SL_MAX_BUFFER_BYTES,                          \
            .help = "The most of the pool or a list that one dispatch works on, if the driver "    \
                    "allows it. More is split."                                                    \
    }

/* Of a buffer that holds a count in its first word, as shaders/window.glsl reads it. */
enum { SL_COUNT_BYTES = 16 };

typedef struct sl_gpu_list {
    sl_gl_buffer items, count;
} sl_gpu_list;

typedef struct sl_gpu_store {
    sl_pool_copy pool;
    sl_colour_cache colours;
    sl_gpu_list lists[SL_DEVICE_LISTS];
} sl_gpu_store;

struct sl_gpu {
    const sl_host *host;
    GladGLContext gl;
    size_t block_bytes;   /* the most that the driver binds as one storage buffer */
    size_t segment_bytes; /* the least max_buffer of those who have joined */
    uint32_t max_groups;  /* in a dispatch */
    uint64_t bytes, peak_bytes;
    sl_gpu_store *store;
    GLuint steps;   /* the program of window.c */
    sl_gauge gauge; /* of culls and sorts */
};

/* A plugin's hold on it. */
typedef struct sl_gpu_user {
    const sl_host *host;
    sl_gpu *gpu;
    const GladGLContext *gl;
    size_t max_buffer; /* within the driver's limit */
    bool waits;        /* for sl_gauge_start */
} sl_gpu_user;

/* Joins the device and allocates a plugin's `self`, which begins with an sl_gpu_user. The values
 * are those of SL_MAX_BUFFER_PARAM and SL_TIMER_PARAM. */
void *sl_gpu_join(const sl_host *host, size_t self_bytes, const sl_value *max_buffer,
                  const sl_value *timer, sl_error *error);

/* False unless this is desktop GL with room for a workgroup of 256 and this much shared memory. */
bool sl_gpu_require(const sl_gpu *gpu, uint32_t shared_bytes, sl_error *error);

/* Sets *program to that of a compute shader. */
bool sl_gpu_kernel(const sl_gpu *gpu, const char *source, GLuint *program, sl_error *error);

/* Memory that is counted as the device's. Growing does not keep a buffer's contents. */
void sl_gpu_account(sl_gpu *gpu, size_t old_bytes, size_t new_bytes);
bool sl_gpu_fit(sl_gpu *gpu, sl_gl_buffer *buffer, size_t bytes, sl_error *error);
void sl_gpu_release(sl_gpu *gpu, sl_gl_buffer *buffer);

/* Of any number of buffers, by address, and of programs. */
#define SL_GPU_RELEASE(gpu, ...) sl_gpu_release_all(gpu, (sl_gl_buffer *const[]){__VA_ARGS__, NULL})
#define SL_GPU_DELETE_PROGRAMS(gpu, ...)                                                           \
    sl_gpu_delete_programs(gpu, (GLuint[]){__VA_ARGS__},                                           \
                           sizeof((GLuint[]){__VA_ARGS__}) / sizeof(GLuint))
void sl_gpu_release_all(sl_gpu *gpu, sl_gl_buffer *const *buffers);
void sl_gpu_delete_programs(const sl_gpu *gpu, const GLuint *programs, size_t count);

/* sl_gpu_fit for a table that is bound whole, and so must be within the driver's limit. */
bool sl_gpu_fit_table(sl_gpu *gpu, sl_gl_buffer *buffer, size_t bytes, sl_error *error);

/* sl_target_bind at a view's size, and sl_target_free, with the memory counted. */
bool sl_gpu_bind_target(sl_gpu *gpu, sl_target *target, const sl_view *view, sl_error *error);
void sl_gpu_free_target(sl_gpu *gpu, sl_target *target);

/* Makes room for `most` items, and sets the count. */
bool sl_gpu_list_reset(sl_gpu *gpu, sl_gpu_list *list, uint32_t most, uint32_t count,
                       sl_error *error);

/* Ends a cull or a sort that began with sl_gauge_start on the device's gauge, and made this list.
 * `ok` is whether it has gone well so far. */
bool sl_gpu_end_work(sl_gpu *gpu, bool ok, uint32_t list, sl_error *error);

/* Frees what the store holds, and leaves it as new. */
void sl_gpu_clear_store(sl_gpu *gpu);

bool sl_gpu_upload(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error);

#endif
