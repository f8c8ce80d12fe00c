/* A scenario is one kind of experiment, with a command of its name. A protocol has one or more. */
#pragma once

#include "engine/engine.h"

typedef struct Section Section; /* output/section.h */

struct Scenario {
    const CellType *type;
    const char *summary; /* of its command, for help */
    const Option *options;
    guint position;               /* among the kinds, wherever they are listed: 1, 2, ... */
    const Engine *const *engines; /* ends with NULL; the first is the default */
    const Section *section;       /* how its cells are printed */
};

/* A row of protocols/protocols.c. */
typedef struct {
    const char *name;
    const Scenario *const *scenarios; /* ends with NULL */
} Protocol;

/* By a name as people type it, or NULL for the default. */
const Engine *scenario_choose_engine(const Scenario *scenario, const char *typed, GError **error);
