/* The user's own certificates, in place of generated ones. */
#pragma once

#include "engine/scenario.h"

/* Any of the paths may be NULL. */
typedef struct {
    const char *folder;         /* as "pqtoll pki" writes it */
    PkiFiles sides[SIDE_COUNT]; /* each in place of the folder's */
} OwnPkiFiles;

OwnPkiFiles own_pki_read(const Options *options);

/* If `own` names any files, loads them into `context` and sets the axes of `cell` that they imply. */
MUST_USE gboolean own_pki_apply(const OwnPkiFiles *own, RunContext *context, Cell *cell, GError **error);

/* For the Scenario of a kind with certificates. */
extern const Rivals own_pki_rivals[];
MUST_USE gboolean own_pki_add_cell(const Options *options, RunContext *context, Cell blank, GArray *cells,
                                   GError **error);
