/* What this process holds, as the kernel tells it. Each is 0 if that cannot be read. */
#ifndef SL_BASE_PROCESS_H
#define SL_BASE_PROCESS_H

#include <stdint.h>

uint64_t sl_resident_bytes(void);
uint64_t sl_peak_resident_bytes(void); /* of this program: getrusage counts from the fork */
uint32_t sl_thread_count(void);
uint32_t sl_open_file_count(void); /* with the one that it opens to find out */

#endif
