/* A plugin's instance, and the host table that it calls. */
#include "instance.h"

#include "context.h"
#include "descriptor.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_COUNTERS = 32, MAX_NAME = 47 };

typedef struct hosted {
    sl_instance instance;
    sl_host host;
    const char *name;
    sl_context *context;
    sl_shared_device *shared, unshared;
    sl_memory memory;
    pthread_mutex_t counter_lock;
    uint32_t counter_count;
    struct {
        char name[MAX_NAME + 1];
        uint64_t value;
    } counters[MAX_COUNTERS];
} hosted;

static hosted *owner(const sl_host *host) {
    return (hosted *)(void *)((char *)host - offsetof(hosted, host));
}

static void host_log(const sl_host *host, const char *message) {
    const sl_hooks *hooks = &owner(host)->context->hooks;
    if (hooks->log) {
        hooks->log(hooks->user, owner(host)->name, message);
    }
}

static void host_progress(const sl_host *host, const char *work, double fraction) {
    const sl_hooks *hooks = &owner(host)->context->hooks;
    if (hooks->progress) {
        hooks->progress(hooks->user, work, fraction);
    }
}

static void *host_allocate(const sl_host *host, size_t bytes) {
    return sl_memory_get(&owner(host)->memory, bytes, 1);
}

static void host_deallocate(const sl_host *host, void *memory) {
    sl_memory_put(&owner(host)->memory, memory);
}

static void host_parallel_for(const sl_host *host, uint32_t count, sl_task task, void *context) {
    sl_workers_run(owner(host)->context->workers, host->thread_count, count, task, context);
}

static void host_count(const sl_host *host, const char *name, uint64_t amount) {
    hosted *self = owner(host);
    pthread_mutex_lock(&self->counter_lock);
    uint32_t i = 0;
    while (i < self->counter_count && strncmp(self->counters[i].name, name, MAX_NAME) != 0) {
        i++;
    }
    if (i < MAX_COUNTERS) {
        if (i == self->counter_count) {
            (void)snprintf(self->counters[self->counter_count++].name, MAX_NAME + 1, "%s", name);
        }
        self->counters[i].value += amount;
    }
    pthread_mutex_unlock(&self->counter_lock);
}

static sl_gl_loader host_gl(const sl_host *host, sl_error *error) {
    const sl_hooks *hooks = &owner(host)->context->hooks;
    if (!hooks->gl) {
        sl_error_set(error, SL_FAILED, "needs OpenGL, and this program offers none");
        return NULL;
    }
    return hooks->gl(hooks->user, error);
}

static hosted *make_host(sl_context *context, uint32_t thread_count, const char *name,
                         sl_error *error);

static bool make_device(const hosted *user, const sl_device *device, sl_error *error) {
    hosted *own = make_host(user->context, user->host.thread_count, device->name, error);
    void *self = own ? device->create(&own->host, sl_unexplained(error)) : NULL;
    if (self) {
        *user->shared = (sl_shared_device){device, self, &own->host};
    } else if (own) {
        sl_instance_destroy(&own->instance);
    }
    return self != NULL;
}

static void *host_device(const sl_host *host, const sl_device *device, sl_error *error) {
    hosted *user = owner(host);
    sl_shared_device *shared = user->shared;
    assert(!user->instance.device);
    if (shared->self && strcmp(shared->device->name, device->name) != 0) {
        sl_error_set(error, SL_BAD_SETTINGS,
                     "works on the device \"%s\", and another plugin on \"%s\"; a session has one",
                     device->name, shared->device->name);
        return NULL;
    }
    if (!shared->self && !make_device(user, device, error)) {
        return NULL;
    }
    shared->user_count++;
    user->instance.device = shared->device;
    return user->instance.device_self = shared->self;
}

static void leave_device(sl_shared_device *shared) {
    if (--shared->user_count == 0) {
        shared->device->destroy(shared->self);
        sl_host_destroy(shared->host);
        *shared = (sl_shared_device){0};
    }
}

