/* Numbers with units, as people type and read them. */
#ifndef SL_BASE_UNITS_H
#define SL_BASE_UNITS_H

#include <stdbool.h>

typedef struct sl_unit {
    const char *name; /* NULL ends a list */
    double factor;
} sl_unit;

extern const sl_unit sl_byte_units[]; /* to bytes: MB is 10^6 and MiB 2^20 */
extern const sl_unit sl_ms_units[];

/* Reads a number, one of the units in any case, and then `ending`; spaces may part them. */
bool sl_units_parse(const char *text, const sl_unit *units, const char *ending, double *value);

typedef struct sl_label {
    char text[32];
} sl_label;

sl_label sl_bytes_label(double bytes); /* "12.3 MB" */

#endif
