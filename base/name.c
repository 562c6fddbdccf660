#include "base/name.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void sl_path_folder(const char *path, char folder[PATH_MAX]) {
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    (void)snprintf(folder, PATH_MAX, "%s", dirname(copy));
}

const char *sl_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *sl_path_beside(const char *file, const char *name) {
    const int folder_length = name[0] == '/' ? 0 : (int)(sl_path_name(file) - file);
    char *path;
    return asprintf(&path, "%.*s%s", folder_length, file, name) < 0 ? NULL : path;
}

bool sl_text_ends_with(const char *text, const char *ending) {
    const size_t length = strlen(text);
    return length >= strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0;
}

bool sl_text_listed(const char *text, const char *const *list) {
    while (list && *list && strcmp(text, *list) != 0) {
        list++;
    }
    return list && *list;
}

bool sl_source_has_scheme(const char *source) {
    const size_t length = strspn(source, "abcdefghijklmnopqrstuvwxyz0123456789+-");
    return (length > 1 && source[length] == ':') || sl_source_is_url(source);
}

bool sl_source_is_url(const char *source) {
    return strncasecmp(source, "http://", 7) == 0 || strncasecmp(source, "https://", 8) == 0;
}

sl_source_name sl_source_label(const char *source) {
    sl_source_name label;
    const char *slashes = sl_source_has_scheme(source) ? source + strcspn(source, ":") + 1 : "";
    if (*slashes != '/') {
        (void)snprintf(label.text, sizeof label.text, "%s", source);
        return label;
    }
    const char *start = slashes + strspn(slashes, "/");
    const size_t length = strcspn(start, "/?#");
    const char *at = memrchr(start, '@', length);
    const char *host = at ? at + 1 : start;
    /* A port that is no number is the start of a password with a bare slash or the like in it. */
    const char *port = host + strcspn(host, ":/?#");
    if (*host != '[' && *port == ':' &&
        port + 1 + strspn(port + 1, "0123456789") < start + length && strchr(port, '@')) {
        host = strrchr(port, '@') + 1;
    }
    (void)snprintf(label.text, sizeof label.text, "%.*s%.*s", (int)(start - source), source,
                   (int)strcspn(host, "?#"), host);
    return label;
}

bool sl_names_plugin_file(const char *name) {
    return strchr(name, '/') || sl_text_ends_with(name, ".so");
}
