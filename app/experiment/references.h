/* The pictures that a job's are judged against. Jobs with the same views share one file of them. */
#ifndef SL_APP_EXPERIMENT_REFERENCES_H
#define SL_APP_EXPERIMENT_REFERENCES_H

#include "app/cli.h"
#include "app/picture.h"
#include "app/setup.h"
#include "base/file.h"

enum { SL_MAX_JUDGED = 8 };

#define SL_REFERENCE_ENDING ".reference"

/* Start `file` zeroed, and unmap it at the end. */
typedef struct sl_references {
    const char *folder;
    uint64_t key; /* of the scene, and of what reads and draws it */
    sl_camera cameras[SL_MAX_JUDGED];
    uint32_t count;
    sl_bytes file;
} sl_references;

/* Finds them in the folder, or else draws and saves them, and sets *drew. */
bool sl_references_open(sl_references *references, const sl_app *app, sl_scene *scene,
                        const sl_setup *setup, bool *drew, sl_error *error);
sl_picture sl_reference(const sl_references *references, uint32_t index);

#endif
