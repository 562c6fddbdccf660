/* A PLY file as tables: elements whose rows have named properties. */
#ifndef SL_FORMATS_PLY_H
#define SL_FORMATS_PLY_H

#include "formats/reader.h"
#include "formats/unpack.h"

enum { SL_PLY_MAX_ELEMENTS = 64, SL_PLY_MAX_PROPERTIES = 1024, SL_PLY_MAX_HEADER_BYTES = 1 << 20 };

typedef struct sl_ply_property {
    char name[32];
    sl_number_type type; /* SL_NUMBER_TYPES if it is unknown */
    uint32_t offset;     /* in a row */
    bool is_list;
    sl_number_type length_type; /* of a list */
} sl_ply_property;

typedef struct sl_ply_element {
    char name[32];
    uint64_t count;
    sl_ply_property *properties;
    uint32_t property_count;
    uint32_t row_bytes; /* with lists, the least */
    bool has_lists;
    const uint8_t *rows; /* set by sl_ply_locate, unless it has lists */
} sl_ply_element;

typedef struct sl_ply {
    enum { SL_PLY_NO_FORMAT, SL_PLY_ASCII, SL_PLY_LITTLE_ENDIAN, SL_PLY_BIG_ENDIAN } format;
    bool antialiased, has_discs; /* as its comments say */
    sl_bytes body;
    uint8_t *parsed; /* an ASCII file's rows, in floats and doubles; for the caller to deallocate */
    sl_ply_element *vertices;
    uint32_t element_count, property_count;
    uint32_t used_count; /* the elements after these hold nothing of the splats */
    sl_ply_element elements[SL_PLY_MAX_ELEMENTS];
    sl_ply_property properties[SL_PLY_MAX_PROPERTIES];
} sl_ply;

/* `ply` starts zeroed. Refuses a header that claims more than the file can hold. */
bool sl_ply_parse_header(sl_ply *ply, sl_bytes file, sl_error *error);

/* Finds the rows of the used elements. */
bool sl_ply_locate(sl_ply *ply, const sl_sink *sink, sl_error *error);

/* NULL if there is none of this name. */
sl_ply_element *sl_ply_find_element(sl_ply *ply, const char *name);
const sl_ply_property *sl_ply_find(const sl_ply_element *element, const char *name);

/* The f_rest properties that are kept, in the order of sl_splat.sh, and the degree stored. */
bool sl_ply_find_sh(const sl_ply_element *element, const sl_ply_property *fields[45],
                    uint32_t *degree, sl_error *error);

double sl_ply_number(const sl_ply *ply, sl_number_type type, const uint8_t *bytes);

/* The two layouts of splats. Each locates the rows once it knows that it can read them. */
bool sl_ply_read_plain(sl_ply *ply, sl_sink *sink, sl_error *error);
bool sl_ply_read_compressed(sl_ply *ply, sl_sink *sink, sl_error *error);

#endif
