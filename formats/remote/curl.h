/* libcurl, loaded when the first URL is opened. Linking it would have every command load its thirty
 * libraries, which takes longer than opening most local scenes. */
#ifndef SL_FORMATS_CURL_H
#define SL_FORMATS_CURL_H

#include <curl/curl.h>
#include <splatloom/error.h>

/* clang-format off */
#define SL_CURL_FUNCTIONS(X)                                                                       \
    X(global_init) X(free)                                                                         \
    X(easy_init) X(easy_cleanup) X(easy_setopt) X(easy_getinfo) X(easy_header) X(easy_strerror)    \
    X(multi_init) X(multi_cleanup) X(multi_add_handle) X(multi_remove_handle) X(multi_perform)     \
    X(multi_poll) X(multi_info_read)                                                               \
    X(url) X(url_cleanup) X(url_get) X(url_set)
/* clang-format on */

typedef struct sl_curl {
#define SL_CURL_MEMBER(name) __typeof__(curl_##name) *(name);
    SL_CURL_FUNCTIONS(SL_CURL_MEMBER)
#undef SL_CURL_MEMBER
} sl_curl;

/* The library stays for the life of the process, so there is nothing to close. */
bool sl_curl_load(sl_curl *curl, sl_error *error);

#endif
