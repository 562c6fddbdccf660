#include "formats/ply/ply.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_WORDS = 5, WORD_BYTES = 64 };

static sl_number_type type_named(const char *name) {
    static const char *const names[SL_NUMBER_TYPES][2] = {
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
    sl_number_type type = 0;
    while (type < SL_NUMBER_TYPES && strcmp(name, names[type][0]) != 0 &&
           strcmp(name, names[type][1]) != 0) {
        type++;
    }
    return type;
}

static bool parse_format(sl_ply *ply, const char *format, sl_error *error) {
    if (ply->format != SL_PLY_NO_FORMAT || ply->element_count > 0) {
        return SL_FAIL(error, "its header must have one format line, before its elements");
    }
    ply->format = strcmp(format, "ascii") == 0                  ? SL_PLY_ASCII
                  : strcmp(format, "binary_little_endian") == 0 ? SL_PLY_LITTLE_ENDIAN
                  : strcmp(format, "binary_big_endian") == 0    ? SL_PLY_BIG_ENDIAN
                                                                : SL_PLY_NO_FORMAT;
    return ply->format != SL_PLY_NO_FORMAT ||
           SL_FAIL(error, "has the unknown format \"%s\"", format);
}

static bool parse_element(sl_ply *ply, const char *name, const char *count, sl_error *error) {
    if (ply->element_count == SL_PLY_MAX_ELEMENTS) {
        return SL_FAIL(error, "has more than the limit of %d elements", SL_PLY_MAX_ELEMENTS);
    }
    char *end;
    errno = 0;
    sl_ply_element *element = &ply->elements[ply->element_count++];
    element->count = strtoull(count, &end, 10);
    if (*count < '0' || *count > '9' || *end || errno) {
        return SL_FAIL(error, "element %s has the count \"%s\"", name, count);
    }
    (void)snprintf(element->name, sizeof element->name, "%.31s", name);
    element->properties = ply->properties + ply->property_count;
    if (strcmp(name, "vertex") == 0 || strcmp(name, "chunk") == 0 || strcmp(name, "sh") == 0) {
        ply->used_count = ply->element_count;
    }
    return true;
}

static bool parse_property(sl_ply *ply, char words[MAX_WORDS][WORD_BYTES], sl_error *error) {
    if (ply->element_count == 0) {
        return SL_FAIL(error, "its header has a property before any element");
    }
    if (ply->property_count == SL_PLY_MAX_PROPERTIES) {
        return SL_FAIL(error, "has more than the limit of %d properties", SL_PLY_MAX_PROPERTIES);
    }
    sl_ply_element *element = &ply->elements[ply->element_count - 1];
    sl_ply_property *property = &ply->properties[ply->property_count++];
    const bool is_list = strcmp(words[1], "list") == 0;
    *property = (sl_ply_property){.type = type_named(words[is_list ? 3 : 1]),
                                  .offset = element->row_bytes,
                                  .is_list = is_list,
                                  .length_type = is_list ? type_named(words[2]) : SL_U8};
    (void)snprintf(property->name, sizeof property->name, "%.31s", words[is_list ? 4 : 2]);
    if (ply->format == SL_PLY_ASCII && property->type != SL_F32) {
        property->type = SL_F64;
    }
    element->property_count++;
    element->row_bytes += sl_number_bytes(is_list ? property->length_type : property->type);
    element->has_lists |= is_list;
    return true;
}

static bool parse_line(sl_ply *ply, const char *line, bool *ended, sl_error *error) {
    char words[MAX_WORDS][WORD_BYTES] = {""};
    (void)sscanf(line, "%63s %63s %63s %63s %63s", words[0], words[1], words[2], words[3],
                 words[4]);
    *ended = strcmp(words[0], "end_header") == 0;
    /* As Brush and Postshot write it. */
    ply->antialiased |=
        strcasestr(line, "SplatRenderMode: mip") || strcasestr(line, "postshot.anti_aliasing=1");
    ply->has_discs |= strcasestr(line, "SplatRenderMode: 2dgs") != NULL;
    if (strcmp(words[0], "format") == 0) {
        return parse_format(ply, words[1], error);
    }
    if (strcmp(words[0], "element") == 0) {
        return parse_element(ply, words[1], words[2], error);
    }
    return strcmp(words[0], "property") != 0 || parse_property(ply, words, error);
}

/* A number in ASCII takes a digit and, unless it is the last, a space. */
static bool check_claims(const sl_ply *ply, sl_error *error) {
    const bool ascii = ply->format == SL_PLY_ASCII;
    uint64_t left = ply->body.size + ascii;
    for (const sl_ply_element *element = ply->elements; element < ply->elements + ply->used_count;
         element++) {
        for (uint32_t i = 0; i < element->property_count; i++) {
            const sl_ply_property *property = &element->properties[i];
            if (property->type == SL_NUMBER_TYPES || property->length_type >= SL_F32) {
                return SL_FAIL(error, "its property %s has a type that PLY does not define",
                               property->name);
            }
        }
        const uint64_t least = ascii ? 2 * element->property_count : element->row_bytes;
        if (least > 0 && left / least < element->count) {
            return SL_FAIL(error,
                           "is cut off: it has room for %" PRIu64 " of the %" PRIu64
                           " %s rows that its header promises",
                           left / least, element->count, element->name);
        }
        left -= least * element->count;
    }
    return true;
}

bool sl_ply_parse_header(sl_ply *ply, sl_bytes file, sl_error *error) {
    const size_t limit = MIN(file.size, SL_PLY_MAX_HEADER_BYTES);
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
        memcpy(line, start, MIN((size_t)(end - start), sizeof line - 1));
        used += (size_t)(end - start) + 1;
        if (!parse_line(ply, line, &ended, error)) {
            return false;
        }
    }
    ply->body = (sl_bytes){file.data + used, file.size - used};
    ply->vertices = sl_ply_find_element(ply, "vertex");
    if (ply->format == SL_PLY_NO_FORMAT || !ply->vertices || ply->vertices->row_bytes == 0) {
        return SL_FAIL(error, "its header has no format line, or no vertices with properties");
    }
    return check_claims(ply, error);
}

