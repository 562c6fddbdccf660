#include "formats/remote/curl.h"

#include <dlfcn.h>

static bool find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

bool sl_curl_load(sl_curl *curl, sl_error *error) {
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
#define FIND(name) &&find(library, "curl_" #name, &curl->name)
    if (!(library SL_CURL_FUNCTIONS(FIND))) {
        return SL_FAIL(error, "a URL needs libcurl 7.87 or later: %s", dlerror());
    }
    return curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
           SL_FAIL(error, "libcurl cannot start");
}