sl_error *sl_unexplained(sl_error *error) {
    static const char message[] = "failed without saying why";
    error->status = SL_FAILED;
    memcpy(error->message, message, sizeof message);
    return error;
}

bool sl_instance_blame(const sl_instance *instance, sl_error *error) {
    return SL_FAIL_IN(error, "%s \"%s\": ", sl_kind_name(instance->plugin->kind),
                      instance->plugin->name);
}

static hosted *make_host(sl_context *context, uint32_t thread_count, const char *name,
                         sl_error *error) {
    hosted *self = calloc(1, sizeof *self);
    if (!self) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    pthread_mutex_init(&self->counter_lock, NULL);
    self->name = name;
    self->context = context;
    self->shared = &self->unshared;
    self->host =
        (sl_host){thread_count,      host_log,   host_progress, host_allocate, host_deallocate,
                  host_parallel_for, host_count, host_gl,       host_device};
    return self;
}

const sl_host *sl_host_create(const sl_settings *settings, const char *name, sl_error *error) {
    const hosted *self = make_host(settings->context, settings->threads, name, error);
    return self ? &self->host : NULL;
}

void sl_host_destroy(const sl_host *host) {
    sl_instance_destroy(host ? &owner(host)->instance : NULL);
}

static sl_instance *make_instance(const sl_settings *settings, const sl_choice *choice,
                                  sl_shared_device *shared, sl_error *error) {
    const sl_plugin *plugin = choice->plugin;
    hosted *self = make_host(settings->context, settings->threads, plugin->name, error);
    if (!self) {
        return NULL;
    }
    self->shared = shared ? shared : self->shared;
    self->instance.plugin = plugin;
    self->instance.self = plugin->create
                              ? plugin->create(&self->host, choice->values, sl_unexplained(error))
                              : choice->values;
    if (!self->instance.self ||
        !(sl_descriptor_fits_device(plugin, self->instance.device) ||
          SL_FAIL(error, "its slots do not fit its %s the device; see splatloom/device.h",
                  self->instance.device ? "joining" : "not joining"))) {
        sl_instance_blame(&self->instance, error);
        sl_instance_destroy(&self->instance);
        return NULL;
    }
    return &self->instance;
}

sl_instance *sl_instance_of(const sl_settings *settings, const sl_choice *choice, sl_error *error) {
    return make_instance(settings, choice, NULL, error);
}

sl_instance *sl_instance_create(const sl_settings *settings, sl_kind kind, sl_error *error) {
    return sl_instance_sharing(settings, kind, NULL, error);
}

sl_instance *sl_instance_sharing(const sl_settings *settings, sl_kind kind,
                                 sl_shared_device *shared, sl_error *error) {
    if (!settings->choices[kind].plugin) {
        sl_error_set(error, SL_BAD_SETTINGS, "%s: no plugin is chosen", sl_kind_name(kind));
        return NULL;
    }
    return make_instance(settings, &settings->choices[kind], shared, error);
}

void sl_instance_destroy(sl_instance *instance) {
    if (!instance) {
        return;
    }
    if (instance->self && instance->plugin->destroy) {
        instance->plugin->destroy(instance->self);
    }
    if (instance->device) {
        leave_device(((hosted *)instance)->shared);
    }
    pthread_mutex_destroy(&((hosted *)instance)->counter_lock);
    free(instance);
}

const sl_memory *sl_instance_memory(const sl_instance *instance) {
    return &((const hosted *)instance)->memory;
}

bool sl_instance_counter(const sl_instance *instance, uint32_t index, const char **name,
                         uint64_t *value) {
    hosted *self = (hosted *)instance;
    pthread_mutex_lock(&self->counter_lock);
    const bool exists = index < self->counter_count;
    if (exists) {
        *name = self->counters[index].name;
        *value = self->counters[index].value;
    }
    pthread_mutex_unlock(&self->counter_lock);
    return exists;
}
