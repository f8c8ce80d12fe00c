/* The table of commands. */
#pragma once

#include "engine/run_context.h"

typedef struct {
    const char *name;
    const char *summary;
    const char *arguments; /* as "STUDY" for one or "PATH..." for several; NULL for none */
    gboolean may_lack_arguments;
    const char *main_option; /* the one that a stray word was probably meant for, or NULL */
    gboolean takes_program;  /* its first argument is a program, and all that follows is the program's */
    gboolean takes_study;    /* its argument is a study */

    /* Fills the command's settings, calls it, and returns the exit status. `options` have been checked against
     * `context`, unless the command `checks_options` itself: it then gets NULL. */
    int (*run)(Options *options, RunContext *context, GError **error);
    gboolean checks_options;
} Command;

/* Ends with an empty row. */
extern const Command commands[];

guint command_most_arguments(const Command *command);

/* As "pqtoll run [OPTION...] STUDY". Interned. */
const char *command_usage(const Command *command);
