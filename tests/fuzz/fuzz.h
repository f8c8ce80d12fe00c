/* What libFuzzer calls. A target aborts where a property does not hold. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In place of GLib's, which leaks its table on purpose after each 2,048 texts, in a way that cannot be suppressed. */
const gchar *g_intern_string(const gchar *string)
{
    static GStringChunk *texts;
    texts = texts ? texts : g_string_chunk_new(1 << 16);
    return string ? g_string_chunk_insert_const(texts, string) : NULL;
}

const gchar *g_intern_static_string(const gchar *string)
{
    return g_intern_string(string);
}

/* For a parser that takes a path: that of a file in memory, which holds the input until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int file = -1;
    file = file < 0 ? memfd_create("input", 0) : file;
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}
