#include "formats/remote/url.h"

#include "base/file.h"

#include <stdlib.h>
#include <strings.h>

bool sl_url_is_secure(const char *url) { return strncasecmp(url, "https:", 6) == 0; }

static bool same_server(const sl_curl *curl, CURLU *a, CURLU *b) {
    static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    bool same = true;
    for (uint32_t i = 0; same && i < sizeof parts / sizeof *parts; i++) {
        char *first = NULL;
        char *second = NULL;
        same = curl->url_get(a, parts[i], &first, CURLU_DEFAULT_PORT) == CURLUE_OK &&
               curl->url_get(b, parts[i], &second, CURLU_DEFAULT_PORT) == CURLUE_OK &&
               strcasecmp(first, second) == 0;
        curl->free(first);
        curl->free(second);
    }
    return same;
}

static bool inherit_query(const sl_curl *curl, CURLU *base, CURLU *url) {
    char *own = NULL;
    char *query = NULL;
    const bool ok = !same_server(curl, base, url) ||
                    curl->url_get(url, CURLUPART_QUERY, &own, 0) != CURLUE_NO_QUERY ||
                    curl->url_get(base, CURLUPART_QUERY, &query, 0) == CURLUE_NO_QUERY ||
                    (query && curl->url_set(url, CURLUPART_QUERY, query, 0) == CURLUE_OK);
    curl->free(own);
    curl->free(query);
    return ok;
}

char *sl_url_resolve(const sl_curl *curl, const char *base, const char *name, sl_error *error) {
    const uint32_t flags = CURLU_ALLOW_SPACE | CURLU_URLENCODE | CURLU_NON_SUPPORT_SCHEME;
    CURLU *from = curl->url();
    CURLU *to = curl->url();
    char *text = NULL;
    bool ok = (from && to) || SL_NO_MEMORY(error);
    ok = ok && ((curl->url_set(from, CURLUPART_URL, base, 0) == CURLUE_OK &&
                 curl->url_set(to, CURLUPART_URL, base, 0) == CURLUE_OK &&
                 curl->url_set(to, CURLUPART_URL, name, flags) == CURLUE_OK &&
                 inherit_query(curl, from, to) &&
                 curl->url_get(to, CURLUPART_URL, &text, 0) == CURLUE_OK) ||
                SL_FAIL(error, "is not a valid URL"));
    ok = ok && ((sl_url_is_secure(base) ? sl_url_is_secure(text) : sl_source_is_url(text)) ||
                SL_FAIL(error, "is refused: this scene may name only %s URLs",
                        sl_url_is_secure(base) ? "https" : "http and https"));
    char *url = ok ? strdup(text) : NULL;
    if (ok && !url) {
        (void)SL_NO_MEMORY(error);
    }
    curl->free(text);
    curl->url_cleanup(from);
    curl->url_cleanup(to);
    return url;
}
