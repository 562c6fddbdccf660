/* The viewer's camera moves. Each keeps the horizon level, and stops short of looking along `up`.
 */
#ifndef SL_VIEW_RIG_H
#define SL_VIEW_RIG_H

#include <splatloom/splatloom.h>

/* Turns the view to the right and downward: about the target, or with `in_place` about the eye. */
void sl_rig_turn(sl_camera *camera, double right_rad, double down_rad, bool in_place);

/* Moves the eye and the target together, along the picture's axes and along `up`. */
void sl_rig_move(sl_camera *camera, double right, double down, double forward, double rise);

/* Multiplies the distance to the target. Close to it, the target moves on ahead. */
void sl_rig_zoom(sl_camera *camera, double factor, double least_distance);

double sl_rig_distance(const sl_camera *camera);

/* Makes `up` the next of the six axes. */
void sl_rig_next_up(sl_camera *camera);

#endif
