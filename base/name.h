/* Paths, URLs and other names, as text. */
#ifndef SL_BASE_NAME_H
#define SL_BASE_NAME_H

#include <limits.h>
#include <stdbool.h>

/* `name` as seen from the folder that holds `file`. The caller frees it; NULL without memory. */
char *sl_path_beside(const char *file, const char *name);

const char *sl_path_name(const char *path);
void sl_path_folder(const char *path, char folder[PATH_MAX]);   /* as dirname gives it */
bool sl_text_ends_with(const char *text, const char *ending);   /* ignoring case */
bool sl_text_listed(const char *text, const char *const *list); /* NULL, or ends with NULL */

/* True for "scheme:...", which names no file. */
bool sl_source_has_scheme(const char *source);

/* True for "http://..." and "https://...". */
bool sl_source_is_url(const char *source);

/* A source as it may be shown or saved: a URL loses its user, password, query and fragment. */
typedef struct sl_source_name {
    char text[PATH_MAX];
} sl_source_name;

sl_source_name sl_source_label(const char *source);

/* True if a config means a file by this, and not a plugin's name. */
bool sl_names_plugin_file(const char *name);

#endif
