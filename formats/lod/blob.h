/* A splat as the moments that merging adds up. */
#ifndef SL_FORMATS_BLOB_H
#define SL_FORMATS_BLOB_H

#include <splatloom/splat.h>

enum { SL_XX, SL_YY, SL_ZZ, SL_XY, SL_XZ, SL_YZ };

typedef struct sl_blob {
    float centre[3];
    float covariance[6];
    float colour[3];
    float mass;   /* opacity times area */
    float spread; /* the mean squared distance of what was merged from the centre */
    bool merged;
} sl_blob;

/* `blur` is a variance that every splat is taken to have more, as it has on a screen. Without it a
 * needle or a speck would weigh nothing, however well it shows. */
sl_blob sl_blob_of(const sl_splat *splat, float blur);

/* Makes `into` the one Gaussian with the mean and covariance of both. Returns the other's share. */
float sl_blob_merge(sl_blob *into, const sl_blob *other);

/* Sets all of the splat but its SH. */
void sl_blob_to_splat(const sl_blob *blob, float blur, sl_splat *splat);

#endif
