#ifndef SL_INSTANCE_H
#define SL_INSTANCE_H

#include "memory.h"
#include "settings.h"

/* `choice` must outlive the instance. */
sl_instance *sl_instance_of(const sl_settings *settings, const sl_choice *choice, sl_error *error);

const sl_memory *sl_instance_memory(const sl_instance *instance);

/* Readies an error for a call into a plugin, which may fail without filling it. */
sl_error *sl_unexplained(sl_error *error);

/* Puts the plugin's kind and name in front of the message. Always false. */
bool sl_instance_blame(const sl_instance *instance, sl_error *error);

#endif
