/* Whether what a shared object exports can be used as a plugin. */
#ifndef SL_DESCRIPTOR_H
#define SL_DESCRIPTOR_H

#include <splatloom/plugin.h>

bool sl_descriptor_check(const sl_plugin *plugin, sl_error *error);

#endif
