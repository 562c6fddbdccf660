/* Files that appear whole or not at all. */
#ifndef SL_APP_OUTPUT_H
#define SL_APP_OUTPUT_H

#include <limits.h>
#include <splatloom/error.h>
#include <stdint.h>

/* Bytes gathered in memory. Start it zeroed. */
typedef struct sl_buffer {
    char *data;
    size_t size;
    FILE *stream; /* between open and close */
} sl_buffer;

bool sl_buffer_open(sl_buffer *buffer, sl_error *error);
bool sl_buffer_close(sl_buffer *buffer, sl_error *error); /* makes `data` and `size` valid */

/* Opens one that gathers in a temporary file, for logs that grow with a run. It is never closed. */
bool sl_buffer_spool(sl_buffer *buffer, sl_error *error);
void sl_buffer_free(sl_buffer *buffer);

enum { SL_MAX_OUTPUTS = 4 };

typedef struct sl_output {
    const char *name;
    const sl_buffer *contents;
} sl_output;

/* The first of FOLDER/STEM, FOLDER/STEM-2, ... with this ending that is free, so that nothing is
 * overwritten. */
void sl_output_name(const char *folder, const char *stem, const char *ending, char path[PATH_MAX]);

/* Says before the work, and without making anything, whether sl_output_write could succeed. */
bool sl_output_check(const char *folder, sl_error *error);

/* Makes the folder, writes each file under a temporary name, and then renames them all. */
bool sl_output_write(const char *folder, const sl_output *files, uint32_t count, sl_error *error);

/* The same for a file that is checked when it is read, without waiting for the disk. */
bool sl_output_write_unflushed(const char *folder, const sl_output *file, sl_error *error);

#endif
