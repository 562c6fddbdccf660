#include "base/process.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t status_bytes(const char *key) {
    char text[8192] = "";
    int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const char *line =
        descriptor >= 0 && read(descriptor, text, sizeof text - 1) > 0 ? strstr(text, key) : NULL;
    sl_close(&descriptor);
    return line ? strtoull(line + strlen(key), NULL, 10) * 1024 : 0;
}

uint64_t sl_resident_bytes(void) { return status_bytes("\nVmRSS:"); }
uint64_t sl_peak_resident_bytes(void) { return status_bytes("\nVmHWM:"); }

static uint32_t count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return 0;
    }
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        count += *entry->d_name != '.';
    }
    closedir(listing);
    return count;
}

uint32_t sl_thread_count(void) { return count_entries("/proc/self/task"); }
uint32_t sl_open_file_count(void) { return count_entries("/proc/self/fd"); }
