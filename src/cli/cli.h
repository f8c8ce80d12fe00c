/* The commands. Each reads its options, calls the floors below, and prints. */
#pragma once

#include "options/options.h"
#include "record/results.h"

enum { EXIT_STRICT = 3, ANY_NUMBER = G_MAXINT };

typedef struct {
    const char *name;
    const char *arguments; /* for help, as "STUDY" */
    guint least_arguments;
    guint most_arguments;
    const char *summary;

    /* Gives the exit status; that of the error where it sets one. */
    int (*run)(Options *options, GError **error);

    const char *main_option; /* the one that a stray word was probably meant for, or NULL */
} Command;

/* Ends with an empty row. */
extern const Command commands[];

int command_measure(Options *options, GError **error);
int command_probe(Options *options, GError **error);
int command_run(Options *options, GError **error);
int command_check(Options *options, GError **error);
int command_analyze(Options *options, GError **error);
int command_report(Options *options, GError **error);
int command_audit(Options *options, GError **error);
int command_advise(Options *options, GError **error);
int command_pki(Options *options, GError **error);
int command_serve(Options *options, GError **error);
int command_exec(Options *options, GError **error);
int command_list(Options *options, GError **error);
int command_doctor(Options *options, GError **error);

int cli_main(int count, char **words);
