/* The second half of a message about an unknown name. */
#ifndef SL_BASE_SUGGEST_H
#define SL_BASE_SUGGEST_H

#include <stdint.h>

/* Start it as {.typed = name}. */
typedef struct sl_suggestion {
    const char *typed;
    const char *nearest;
    uint32_t distance;
    char known[400];
    char text[440];
} sl_suggestion;

void sl_suggest_add(sl_suggestion *suggestion, const char *known);
void sl_suggest_add_all(sl_suggestion *suggestion, const char *const *known); /* NULL-ended */

/* `did you mean "x"?` if a name is close, and otherwise all of them. */
const char *sl_suggest_text(sl_suggestion *suggestion);

#endif
