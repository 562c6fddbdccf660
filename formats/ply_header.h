/* Where a binary PLY keeps its vertices, and their properties by name. */
#ifndef SL_FORMATS_PLY_HEADER_H
#define SL_FORMATS_PLY_HEADER_H

#include "base/file.h"

enum { SL_PLY_MAX_PROPERTIES = 1024, SL_PLY_MAX_HEADER_BYTES = 1 << 20 };

typedef enum sl_ply_type {
    SL_PLY_I8,
    SL_PLY_U8,
    SL_PLY_I16,
    SL_PLY_U16,
    SL_PLY_I32,
    SL_PLY_U32,
    SL_PLY_F32,
    SL_PLY_F64
} sl_ply_type;

typedef struct sl_ply_property {
    char name[32];
    sl_ply_type type;
    uint32_t offset; /* in a vertex */
} sl_ply_property;

typedef struct sl_ply_header {
    bool big_endian, antialiased;
    const uint8_t *vertices; /* all of them are within the file */
    uint64_t vertex_count;
    uint32_t vertex_bytes;
    uint32_t property_count;
    sl_ply_property properties[SL_PLY_MAX_PROPERTIES];
} sl_ply_header;

/* `header` starts zeroed. */
bool sl_ply_parse_header(sl_bytes file, sl_ply_header *header, sl_error *error);

/* NULL if the vertices have none of this name. */
const sl_ply_property *sl_ply_find(const sl_ply_header *header, const char *name);

double sl_ply_value(const sl_ply_header *header, const sl_ply_property *property,
                    const uint8_t *vertex);

#endif
