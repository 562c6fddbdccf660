/* The colours of a vector of splats. */
#ifndef SL_TILES_COLOUR_H
#define SL_TILES_COLOUR_H

#include "gather.h"

/* The real spherical harmonics of degrees 1 to 3. */
SL_INLINE void sh_basis(const vf from_eye[3], vf basis[15]) {
    const vf unit = 1 / vf_sqrt(vf_dot(from_eye, from_eye));
    const vf x = from_eye[0] * unit;
    const vf y = from_eye[1] * unit;
    const vf z = from_eye[2] * unit;
    const vf xx = x * x;
    const vf yy = y * y;
    const vf zz = z * z;
    basis[0] = -0.48860251F * y;
    basis[1] = 0.48860251F * z;
    basis[2] = -0.48860251F * x;
    basis[3] = 1.09254843F * x * y;
    basis[4] = -1.09254843F * y * z;
    basis[5] = 0.31539157F * (3 * zz - 1);
    basis[6] = -1.09254843F * x * z;
    basis[7] = 0.54627422F * (xx - yy);
    basis[8] = -0.59004359F * y * (3 * xx - yy);
    basis[9] = 2.89061144F * x * y * z;
    basis[10] = -0.45704580F * (5 * zz - 1) * y;
    basis[11] = 0.37317633F * z * (5 * zz - 3);
    basis[12] = -0.45704580F * (5 * zz - 1) * x;
    basis[13] = 1.44530572F * z * (xx - yy);
    basis[14] = -0.59004359F * x * (xx - 3 * yy);
}

SL_INLINE void add_harmonics(const vi *rows, const vf from_eye[3], vf colour[3], uint32_t degree) {
    if (degree == 0) {
        return;
    }
    vi words[SH_WORDS];
    vf basis[15];
    vi_load_records(rows, sh_stride(degree), words);
    sh_basis(from_eye, basis);
    const vf scale = vf_half((vu)words[sl_sh_bytes(degree) / 4 - 1] >> 16) * (1.0F / 127);
    SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
        vf sum = {0};
        SL_UNROLL for (uint32_t i = 0; i < sl_sh_coefficients(degree); i++) {
            const uint32_t byte = 3 * i + k;
            sum += basis[i] * vf_from((vi)((vu)words[byte / 4] << (24 - byte % 4 * 8)) >> 24);
        }
        colour[k] += sum * scale;
    }
}

/* `shape` is the words of sl_shape. */
SL_INLINE void colour_of(const vi shape[4], const vi *sh_rows, uint32_t degree,
                         const vf from_eye[3], vf colour[3]) {
    colour[0] = vf_half((vu)shape[2] >> 16);
    colour[1] = vf_half((vu)shape[3]);
    colour[2] = vf_half((vu)shape[3] >> 16);
    FOR_DEGREE(degree, add_harmonics, sh_rows, from_eye, colour);
    SL_UNROLL for (uint32_t k = 0; k < 3; k++) { colour[k] = vf_max(colour[k], vf_all(0)); }
}

#endif
