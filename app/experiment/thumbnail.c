#include "app/experiment/thumbnail.h"

#include <modp_b64.h>
#include <stb_image_resize.h>
#include <stdlib.h>
#include <webp/encode.h>

enum { WEBP_QUALITY = 88 };

char *sl_base64(const uint8_t *bytes, size_t size) {
    char *text = malloc(modp_b64_encode_len(size));
    if (text) {
        modp_b64_encode(text, (const char *)bytes, size);
    }
    return text;
}

static cJSON *encode(const uint8_t *rgb, int width, int height) {
    uint8_t *webp = NULL;
    const size_t size = WebPEncodeRGB(rgb, width, height, 3 * width, WEBP_QUALITY, &webp);
    char *text = size > 0 ? sl_base64(webp, size) : NULL;
    cJSON *json = text ? cJSON_CreateString(text) : NULL;
    free(text);
    WebPFree(webp);
    return json;
}

cJSON *sl_thumbnail(const sl_picture *picture) {
    const double scale = SL_THUMBNAIL_SIDE / fmax(picture->width, picture->height);
    if (scale >= 1) {
        return encode(picture->rgb, (int)picture->width, (int)picture->height);
    }
    const int width = (int)fmax(1, round(scale * picture->width));
    const int height = (int)fmax(1, round(scale * picture->height));
    uint8_t *reduced = malloc((size_t)width * (size_t)height * 3);
    cJSON *json =
        reduced && stbir_resize_uint8(picture->rgb, (int)picture->width, (int)picture->height, 0,
                                      reduced, width, height, 0, 3)
            ? encode(reduced, width, height)
            : NULL;
    free(reduced);
    return json;
}

cJSON *sl_thumbnail_of_difference(const sl_picture *picture, const sl_picture *reference) {
    const size_t size = (size_t)picture->width * picture->height * 3;
    const sl_picture grey = {malloc(size), picture->width, picture->height};
    if (!grey.rgb) {
        return NULL;
    }
    for (size_t pixel = 0; pixel < size; pixel += 3) {
        int most = 0;
        for (size_t i = pixel; i < pixel + 3; i++) {
            const int apart = abs(picture->rgb[i] - reference->rgb[i]);
            most = apart > most ? apart : most;
        }
        memset(grey.rgb + pixel,
               most < SL_BLACK_DIFFERENCE ? 255 - 255 * most / SL_BLACK_DIFFERENCE : 0, 3);
    }
    cJSON *json = sl_thumbnail(&grey);
    free(grey.rgb);
    return json;
}
