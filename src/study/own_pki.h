/* The user's own certificates, in place of generated ones. */
#pragma once

#include "options/options.h"

/* Where the request names any, loads them into the lab and gives the cell the axes that they imply. */
MUST_USE gboolean own_pki_apply(const Options *options, RunContext *context, Cell *cell, GError **error);
