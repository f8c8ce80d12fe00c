/* A private temporary folder, which a child process removes when pqtoll ends. With g_dir_make_tmp alone, the folder
 * and the keys in it would stay behind after SIGKILL. */
#pragma once

#include "base/error.h"

enum { SCRATCH_RANDOM_BYTES = 8 };

typedef struct {
    char *path;
    GPid remover;
    int socket; /* the remover starts its work when this closes */
} Scratch;

/* Makes the folder in TMPDIR. */
Scratch *scratch_new(GError **error);

/* Makes it in `parent`, named `prefix` and SCRATCH_RANDOM_BYTES characters. Returns NULL with errno set on failure. */
Scratch *scratch_new_in(const char *parent, const char *prefix);

void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
