/* Which format a file has, and which file of a folder is its scene. */
#ifndef SL_FORMATS_RECOGNISE_H
#define SL_FORMATS_RECOGNISE_H

#include "formats/reader.h"

/* By its content where the format has a signature, and else by its name. `file` may be only the
 * start of it. */
sl_format sl_recognise(const char *name, sl_bytes file);

/* These say what a file of no format is, and why sl_scene_file took nothing from a folder. Both
 * return false. */
bool sl_refuse_file(const char *name, sl_bytes file, sl_error *error);
bool sl_refuse_folder(const char *folder, sl_error *error);

#endif
