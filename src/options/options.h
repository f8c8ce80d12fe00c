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
} Request;

Request *request_new(const char *command);
void request_free(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)

/* A list that one source gives twice is joined. */
void request_give(Request *request, const Option *option, Given given);

/* Adds those of the other's values that this command takes, where they override its own. */
void request_merge(Request *request, const Request *other);

/* With the default's text, or none, where the option was not given or the command lacks it. */
Given request_given(const Request *request, const char *name);

/* An array of Value, empty where there is none. Names come out as their owners spell them. A suite gives two values.
 * `lab` may be NULL for an option that names no algorithm or link. */
GArray *request_values(const Request *request, Lab *lab, const char *name, GError **error);

/* The one value; one that is not set where there is none. */
MUST_USE gboolean request_value(const Request *request, Lab *lab, const char *name, Value *value, GError **error);

/* For switches and paths, once request_check has passed. A path is interned, or NULL. */
gboolean request_switch(const Request *request, const char *name);
const char *request_path(const Request *request, const char *name);

/* Checks every value that was given. */
MUST_USE gboolean request_check(const Request *request, Lab *lab, GError **error);

/* The lab for its providers and daemons, with the whole request checked against it. Reads the password of keys.
 */
Lab *request_open_lab(const Request *request, GError **error);
