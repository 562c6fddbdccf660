/* Pictures small enough to keep in JSON: reduced, as WebP, in base64. */
#ifndef SL_APP_EXPERIMENT_THUMBNAIL_H
#define SL_APP_EXPERIMENT_THUMBNAIL_H

#include "app/picture.h"

#include <cJSON.h>

enum { SL_THUMBNAIL_SIDE = 800, SL_BLACK_DIFFERENCE = 64 };

char *sl_base64(const uint8_t *bytes, size_t size); /* to be freed; NULL without memory */

/* Each returns a JSON string, or NULL without memory. */
cJSON *sl_thumbnail(const sl_picture *picture);

/* White where the two are the same, and black where some channel is SL_BLACK_DIFFERENCE apart. */
cJSON *sl_thumbnail_of_difference(const sl_picture *picture, const sl_picture *reference);

#endif
