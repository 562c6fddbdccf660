/* Results in the formats of other tools. docs/experiments.md describes each. */
#ifndef SL_APP_REPORT_EXPORT_H
#define SL_APP_REPORT_EXPORT_H

#include "app/experiment/store.h"

typedef struct sl_export {
    const char *folder;
    const cJSON *results;
    uint32_t run; /* that a trace is of */
} sl_export;

/* `out` is an empty file, which can be read too. A failure to write may be left in it. */
typedef bool (*sl_exporter)(const sl_export *from, FILE *out, sl_error *error);

bool sl_export_chrome(const sl_export *from, FILE *out, sl_error *error);
bool sl_export_demand(const sl_export *from, FILE *out, sl_error *error);
bool sl_export_markdown(const sl_export *from, FILE *out, sl_error *error);
bool sl_export_latex(const sl_export *from, FILE *out, sl_error *error);

enum { SL_EXPORT_COUNT = 4 };

/* In the order above. */
extern const struct sl_export_file {
    const char *name;
    sl_exporter write;
} sl_export_files[SL_EXPORT_COUNT];

/* Puts ".old" after the name of each that is in the folder, so that none passes for current. */
bool sl_exports_retire(const char *folder, sl_error *error);

#endif
