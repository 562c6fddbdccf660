/* How the core and the plugins report failure: return false (or NULL) and fill an sl_error. */
#ifndef SPLATLOOM_ERROR_H
#define SPLATLOOM_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SL_EXPORT __attribute__((visibility("default")))
#define SL_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* The values are the command's exit statuses. */
typedef enum sl_status { SL_OK = 0, SL_FAILED = 1, SL_BAD_SETTINGS = 2 } sl_status;

typedef struct sl_error {
    sl_status status;
    char message[1024]; /* one line: the file or key, what was found, and what to do */
} sl_error;

SL_PRINTF(3, 4)
static inline void sl_error_set(sl_error *error, sl_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
}

/* Puts the place of a failure in front of its message. */
SL_PRINTF(2, 3) static inline void sl_error_prefix(sl_error *error, const char *format, ...) {
    const sl_error inner = *error;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    const size_t used = strlen(error->message);
    (void)snprintf(error->message + used, sizeof error->message - used, "%s", inner.message);
}

/* Each is false, for `return SL_FAIL(error, "...")`. SL_REFUSE blames the settings. */
#define SL_FAIL(error, ...) (sl_error_set(error, SL_FAILED, __VA_ARGS__), false)
#define SL_REFUSE(error, ...) (sl_error_set(error, SL_BAD_SETTINGS, __VA_ARGS__), false)
#define SL_FAIL_IN(error, ...) (sl_error_prefix(error, __VA_ARGS__), false)
#define SL_NO_MEMORY(error) SL_FAIL(error, "out of memory")

#endif
