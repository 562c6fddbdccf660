#include "app/output.h"

#include "base/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPOOL_BLOCK_BYTES = 1 << 16 };

bool sl_buffer_open(sl_buffer *buffer, sl_error *error) {
    buffer->stream = open_memstream(&buffer->data, &buffer->size);
    return buffer->stream || SL_NO_MEMORY(error);
}

bool sl_buffer_spool(sl_buffer *buffer, sl_error *error) {
    char beside[PATH_MAX];
    int descriptor;
    sl_temporary_path(beside);
    if (!sl_scratch_file(beside, &descriptor, error)) {
        return SL_FAIL_IN(error, "TMPDIR must name a folder that can be written in: ");
    }
    buffer->stream = fdopen(descriptor, "w+b");
    if (!buffer->stream) {
        close(descriptor);
        return SL_NO_MEMORY(error);
    }
    buffer->data = malloc(SPOOL_BLOCK_BYTES);
    (void)setvbuf(buffer->stream, buffer->data, _IOFBF, SPOOL_BLOCK_BYTES);
    return true;
}

bool sl_buffer_close(sl_buffer *buffer, sl_error *error) {
    const bool written = !ferror(buffer->stream);
    const bool closed = fclose(buffer->stream) == 0;
    buffer->stream = NULL;
    return (written && closed) || SL_NO_MEMORY(error);
}

void sl_buffer_free(sl_buffer *buffer) {
    if (buffer->stream) {
        (void)fclose(buffer->stream);
    }
    free(buffer->data);
    *buffer = (sl_buffer){0};
}

void sl_output_name(const char *folder, const char *stem, const char *ending, char path[PATH_MAX]) {
    (void)snprintf(path, PATH_MAX, "%s/%s%s", folder, stem, ending);
    for (uint32_t number = 2; access(path, F_OK) == 0; number++) {
        (void)snprintf(path, PATH_MAX, "%s/%s-%u%s", folder, stem, number, ending);
    }
}

bool sl_output_check(const char *folder, sl_error *error) {
    return sl_folder_reach(folder, 0, error);
}

static bool write_contents(const sl_buffer *contents, int file) {
    if (!contents->stream) {
        return sl_write_at(file, contents->data, contents->size, 0);
    }
    ssize_t size = fflush(contents->stream) == 0 && !ferror(contents->stream) ? 1 : -1;
    for (off_t offset = 0; size > 0;) {
        size = sendfile(file, fileno(contents->stream), &offset, INT32_MAX);
    }
    return size == 0;
}

static bool write_file(const char *path, const sl_buffer *contents, bool flushes) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        return false;
    }
    const bool written = write_contents(contents, file) && (!flushes || fsync(file) == 0);
    return close(file) == 0 && written;
}

static bool is_replaceable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        return true;
    }
    errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    return false;
}

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) { held_signal = number; }

static bool write_all(const char *folder, const sl_output *files, uint32_t count, bool flushes,
                      sl_error *error) {
    assert(count <= SL_MAX_OUTPUTS);
    /* An interruption waits until no temporary file is left. */
    void (*const on_interrupt)(int) = signal(SIGINT, hold_signal);
    void (*const on_terminate)(int) = signal(SIGTERM, hold_signal);

    char paths[SL_MAX_OUTPUTS][PATH_MAX + NAME_MAX];
    char temporaries[SL_MAX_OUTPUTS][PATH_MAX + NAME_MAX];
    bool ok = sl_folder_reach(folder, 0777, error);
    /* Processes on other machines may share the folder, and have the same id. */
    uint64_t luck = (uint64_t)getpid();
    (void)!getrandom(&luck, sizeof luck, 0);
    uint32_t begun = 0;
    for (; ok && begun < count; begun++) {
        (void)snprintf(paths[begun], sizeof *paths, "%s/%s", folder, files[begun].name);
        (void)snprintf(temporaries[begun], sizeof *temporaries, "%s/.splatloom-%" PRIx64 "-%u.tmp",
                       folder, luck, begun);
        ok = (is_replaceable(paths[begun]) &&
              write_file(temporaries[begun], files[begun].contents, flushes)) ||
             SL_FAIL(error, "cannot write %s: %s", paths[begun], strerror(errno));
    }
    for (uint32_t i = 0; i < begun; i++) {
        ok = ok && (rename(temporaries[i], paths[i]) == 0 ||
                    SL_FAIL(error, "cannot write %s: %s", paths[i], strerror(errno)));
        if (!ok) {
            (void)unlink(temporaries[i]);
        }
    }

    (void)signal(SIGINT, on_interrupt);
    (void)signal(SIGTERM, on_terminate);
    if (held_signal) {
        (void)raise(held_signal);
    }
    return ok;
}

bool sl_output_write(const char *folder, const sl_output *files, uint32_t count, sl_error *error) {
    return write_all(folder, files, count, true, error);
}

bool sl_output_write_unflushed(const char *folder, const sl_output *file, sl_error *error) {
    return write_all(folder, file, 1, false, error);
}
