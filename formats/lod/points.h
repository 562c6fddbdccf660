/* The k-d cuts that put neighbours into one tile, one page, or one merge. */
#ifndef SL_FORMATS_POINTS_H
#define SL_FORMATS_POINTS_H

#include <stdint.h>

typedef struct sl_point {
    float centre[3];
    uint32_t index;
} sl_point;

/* Moves the `left_count` lowest points along the longest axis to the front, and returns that axis.
 * Each side keeps its order. `spare` is working space for as many points. */
uint32_t sl_points_split(sl_point *points, sl_point *spare, uint32_t count, uint32_t left_count);

/* Splits until each run of `cell` points is a cell of the tree. */
void sl_points_order(sl_point *points, sl_point *spare, uint32_t count, uint32_t cell);

#endif
