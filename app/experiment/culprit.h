/* Tells in which plugin this process crashed, exited or was stopped. */
#ifndef SL_APP_EXPERIMENT_CULPRIT_H
#define SL_APP_EXPERIMENT_CULPRIT_H

#include <splatloom/splatloom.h>

/* From now on, such an end writes the innermost plugin on its thread's stack to `name`, as
 * KIND "NAME". Call it again with NULL before the context goes. */
void sl_watch_plugins(const sl_context *context, char *name, size_t size);

#endif
