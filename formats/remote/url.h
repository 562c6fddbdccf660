/* Where a name inside a remote scene leads. */
#ifndef SL_FORMATS_URL_H
#define SL_FORMATS_URL_H

#include "formats/remote/curl.h"

/* `name` as seen from `base`, by RFC 3986. The result is HTTP or HTTPS, and HTTPS if the base is.
 * On the base's own server it gets the base's query unless it has one, since that is how a folder
 * is signed; another server gets nothing of the base. The caller frees it. */
char *sl_url_resolve(const sl_curl *curl, const char *base, const char *name, sl_error *error);

/* Whether a URL is HTTPS, and so may lead to nothing else. */
bool sl_url_is_secure(const char *url);

#endif
