/* The private temporary folder that archives are unpacked into, each into a folder of its own. */
#pragma once

#include <jansson.h>

#include "base/error.h"

typedef struct Unpacked Unpacked;

/* The folder is removed by unpacked_free, or when the process ends in any other way. */
Unpacked *unpacked_new(GError **error);
void unpacked_free(Unpacked *unpacked);

/* An empty folder for the archive at this path. Interned. */
const char *unpacked_add(Unpacked *unpacked, const char *archive, GError **error);

/* Resolves a `path` that `file` names. If `file` is in an archive, the result stays inside that archive, whose top
 * stands for "/". Both are interned. */
const char *unpacked_confine(const char *file, const char *path);

/* Replaces each temporary folder with its archive's path, in all texts. `unpacked` may be NULL. Returns `json`. */
json_t *unpacked_rename(const Unpacked *unpacked, json_t *json);
const char *unpacked_rename_text(const Unpacked *unpacked, const char *original);
