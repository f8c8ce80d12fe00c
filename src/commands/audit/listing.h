/* The files below a path, in the order in which an audit reads them. */
#pragma once

#include "commands/audit/inventory.h"

/* Texts are interned. */
typedef struct {
    const char *path;
    gboolean is_named;   /* on the command line, and not just found in a folder */
    const char *raddb;   /* the folder above it whose radiusd.conf says what counts, or NULL */
    gboolean is_overlay; /* that folder is laid over a stock one */
} Entry;

/* An array of Entry. Links are followed, and each folder is listed once. What cannot be listed is recorded. */
GArray *listing_make(Audit *audit, const char *const *paths);

/* data/lookalikes.csv tells network configuration from notes, source code and the rest. Returns what the first row of
 * this kind that matches `subject`, a path or a text, says; NULL where none does, or where `subject` is NULL. */
const char *lookalikes_find(const Audit *audit, const char *kind, const char *subject);
