#include "app/experiment/machine.h"

#include "app/experiment/identity.h"
#include "app/json.h"
#include "base/process.h"
#include "gpu/renderer.h"

#include <math.h>
#include <sys/utsname.h>
#include <unistd.h>

cJSON *sl_machine_json(const char *renderer) {
    char line[512];
    char processor[256] = "";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !*processor && fgets(line, sizeof line, file)) {
        (void)sscanf(line, "model name : %255[^\n]", processor);
    }
    if (file) {
        (void)fclose(file);
    }
    struct utsname system = {0};
    (void)uname(&system);
    const int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
    const uint64_t peak_bytes = sl_peak_resident_bytes();
    cJSON *json = cJSON_CreateObject();
    return sl_whole(
        json,
        sl_put_hash(json, "id",
                    sl_text_hash(system.nodename, sl_text_hash(processor, (uint64_t)cores))) &&
            sl_put_text(json, "splatloom", sl_version()) &&
            sl_put_text(json, "system", system.sysname) &&
            sl_put_text(json, "architecture", system.machine) &&
            sl_put_text(json, "cpu", processor) && sl_put_number(json, "cores", (double)cores) &&
            sl_put_text(json, "gl_renderer", renderer) &&
            sl_json_put(json, "gl_is_software",
                        *renderer ? cJSON_CreateBool(sl_renderer_is_software(renderer))
                                  : cJSON_CreateNull()) &&
            sl_put_number(json, "process_peak_rss_bytes", peak_bytes ? (double)peak_bytes : NAN));
}
