/* The threads behind parallel_for. They start when first needed. */
#ifndef SL_WORKERS_H
#define SL_WORKERS_H

#include <splatloom/plugin.h>

enum { SL_MAX_THREADS = 256 };

typedef struct sl_workers sl_workers;

sl_workers *sl_workers_create(void);
void sl_workers_destroy(sl_workers *workers);

/* Uses up to `threads` threads, the caller's among them. A call made while another is running,
 * from a task or from another thread, does all its tasks itself. */
void sl_workers_run(sl_workers *workers, uint32_t threads, uint32_t count, sl_task task,
                    void *context);

uint32_t sl_cpu_count(void);

#endif
