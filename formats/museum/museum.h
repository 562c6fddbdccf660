/* The museum is a list of surfaces, in metres with +y up. layout.c places them, shapes.c and
 * paint.c say where and what colour each point is, and sample.c covers them with splats. */
#ifndef SL_MUSEUM_H
#define SL_MUSEUM_H

#include "base/hash.h"

#include <cglm/cglm.h>
#include <stdint.h>

#define SL_MUSEUM_HEIGHT 4.2F
#define SL_MUSEUM_ROOM_LENGTH 12.0F /* along the corridor, which runs along x */
#define SL_MUSEUM_ROOM_DEPTH 10.0F
#define SL_MUSEUM_HALF_CORRIDOR 2.2F

enum { SL_MUSEUM_ROOMS = 5 /* on each side */, SL_MUSEUM_MAX_SURFACES = 4096 };

typedef enum sl_form { SL_RECTANGLE, SL_VASE, SL_KNOT, SL_TWIST } sl_form;

typedef enum sl_material {
    SL_PLASTER,
    SL_PARQUET,
    SL_CORRIDOR_FLOOR,
    SL_CEILING,
    SL_CANVAS,
    SL_MATT,
    SL_GLOSS
} sl_material;

typedef struct sl_surface {
    sl_form form;
    sl_material material;
    vec3 origin; /* a rectangle's corner, or a sculpture's foot */
    vec3 u, v;   /* a rectangle's sides; u x v is its front */
    vec3 colour;
    uint32_t seed;
    float weight; /* its share of the splats */
} sl_surface;

/* Returns how many of the SL_MUSEUM_MAX_SURFACES it used. */
uint32_t sl_museum_layout(uint32_t seed, sl_surface *surfaces);

/* u and v run from 0 to 1. sl_museum_point measures from the surface's origin. */
void sl_museum_point(const sl_surface *surface, float u, float v, vec3 point);
void sl_museum_paint(const sl_surface *surface, float u, float v, vec3 point, vec3 normal,
                     vec3 colour);

#endif
