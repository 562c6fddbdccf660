#include "base/units.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const sl_unit sl_byte_units[] = {{"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                                 {"TB", 1e12},    {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
                                 {"TiB", 0x1p40}, {NULL, 0}};
const sl_unit sl_ms_units[] = {{"us", 1e-3}, {"ms", 1}, {"s", 1e3}, {NULL, 0}};

/* What follows `word` and the spaces around it, or NULL if the text starts otherwise. */
static const char *after(const char *text, const char *word) {
    text += strspn(text, " ");
    if (strncasecmp(text, word, strlen(word)) != 0) {
        return NULL;
    }
    text += strlen(word);
    return text + strspn(text, " ");
}

bool sl_units_parse(const char *text, const sl_unit *units, const char *ending, double *value) {
    /* "50Mb/s" means bits to most who write it. */
    if (strstr(text, "b/") || strstr(text, "b /")) {
        return false;
    }
    char *end;
    const double number = strtod(text, &end);
    for (; end != text && isfinite(number) && units->name; units++) {
        const char *rest = after(end, units->name);
        rest = rest ? after(rest, ending) : NULL;
        if (rest && *rest == '\0') {
            *value = number * units->factor;
            return true;
        }
    }
    return false;
}

sl_label sl_bytes_label(double bytes) {
    uint32_t unit = 0;
    while (unit < 4 && fabs(bytes) >= 999.95 * sl_byte_units[unit].factor) {
        unit++;
    }
    sl_label label;
    (void)snprintf(label.text, sizeof label.text, "%.*f %s", unit == 0 ? 0 : 1 + (unit > 2),
                   bytes / sl_byte_units[unit].factor, sl_byte_units[unit].name);
    return label;
}
