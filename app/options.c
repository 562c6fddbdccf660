/* The values of options that are numbers. */
#include "app/cli.h"

#include <stdlib.h>

static bool parse_numbers(const char *text, const char *separators, uint32_t count,
                          double *numbers) {
    for (uint32_t i = 0; i < count; i++) {
        char *end;
        /* strtod would read "0x400" as one hexadecimal number. */
        const bool hexadecimal = strspn(text, "0") == 1 && strchr("xX", text[1]) && text[1];
        numbers[i] = strtod(text, &end);
        const bool read = end != text && isfinite(numbers[i]) && !hexadecimal;
        end += strspn(end, " ");
        if (!read || (i + 1 < count ? !*end || !strchr(separators, *end) : *end != '\0')) {
            return false;
        }
        text = end + 1;
    }
    return true;
}

bool sl_numbers_read(const sl_option *option, const char *text, sl_numbers *numbers,
                     sl_error *error) {
    const uint32_t count = strchr(option->argument, ',')   ? 3
                           : strchr(option->argument, 'x') ? 2
                                                           : 1;
    numbers->is_given = text != NULL;
    return !text || parse_numbers(text, count == 2 ? "xX" : ",", count, numbers->values) ||
           SL_REFUSE(error, "--%s: found \"%s\", but it must be %s, in numbers", option->name, text,
                     option->argument);
}

bool sl_option_index(const char *name, const char *text, uint32_t count, uint32_t *index,
                     sl_error *error) {
    const uint64_t number = strtoull(text, NULL, 10);
    *index = (uint32_t)number;
    return (*text && !text[strspn(text, "0123456789")] && number < count) ||
           SL_REFUSE(error, "--%s: found \"%s\", but it must be a number from 0 to %u", name, text,
                     count - 1);
}
