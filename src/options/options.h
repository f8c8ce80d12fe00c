/* A request is a command with the values that flags or a study gave its options. Reading a value checks it, and an
 * error says where the value came from. */
#pragma once

#include "engine/run_context.h"
#include "options/table.h"

/* A later one overrides an earlier one. */
typedef enum { SOURCE_DEFAULT, SOURCE_GLOBAL, SOURCE_SECTION, SOURCE_FLAG } Source;

/* Texts are interned. */
typedef struct {
    const char *text;
    const char *origin; /* as "--sig" or "campus.ini:12" */
    Source source;
    const char *folder; /* what a relative path starts from, or NULL */
} Given;

typedef struct {
    const char *command;
    GHashTable *given; /* by the option's name */
    GStrv arguments;   /* the command line's other words; never NULL */
    GStrv command_line;
    const char *origin; /* of a study's section, as "campus.ini:9"; interned, or NULL */
} Options;

Options *options_new(const char *command);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* A list that one source gives twice is joined. */
void options_give(Options *options, const Option *option, Given given);

/* Adds those of the other's values that this command takes, where they override its own. */
void options_merge(Options *options, const Options *other);

/* With the default's text, or none, where the option was not given or the command lacks it. */
Given options_given(const Options *options, const char *name);

/* An array of Value, empty where there is none. Names come out as their owners spell them. A suite gives two values.
 * `lab` may be NULL for an option that names no algorithm or link. */
GArray *options_values(const Options *options, RunContext *context, const char *name, GError **error);

/* The one value; one that is not set where there is none. */
MUST_USE gboolean options_value(const Options *options, RunContext *context, const char *name, Value *value,
                                GError **error);

/* For switches and paths, once options_check has passed. A path is interned, or NULL. */
gboolean options_switch(const Options *options, const char *name);
const char *options_path(const Options *options, const char *name);

/* Checks every value that was given. */
MUST_USE gboolean options_check(const Options *options, RunContext *context, GError **error);

/* The lab for its providers and daemons, with the whole request checked against it. Reads the password of keys.
 */
RunContext *options_open_context(const Options *options, GError **error);
