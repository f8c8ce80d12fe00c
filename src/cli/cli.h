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
    int (*run)(Request *request, GError **error);

    const char *main_option; /* the one that a stray word was probably meant for, or NULL */
} Command;

/* Ends with an empty row. */
extern const Command commands[];

int command_measure(Request *request, GError **error);
int command_probe(Request *request, GError **error);
int command_run(Request *request, GError **error);
int command_check(Request *request, GError **error);
int command_analyze(Request *request, GError **error);
int command_report(Request *request, GError **error);
int command_audit(Request *request, GError **error);
int command_advise(Request *request, GError **error);
int command_pki(Request *request, GError **error);
int command_serve(Request *request, GError **error);
int command_exec(Request *request, GError **error);
int command_list(Request *request, GError **error);
int command_doctor(Request *request, GError **error);

int cli_main(int count, char **words);