sl_ply_element *sl_ply_find_element(sl_ply *ply, const char *name) {
    for (uint32_t i = 0; i < ply->element_count; i++) {
        if (strcmp(ply->elements[i].name, name) == 0) {
            return &ply->elements[i];
        }
    }
    return NULL;
}

const sl_ply_property *sl_ply_find(const sl_ply_element *element, const char *name) {
    for (uint32_t i = 0; i < element->property_count; i++) {
        if (strcmp(element->properties[i].name, name) == 0) {
            return &element->properties[i];
        }
    }
    return NULL;
}

/* f_rest_* holds all coefficients of red, then of green, then of blue. */
bool sl_ply_find_sh(const sl_ply_element *element, const sl_ply_property *fields[45],
                    uint32_t *degree, sl_error *error) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < element->property_count; i++) {
        count += strncmp(element->properties[i].name, "f_rest_", 7) == 0;
    }
    *degree = 0;
    while (3 * sl_sh_coefficients(*degree) < count) {
        ++*degree;
    }
    if (3 * sl_sh_coefficients(*degree) != count) {
        return SL_FAIL(error, "has %u f_rest properties; SH needs 0, 9, 24, 45 or 72", count);
    }
    for (uint32_t i = 0; i < 3 * sl_sh_coefficients(sl_sh_kept(*degree)); i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "f_rest_%u", i % 3 * (count / 3) + i / 3);
        fields[i] = sl_ply_find(element, name);
        if (!fields[i]) {
            return SL_FAIL(error, "its vertices lack %s", name);
        }
    }
    return true;
}
