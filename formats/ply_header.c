#include "formats/ply_header.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *name, *sized_name;
    uint32_t bytes;
} types[] = {{"char", "int8", 1},     {"uchar", "uint8", 1},   {"short", "int16", 2},
             {"ushort", "uint16", 2}, {"int", "int32", 4},     {"uint", "uint32", 4},
             {"float", "float32", 4}, {"double", "float64", 8}};

typedef struct parser {
    sl_ply_header *header;
    bool has_format;
    enum { BEFORE_VERTICES, IN_VERTICES, AFTER_VERTICES } place;
    uint64_t element_count;
    uint64_t lead_bytes; /* of the elements before the vertices */
} parser;

static bool parse_format(parser *state, const char *format, sl_error *error) {
    state->header->big_endian = strcmp(format, "binary_big_endian") == 0;
    state->has_format = state->header->big_endian || strcmp(format, "binary_little_endian") == 0;
    return state->has_format ||
           SL_FAIL(error, "its format is \"%s\", and only binary PLY can be read", format);
}

static bool parse_element(parser *state, const char *name, const char *count, sl_error *error) {
    char *end;
    errno = 0;
    state->element_count = strtoull(count, &end, 10);
    if (*count < '0' || *count > '9' || *end || errno) {
        return SL_FAIL(error, "element %s has the count \"%s\"", name, count);
    }
    if (state->place == BEFORE_VERTICES && strcmp(name, "vertex") == 0) {
        state->place = IN_VERTICES;
        state->header->vertex_count = state->element_count;
    } else if (state->place == IN_VERTICES) {
        state->place = AFTER_VERTICES;
    }
    return true;
}

static bool parse_property(parser *state, const char *type_name, const char *name,
                           sl_error *error) {
    if (state->place == AFTER_VERTICES) {
        return true;
    }
    sl_ply_type type = SL_PLY_I8;
    while (type <= SL_PLY_F64 && strcmp(type_name, types[type].name) != 0 &&
           strcmp(type_name, types[type].sized_name) != 0) {
        type++;
    }
    if (type > SL_PLY_F64) {
        return SL_FAIL(error, "has a property of type \"%s\" in or before its vertices", type_name);
    }
    if (state->place == BEFORE_VERTICES) {
        uint64_t bytes;
        return (!__builtin_mul_overflow(state->element_count, types[type].bytes, &bytes) &&
                !__builtin_add_overflow(state->lead_bytes, bytes, &state->lead_bytes)) ||
               SL_FAIL(error, "its header claims more than any file holds");
    }
    sl_ply_header *header = state->header;
    if (header->property_count == SL_PLY_MAX_PROPERTIES) {
        return SL_FAIL(error, "has more than the limit of %d properties", SL_PLY_MAX_PROPERTIES);
    }
    sl_ply_property *property = &header->properties[header->property_count++];
    (void)snprintf(property->name, sizeof property->name, "%.31s", name);
    property->type = type;
    property->offset = header->vertex_bytes;
    header->vertex_bytes += types[type].bytes;
    return true;
}

static bool parse_line(parser *state, const char *line, bool *ended, sl_error *error) {
    char words[3][64] = {""};
    (void)sscanf(line, "%63s %63s %63s", words[0], words[1], words[2]);
    *ended = strcmp(words[0], "end_header") == 0;
    /* As Brush and Postshot write it. */
    state->header->antialiased |=
        strstr(line, "SplatRenderMode: mip") || strstr(line, "postshot.anti_aliasing=1");
    if (strcmp(words[0], "format") == 0) {
        return parse_format(state, words[1], error);
    }
    if (strcmp(words[0], "element") == 0) {
        return parse_element(state, words[1], words[2], error);
    }
    return strcmp(words[0], "property") != 0 || parse_property(state, words[1], words[2], error);
}

bool sl_ply_parse_header(sl_bytes file, sl_ply_header *header, sl_error *error) {
    const size_t limit = file.size < SL_PLY_MAX_HEADER_BYTES ? file.size : SL_PLY_MAX_HEADER_BYTES;
    parser state = {header};
    size_t used = 0;
    for (bool ended = false; !ended;) {
        const uint8_t *start = file.data + used;
        const uint8_t *end = memchr(start, '\n', limit - used);
        if (!end) {
            return SL_FAIL(error, "%s",
                           limit == file.size ? "is cut off in its header"
                                              : "has no end_header within the limit of 1 MiB");
        }
        char line[256] = "";
        memcpy(line, start, end - start < 255 ? (size_t)(end - start) : 255);
        used += (size_t)(end - start) + 1;
        if (!parse_line(&state, line, &ended, error)) {
            return false;
        }
    }
    if (!state.has_format || header->vertex_bytes == 0) {
        return SL_FAIL(error, "its header has no format line, or no vertices with properties");
    }
    const uint64_t left = file.size - used;
    const uint64_t held =
        left < state.lead_bytes ? 0 : (left - state.lead_bytes) / header->vertex_bytes;
    if (held < header->vertex_count || left < state.lead_bytes) {
        return SL_FAIL(error,
                       "is cut off: it holds %" PRIu64 " of the %" PRIu64
                       " vertices that its header promises",
                       held, header->vertex_count);
    }
    header->vertices = file.data + used + state.lead_bytes;
    return true;
}

const sl_ply_property *sl_ply_find(const sl_ply_header *header, const char *name) {
    for (uint32_t i = 0; i < header->property_count; i++) {
        if (strcmp(header->properties[i].name, name) == 0) {
            return &header->properties[i];
        }
    }
    return NULL;
}

double sl_ply_value(const sl_ply_header *header, const sl_ply_property *property,
                    const uint8_t *vertex) {
    const uint32_t size = types[property->type].bytes;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size; i++) {
        bits = bits << 8 | vertex[property->offset + (header->big_endian ? i : size - 1 - i)];
    }
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    switch (property->type) {
    case SL_PLY_I8:
        return (int8_t)bits;
    case SL_PLY_I16:
        return (int16_t)bits;
    case SL_PLY_I32:
        return (int32_t)bits;
    case SL_PLY_F32:
        return narrow.value;
    case SL_PLY_F64:
        return wide.value;
    default:
        return (double)bits;
    }
}
