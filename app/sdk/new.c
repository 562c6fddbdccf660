/* `plugin new`: a folder from templates/. */
#include "app/output.h"
#include "app/sdk/sdk.h"
#include "base/file.h"
#include "base/suggest.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "CMakeLists.txt.in.h"
#include "adapter.c.h"
#include "adapter.json.h"
#include "culling.c.h"
#include "culling.json.h"
#include "eviction.c.h"
#include "eviction.json.h"
#include "prefetch.c.h"
#include "prefetch.json.h"
#include "raster.c.h"
#include "raster.json.h"
#include "sorting.c.h"
#include "sorting.json.h"

enum { MAX_NAME = 64, SAMPLE_SPLATS = 16384 };

static const char *const templates[SL_KIND_COUNT][3] = {
    [SL_EVICTION] = {eviction_c, eviction_json, CMakeLists_txt_in},
    [SL_PREFETCH] = {prefetch_c, prefetch_json, CMakeLists_txt_in},
    [SL_CULLING] = {culling_c, culling_json, CMakeLists_txt_in},
    [SL_SORTING] = {sorting_c, sorting_json, CMakeLists_txt_in},
    [SL_RASTER] = {raster_c, raster_json, CMakeLists_txt_in},
    [SL_ADAPTER] = {adapter_c, adapter_json, CMakeLists_txt_in}};

static bool find_kind(const char *name, sl_kind *kind, sl_error *error) {
    sl_suggestion suggestion = {.typed = name};
    for (*kind = 0; *kind < SL_KIND_COUNT; (*kind)++) {
        if (strcmp(name, sl_kind_name(*kind)) == 0) {
            return true;
        }
        sl_suggest_add(&suggestion, sl_kind_name(*kind));
    }
    return SL_REFUSE(error, "plugin new: no kind \"%s\"; %s", name, sl_suggest_text(&suggestion));
}

/* Such a name needs no quoting in C, JSON, CMake or a shell. */
static bool check_name(const char *name, sl_error *error) {
    const size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
    return (length > 0 && length <= MAX_NAME && !name[length] && *name != '-') ||
           SL_REFUSE(
               error,
               "plugin new: found \"%.100s\", but NAME must be up to %d ASCII letters, digits, "
               "- and _, such as my-policy. Its folder is made in the working directory",
               name, MAX_NAME);
}

/* The folder of this library's CMake package. */
static bool find_package(char package[PATH_MAX], sl_error *error) {
    Dl_info library;
    char *path = dladdr(sl_version(), &library)
                     ? sl_path_beside(library.dli_fname, "cmake/splatloom")
                     : NULL;
    const bool ok =
        (path || SL_NO_MEMORY(error)) &&
        (realpath(path, package) ||
         SL_FAIL(error, "%s: %m; a plugin needs splatloom's headers and CMake files", path));
    free(path);
    return ok;
}

/* Values are escaped as inside CMake's quotes, which only the package's folder can need. */
static void fill(const char *text, const char *name, const char *package, FILE *out) {
    const char *const marks[][2] = {
        {"@NAME@", name}, {"@VERSION@", sl_version()}, {"@PACKAGE@", package}};
    while (*text) {
        uint32_t i = 0;
        while (i < 3 && strncmp(text, marks[i][0], strlen(marks[i][0])) != 0) {
            i++;
        }
        if (i == 3) {
            (void)fputc(*text++, out);
            continue;
        }
        for (const char *c = marks[i][1]; *c; c++) {
            (void)fprintf(out, "%s%c", strchr("\\\"$", *c) ? "\\" : "", *c);
        }
        text += strlen(marks[i][0]);
    }
}

/* A .splat file for the adapter to read: a coloured coil around a ring. */
static void write_sample(FILE *out) {
    for (uint32_t i = 0; i < SAMPLE_SPLATS; i++) {
        const float around = 2 * (float)M_PI * (float)i / SAMPLE_SPLATS;
        const float radius = 3 + cosf(60 * around);
        const float place_and_size[6] = {
            radius * cosf(around), sinf(60 * around), radius * sinf(around), 0.03F, 0.05F, 0.03F};
        uint8_t colour_and_rotation[8] = {0, 0, 0, 200, 255, 128, 128, 128};
        for (uint32_t k = 0; k < 3; k++) {
            colour_and_rotation[k] = (uint8_t)(140 + 110 * cosf(around + 2.1F * (float)k));
        }
        (void)fwrite(place_and_size, sizeof place_and_size, 1, out);
        (void)fwrite(colour_and_rotation, sizeof colour_and_rotation, 1, out);
    }
}

static bool write_folder(sl_kind kind, const char *name, const char *package, sl_error *error) {
    char source[MAX_NAME + 3];
    (void)snprintf(source, sizeof source, "%s.c", name);
    sl_buffer contents[4] = {0};
    const sl_output files[] = {{source, &contents[0]},
                               {"experiment.json", &contents[1]},
                               {"CMakeLists.txt", &contents[2]},
                               {"sample.splat", &contents[3]}};
    const uint32_t count = kind == SL_ADAPTER ? 4 : 3;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = sl_buffer_open(&contents[i], error);
        if (ok && i < 3) {
            fill(templates[kind][i], name, package, contents[i].stream);
        } else if (ok) {
            write_sample(contents[i].stream);
        }
        ok = ok && sl_buffer_close(&contents[i], error);
    }
    ok = ok && sl_output_write(name, files, count, error);
    for (uint32_t i = 0; i < count; i++) {
        sl_buffer_free(&contents[i]);
    }
    return ok;
}

bool sl_sdk_new(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    (void)app;
    const char *name = arguments->operands[2];
    sl_kind kind;
    char package[PATH_MAX];
    if (!find_kind(arguments->operands[1], &kind, error) || !check_name(name, error) ||
        !find_package(package, error)) {
        return false;
    }
    if (mkdir(name, 0777) != 0) {
        return errno == EEXIST ? SL_FAIL(error, "%s is there already; choose another name", name)
                               : SL_FAIL(error, "cannot make the folder %s: %m", name);
    }
    if (!write_folder(kind, name, package, error)) {
        (void)rmdir(name);
        return false;
    }
    printf("Your plugin is %s/%s.c. Build it, check it, and compare it with the default:\n\n"
           "  cd %s\n"
           "  cmake -S . -B build && cmake --build build\n"
           "  splatloom plugin check build/%s.so\n"
           "  splatloom run experiment.json\n",
           name, name, name, name);
    return true;
}
