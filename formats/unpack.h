/* Numbers as files store them: little-endian, and at any alignment. */
#ifndef SL_FORMATS_UNPACK_H
#define SL_FORMATS_UNPACK_H

#include "base/file.h"

#include <splatloom/splat.h>

typedef enum sl_number_type {
    SL_I8,
    SL_U8,
    SL_I16,
    SL_U16,
    SL_I32,
    SL_U32,
    SL_F32,
    SL_F64,
    SL_NUMBER_TYPES
} sl_number_type;

static inline uint32_t sl_number_bytes(sl_number_type type) {
    return type == SL_F64 ? 8 : type >= SL_I32 ? 4 : type >= SL_I16 ? 2 : 1;
}

#define SL_DEFINE_LOAD(name, type)                                                                 \
    static inline type name(const uint8_t *bytes) {                                                \
        type value;                                                                                \
        memcpy(&value, bytes, sizeof value);                                                       \
        return value;                                                                              \
    }

SL_DEFINE_LOAD(sl_u16_at, uint16_t)
SL_DEFINE_LOAD(sl_u32_at, uint32_t)
SL_DEFINE_LOAD(sl_u64_at, uint64_t)
SL_DEFINE_LOAD(sl_f32_at, float)
SL_DEFINE_LOAD(sl_f64_at, double)

/* An infinity reads as NaN. */
static inline float sl_f16_at(const uint8_t *bytes) {
    const uint16_t half = sl_u16_at(bytes);
    return (half & 0x7c00) == 0x7c00 ? NAN : sl_half_unpack(half);
}

static inline double sl_number_at(sl_number_type type, const uint8_t *bytes) {
    switch (type) {
    case SL_I8:
        return (int8_t)*bytes;
    case SL_U8:
        return *bytes;
    case SL_I16:
        return (int16_t)sl_u16_at(bytes);
    case SL_U16:
        return sl_u16_at(bytes);
    case SL_I32:
        return (int32_t)sl_u32_at(bytes);
    case SL_U32:
        return sl_u32_at(bytes);
    case SL_F32:
        return sl_f32_at(bytes);
    default:
        return sl_f64_at(bytes);
    }
}

/* The unit quaternion that has these three parts, in order, around the one left out. */
static inline void sl_quaternion_complete(const float parts[3], uint32_t left_out, float whole[4]) {
    float rest = 1;
    for (uint32_t k = 0; k < 3; k++) {
        whole[k + (k >= left_out)] = parts[k];
        rest -= parts[k] * parts[k];
    }
    whole[left_out] = sqrtf(sl_clamp(rest, 0, 1));
}

static inline void sl_wxyz_from_xyzw(const float xyzw[4], float wxyz[4]) {
    memcpy(wxyz, (float[]){xyzw[3], xyzw[0], xyzw[1], xyzw[2]}, 4 * sizeof *wxyz);
}

static inline float sl_sigmoid(float logit) { return 1 / (1 + expf(-logit)); }

static inline bool sl_bytes_start_with(sl_bytes bytes, const char *signature) {
    return bytes.size >= strlen(signature) && memcmp(bytes.data, signature, strlen(signature)) == 0;
}

static inline bool sl_bytes_mention(sl_bytes bytes, const char *text) {
    return memmem(bytes.data, bytes.size, text, strlen(text)) != NULL;
}

/* Takes `size` bytes off the front of `rest`. NULL if it has fewer. */
static inline const uint8_t *sl_bytes_take(sl_bytes *rest, uint64_t size) {
    if (size > rest->size) {
        return NULL;
    }
    *rest = (sl_bytes){rest->data + size, rest->size - size};
    return rest->data - size;
}

#endif
