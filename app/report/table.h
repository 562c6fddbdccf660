/* A group's figures as a table: a column for each run, or for a long group a row for each, with
 * only the main figures. */
#ifndef SL_APP_REPORT_TABLE_H
#define SL_APP_REPORT_TABLE_H

#include "app/report/summary.h"

typedef struct sl_table_cell {
    uint32_t row, column; /* 0 is that of the names */
    bool ends_row;
    const char *text;
    sl_verdict verdict; /* empty for a name, and for the baseline */
} sl_table_cell;

/* Row by row. */
void sl_table_walk(const cJSON *results, sl_group group,
                   void (*visit)(void *user, const sl_table_cell *cell), void *user);

/* All the tables, with their verdicts and notes, for a terminal. */
void sl_tables_print(const cJSON *results, FILE *out);

#endif
