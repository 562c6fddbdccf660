/* What every plugin exports, and what it gets from the core.
 *
 * A plugin is a shared object that defines sl_plugin_descriptor and links nothing of the core. It
 * has no mutable globals and never exits: several instances may live at once. Unless a slot says
 * otherwise, it is called on the thread that drives the session, one call at a time, and pointers
 * passed to it live only for the call. */
#ifndef SPLATLOOM_PLUGIN_H
#define SPLATLOOM_PLUGIN_H

#include <splatloom/error.h>
#include <stddef.h>
#include <stdint.h>

#define SL_ABI_VERSION 1U

typedef enum sl_kind {
    SL_EVICTION,
    SL_PREFETCH,
    SL_CULLING,
    SL_SORTING,
    SL_RASTER,
    SL_ADAPTER,
    SL_KIND_COUNT
} sl_kind;

typedef enum sl_param_type {
    SL_PARAM_BOOL,    /* integer is 0 or 1 */
    SL_PARAM_INTEGER, /* integer */
    SL_PARAM_NUMBER,  /* number */
    SL_PARAM_BYTES,   /* integer; written 4096, "100MB" or "1.5GiB" */
    SL_PARAM_MS,      /* number; written 30, "30ms" or "0.5s" */
    SL_PARAM_RATE,    /* number, in bytes a second; written 5e7 or "50MB/s" */
    SL_PARAM_CHOICE,  /* integer is the index in `choices` */
    SL_PARAM_TEXT     /* text */
} sl_param_type;

/* One row of a parameter table. A row with a NULL key ends the table. */
typedef struct sl_param {
    const char *key;
    sl_param_type type;
    const char *default_value;  /* as a user would type it after --set KEY= */
    double min, max;            /* inclusive; a max of INFINITY also admits "unlimited" */
    const char *const *choices; /* ends with NULL */
    const char *help;
} sl_param;

/* A validated parameter. "unlimited" is INFINITY and INT64_MAX. */
typedef struct sl_value {
    double number;
    int64_t integer;
    const char *text;
} sl_value;

typedef void (*sl_task)(void *context, uint32_t index);
typedef void (*sl_gl_function)(void);
typedef sl_gl_function (*sl_gl_loader)(const char *name);
typedef struct sl_device sl_device;

/* Lives as long as the instance. Any thread may call a slot, unless it says otherwise. */
typedef struct sl_host sl_host;
struct sl_host {
    uint32_t thread_count; /* the most that parallel_for uses */
    void (*log)(const sl_host *host, const char *message);
    /* Tells the user how far long work has come, from 0 to 1. Not from inside a task. */
    void (*progress)(const sl_host *host, const char *work, double fraction);
    /* Zeroed, aligned to 64 bytes and counted as the instance's memory. NULL if there is none. */
    void *(*allocate)(const sl_host *host, size_t bytes);
    void (*deallocate)(const sl_host *host, void *memory); /* accepts NULL */
    /* Runs task(context, 0..count-1) in any order and returns when all are done. */
    void (*parallel_for)(const sl_host *host, uint32_t count, sl_task task, void *context);
    /* Adds to a counter that is saved with the results. Up to 32 names of up to 47 bytes. */
    void (*count)(const sl_host *host, const char *name, uint64_t amount);
    /* Makes an OpenGL 4.3 core or OpenGL ES 3.1 context current and returns its loader. Session's
     * thread only. */
    sl_gl_loader (*gl)(const sl_host *host, sl_error *error);
    /* Joins the session's device (device.h), which is made if this is its first user and ends with
     * its last. Returns its `self`, or NULL and an error. Only in `create`, and only once. */
    void *(*device)(const sl_host *host, const sl_device *device, sl_error *error);
};

typedef struct sl_plugin {
    uint32_t abi_version; /* SL_ABI_VERSION; first in every version */
    uint32_t struct_size; /* sizeof(sl_plugin) */
    sl_kind kind;
    const char *name; /* as configs name it: no '/' and no ".so" at the end */
    const char *summary;
    const sl_param *params; /* NULL for none */

    /* Returns the `self` that the vtable gets, or NULL and an error. `values` follows the order of
     * `params` and outlives the instance. If this slot is NULL, `self` is `values`. */
    void *(*create)(const sl_host *host, const sl_value *values, sl_error *error);
    void (*destroy)(void *self); /* may be NULL */

    const void *vtable;   /* the kind's: sl_eviction, sl_culling and so on */
    uint32_t vtable_size; /* its sizeof */

    /* Optional. True if, with these parameters, a culler, sorter or raster changes the picture by
     * design. `splatloom plugin check` then reports its error, and does not fail it for that. */
    bool (*is_approximate)(const sl_value *values);
} sl_plugin;

/* The fields of a descriptor that every plugin fills alike. */
#define SL_PLUGIN(plugin_kind, plugin_vtable)                                                      \
    .abi_version = SL_ABI_VERSION, .struct_size = sizeof(sl_plugin), .kind = (plugin_kind),        \
    .vtable = &(plugin_vtable), .vtable_size = sizeof(plugin_vtable)

#ifdef __cplusplus
extern "C" SL_EXPORT const sl_plugin sl_plugin_descriptor;
#else
extern SL_EXPORT const sl_plugin sl_plugin_descriptor;
#endif

/* host->allocate, with the error filled in. */
static inline void *sl_allocate(const sl_host *host, size_t bytes, sl_error *error) {
    void *memory = host->allocate(host, bytes);
    if (!memory) {
        sl_error_set(error, SL_FAILED, "out of memory: %zu more bytes were needed", bytes);
    }
    return memory;
}

/* Working memory that only grows, so that a steady frame allocates nothing. Start it zeroed, and
 * deallocate `data` at the end. */
typedef struct sl_scratch {
    void *data;
    size_t bytes;
} sl_scratch;

/* Returns at least `bytes` of it. Growing does not keep the contents. */
static inline void *sl_scratch_fit(sl_scratch *scratch, const sl_host *host, size_t bytes,
                                   sl_error *error) {
    if (!scratch->data || bytes > scratch->bytes) {
        host->deallocate(host, scratch->data);
        scratch->bytes = bytes + bytes / 2;
        scratch->data = sl_allocate(host, scratch->bytes, error);
    }
    return scratch->data;
}

#endif
