#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = 40 };

/* Edits, a swap of neighbours among them, that turn one name into the other; case is ignored. */
static uint32_t edit_distance(const char *a, const char *b) {
    const uint32_t rows = (uint32_t)strnlen(a, LONGEST);
    const uint32_t columns = (uint32_t)strnlen(b, LONGEST);
    uint32_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (uint32_t i = 0; i <= rows; i++) {
        for (uint32_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const uint32_t differs = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

void sl_suggest_add(sl_suggestion *suggestion, const char *known) {
    const uint32_t distance = edit_distance(suggestion->typed, known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
    const size_t used = strlen(suggestion->known);
    (void)snprintf(suggestion->known + used, sizeof suggestion->known - used, "%s%s",
                   used ? ", " : "", known);
}

void sl_suggest_add_all(sl_suggestion *suggestion, const char *const *known) {
    for (; known && *known; known++) {
        sl_suggest_add(suggestion, *known);
    }
}

const char *sl_suggest_text(sl_suggestion *suggestion) {
    if (!suggestion->nearest) {
        return "there are none";
    }
    if (suggestion->distance <= (strlen(suggestion->typed) + 2) / 3) {
        (void)snprintf(suggestion->text, sizeof suggestion->text, "did you mean \"%s\"?",
                       suggestion->nearest);
    } else {
        (void)snprintf(suggestion->text, sizeof suggestion->text, "use one of: %s",
                       suggestion->known);
    }
    return suggestion->text;
}
