#include "base/process.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

uint64_t sl_resident_bytes(void) {
    char text[128] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const bool known = descriptor >= 0 && read(descriptor, text, sizeof text - 1) > 0;
    sl_close(&descriptor);
    return known ? strtoull(strchrnul(text, ' '), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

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
