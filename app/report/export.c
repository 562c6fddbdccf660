#include "app/report/export.h"

#include "app/cli.h"

#include <errno.h>

const struct sl_export_file sl_export_files[SL_EXPORT_COUNT] = {
    {"trace.json", sl_export_chrome},
    {"demand.oracleGeneral.bin", sl_export_demand},
    {"table.md", sl_export_markdown},
    {"table.tex", sl_export_latex}};

bool sl_exports_retire(const char *folder, sl_error *error) {
    for (uint32_t i = 0; i < SL_EXPORT_COUNT; i++) {
        const char *name = sl_export_files[i].name;
        char from[PATH_MAX];
        char to[PATH_MAX];
        (void)snprintf(from, sizeof from, "%s/%s", folder, name);
        sl_output_name(folder, name, ".old", to);
        if (rename(from, to) == 0) {
            sl_note("%s was of earlier results, and is now %s; `splatloom report` writes it again",
                    from, sl_path_name(to));
        } else if (errno != ENOENT) {
            return SL_FAIL(error, "cannot rename %s, which is of earlier results: %m", from);
        }
    }
    return true;
}
