/* The cullers' optional floor on what a splat adds to the picture. */
#ifndef SL_CULLING_CONTRIBUTION_H
#define SL_CULLING_CONTRIBUTION_H

#include <splatloom/culling.h>

#define SL_CONTRIBUTION_PARAM                                                                      \
    {                                                                                              \
        "min_contribution", SL_PARAM_NUMBER, "0", 0, 1e6,                                          \
            .help =                                                                                \
                "Drops a splat whose opacity times its rough area on screen, in pixels, is less. " \
                "Above 0, it changes the picture."                                                 \
    }

/* For a table that starts with it. */
static inline bool sl_contribution_is_approximate(const sl_value *values) {
    return values[0].number > 0;
}

/* The area is that of a disc with a third of the splat's radius. A splat stays if
 * opacity * radius^2 >= (this) * depth^2, with depth held to at least `near`. */
static inline float sl_contribution_floor(const sl_view *view, const sl_value *min_contribution) {
    return (float)(9 * min_contribution->number / (M_PI * view->focal_px * view->focal_px));
}

#endif
