/* A stand-in for the plugin that is checked, which sees what the core cannot. It counts and fails
 * allocations, finds writes past the end of memory and of answers, fills answers with junk
 * beforehand, and runs tasks in another order. A process has one. */
#ifndef SL_SDK_SPY_H
#define SL_SDK_SPY_H

#include <splatloom/splatloom.h>

const sl_plugin *sl_spy_on(const sl_plugin *plugin);

/* Each is false once the plugin has misused memory. The second also wants it all given back. */
bool sl_spy_check(sl_error *error);
bool sl_spy_check_freed(sl_error *error);

/* Counts from now; 0 is none. */
void sl_spy_fail_allocation(uint32_t nth);
bool sl_spy_has_failed_allocation(void);

bool sl_spy_has_answered(void);   /* its last `cull` or `sort` returned true */
bool sl_spy_is_approximate(void); /* as the last instance declared */
float sl_spy_splat_scale(void);   /* of the last draw */

#endif
