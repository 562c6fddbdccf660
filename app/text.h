/* Lines of text for people. */
#ifndef SL_APP_TEXT_H
#define SL_APP_TEXT_H

#include <splatloom/error.h>
#include <stdint.h>

/* What does not fit in `size` is cut off. */
SL_PRINTF(3, 4) static inline void sl_append(char *line, size_t size, const char *format, ...) {
    const size_t used = strlen(line);
    va_list args;
    va_start(args, format);
    (void)vsnprintf(line + used, size - used, format, args);
    va_end(args);
}

/* Names and messages come from files, which must not be able to end a line or drive a terminal. */
static inline char sl_plain(char c) { return (char)((uint8_t)c < ' ' || c == '\x7f' ? ' ' : c); }

#endif
