#ifndef SL_INSTANCE_H
#define SL_INSTANCE_H

#include "memory.h"
#include "settings.h"

/* The device of some instances, while any of them has joined it. Start it zeroed. */
typedef struct sl_shared_device {
    const sl_device *device;
    void *self;
    const sl_host *host;
    uint32_t user_count;
} sl_shared_device;

/* `choice` must outlive the instance. */
sl_instance *sl_instance_of(const sl_settings *settings, const sl_choice *choice, sl_error *error);

/* sl_instance_create for one that shares a device. `shared` must outlive it. */
sl_instance *sl_instance_sharing(const sl_settings *settings, sl_kind kind,
                                 sl_shared_device *shared, sl_error *error);

const sl_memory *sl_instance_memory(const sl_instance *instance);

/* Readies an error for a call into a plugin, which may fail without filling it. */
sl_error *sl_unexplained(sl_error *error);

/* Puts the plugin's kind and name in front of the message. Always false. */
bool sl_instance_blame(const sl_instance *instance, sl_error *error);

#endif
