/* What results.json says of the machine that ran a job. */
#ifndef SL_APP_EXPERIMENT_MACHINE_H
#define SL_APP_EXPERIMENT_MACHINE_H

#include <cJSON.h>

/* At the end of a job. `renderer` is empty if it used no GL. NULL without memory. */
cJSON *sl_machine_json(const char *renderer);

#endif
