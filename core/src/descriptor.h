/* Whether what a shared object exports can be used as a plugin. */
#ifndef SL_DESCRIPTOR_H
#define SL_DESCRIPTOR_H

#include <splatloom/plugin.h>

bool sl_descriptor_check(const sl_plugin *plugin, sl_error *error);

/* Whether its slots are those of a plugin that has joined the device, or has not. */
bool sl_descriptor_fits_device(const sl_plugin *plugin, bool has_joined);

#endif
