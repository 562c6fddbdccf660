#include "formats/ply/ply.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

enum { ROWS_A_STEP = 1 << 17 };

double sl_ply_number(const sl_ply *ply, sl_number_type type, const uint8_t *bytes) {
    uint8_t swapped[8] = {0};
    const uint32_t size = sl_number_bytes(type);
    for (uint32_t i = 0; ply->format == SL_PLY_BIG_ENDIAN && i < size; i++) {
        swapped[i] = bytes[size - 1 - i];
    }
    return sl_number_at(type, ply->format == SL_PLY_BIG_ENDIAN ? swapped : bytes);
}

typedef struct cursor {
    const sl_ply *ply;
    const sl_sink *sink;
    sl_bytes rest;
    locale_t plain; /* a program that embeds us may have set one with a decimal comma */
    sl_error *error;
} cursor;

static void skip_spaces(cursor *at, bool across_lines) {
    while (at->rest.size > 0 && *at->rest.data <= ' ' && (across_lines || *at->rest.data != '\n')) {
        sl_bytes_take(&at->rest, 1);
    }
}

static bool parse_number(cursor *at, double *value) {
    skip_spaces(at, false);
    char word[400]; /* enough for the largest double without an exponent */
    size_t length = 0;
    while (at->rest.size > 0 && *at->rest.data > ' ' && length < sizeof word - 1) {
        word[length++] = (char)*sl_bytes_take(&at->rest, 1);
    }
    word[length] = 0;
    char *end;
    *value = strtod_l(word, &end, at->plain);
    if (length == 0) {
        return SL_FAIL(at->error, "%s", at->rest.size > 0 ? "has too few numbers" : "is cut off");
    }
    return (!*end && length < sizeof word - 1) ||
           SL_FAIL(at->error, "has \"%.32s\" where a number must be", word);
}

static bool next_number(cursor *at, sl_number_type type, double *value) {
    if (at->ply->format == SL_PLY_ASCII) {
        return parse_number(at, value);
    }
    const uint8_t *bytes = sl_bytes_take(&at->rest, sl_number_bytes(type));
    *value = bytes ? sl_ply_number(at->ply, type, bytes) : 0;
    return bytes || SL_FAIL(at->error, "is cut off");
}

/* Passes over a row, and keeps its numbers in `row` unless that is NULL. */
static bool next_row(cursor *at, const sl_ply_element *element, uint8_t *row) {
    for (uint32_t i = 0; i < element->property_count; i++) {
        const sl_ply_property *property = &element->properties[i];
        double length = 1;
        double value = 0;
        bool ok = !property->is_list || next_number(at, property->length_type, &length);
        for (uint64_t k = 0; ok && (double)k < length; k++) {
            ok = next_number(at, property->type, &value);
        }
        if (!ok) {
            return false;
        }
        if (row && property->type == SL_F32) {
            memcpy(row + property->offset, &(float){(float)value}, sizeof(float));
        } else if (row) {
            memcpy(row + property->offset, &value, sizeof value);
        }
    }
    return true;
}

/* A row is a line, so that a number too many or too few cannot shift all that follow. */
static bool next_line(cursor *at, const sl_ply_element *element, uint8_t *row) {
    skip_spaces(at, true);
    if (!next_row(at, element, row)) {
        return false;
    }
    skip_spaces(at, false);
    return at->rest.size == 0 || *at->rest.data == '\n' ||
           SL_FAIL(at->error, "has too many numbers");
}

static uint64_t table_bytes(const sl_ply_element *element) {
    return element->has_lists ? 0 : element->count * element->row_bytes;
}

static bool locate_element(cursor *at, sl_ply_element *element, uint8_t *parsed) {
    if (at->ply->format != SL_PLY_ASCII && !element->has_lists) {
        element->rows = sl_bytes_take(&at->rest, table_bytes(element));
        return element->rows || SL_FAIL(at->error, "is cut off in its %s rows", element->name);
    }
    uint8_t *rows = element->has_lists ? NULL : parsed;
    element->rows = rows;
    for (uint64_t i = 0; element->property_count > 0 && i < element->count; i++) {
        uint8_t *row = rows ? rows + i * element->row_bytes : NULL;
        if (!(at->ply->format == SL_PLY_ASCII ? next_line : next_row)(at, element, row)) {
            return SL_FAIL_IN(at->error, "%s %" PRIu64 " of %" PRIu64 ": ", element->name, i + 1,
                              element->count);
        }
        if ((i + 1) % ROWS_A_STEP == 0) {
            sl_file_shed(at->sink->mapped);
            at->sink->host->progress(at->sink->host, "parsing",
                                     1 - (double)at->rest.size / (double)at->ply->body.size);
        }
    }
    return true;
}

bool sl_ply_locate(sl_ply *ply, const sl_sink *sink, sl_error *error) {
    if (ply->vertices->has_lists) {
        return SL_FAIL(error, "its vertices have a list, and must have single numbers only");
    }
    uint64_t parsed_bytes = 0;
    for (uint32_t i = 0; ply->format == SL_PLY_ASCII && i < ply->used_count; i++) {
        parsed_bytes += table_bytes(&ply->elements[i]);
    }
    ply->parsed = sl_allocate(sink->host, parsed_bytes, error);
    cursor at = {ply, sink, ply->body, newlocale(LC_ALL_MASK, "C", (locale_t)0), error};
    bool ok = (ply->parsed && at.plain) || SL_NO_MEMORY(error);
    uint8_t *parsed = ply->parsed;
    for (uint32_t i = 0; ok && i < ply->used_count; i++) {
        ok = locate_element(&at, &ply->elements[i], parsed);
        parsed += ply->format == SL_PLY_ASCII ? table_bytes(&ply->elements[i]) : 0;
    }
    if (at.plain) {
        freelocale(at.plain);
    }
    return ok;
}

bool sl_read_ply(sl_bytes file, sl_sink *sink, sl_error *error) {
    const sl_host *host = sink->host;
    sl_ply *ply = sl_allocate(host, sizeof *ply, error);
    if (!ply) {
        return false;
    }
    const bool ok =
        sl_ply_parse_header(ply, file, error) &&
        (sl_ply_find(ply->vertices, "packed_position") ? sl_ply_read_compressed(ply, sink, error)
                                                       : sl_ply_read_plain(ply, sink, error));
    host->deallocate(host, ply->parsed);
    host->deallocate(host, ply);
    return ok;
}
