/* The values that flags or a study file gave to one command's options. They are parsed by options_check, whose
 * errors say where the value came from. */
#pragma once

#include "crypto/catalog.h"
#include "link/link.h"
#include "options/table.h"

/* A later one overrides an earlier one. */
typedef enum { SOURCE_DEFAULT, SOURCE_GLOBAL, SOURCE_SECTION, SOURCE_FLAG } Source;

/* An option's value as it was typed. Texts are interned. */
typedef struct {
    const char *text;
    const char *origin; /* as "--sig" or "campus.ini:12" */
    Source source;
    const char *folder; /* what a relative path starts from, or NULL */
} Given;

typedef struct {
    const char *command;
    const Option *table; /* expanded */
    GHashTable *given;   /* of Given, by the option's name */
    GHashTable *parsed;  /* of arrays of Value, by the option's name */
    GStrv arguments;     /* the command line's other words; never NULL */
    GStrv command_line;
    const char *key_password; /* from the environment, or ""; borrowed */
    const char *origin;       /* of a study's section, as "campus.ini:9"; interned, or NULL */
    Catalog *catalog;         /* where names are looked up, like `links`; borrowed since options_check */
    const Links *links;
} Options;

Options *options_new(const char *command, const Option *rows);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* The options' names, in an array that ends with NULL. The caller frees the array alone. */
const char **options_names(const Options *options);

/* Sets an option, unless a later Source has set it. A list that one source gives twice is joined. */
void options_give(Options *options, const Option *option, Given given);

/* Gives `options` each value of `other` that its command has an option for. */
void options_merge(Options *options, const Options *other);

/* Where the option was not given, the text is its default, or NULL. */
Given options_given(const Options *options, const char *name);
gboolean options_is_given(const Options *options, const char *name);

/* Fails if a flag or a study's section gives one of `names`, which are separated by spaces: the experiment would ignore
 * it. The message says that the option "is for" `purpose`. */
MUST_USE gboolean options_refuse(const Options *options, const char *names, const char *purpose, GError **error);

/* Parses every option. `catalog` and `links` may be NULL for a command that takes no algorithm or link. */
MUST_USE gboolean options_check(Options *options, Catalog *catalog, const Links *links, GError **error);

/* Frees the arrays that options_values has returned. They are parsed again when asked for. */
void options_drop_parsed(Options *options);

/* The parsed values, an array of Value that `options` owns. It is empty where the option has none or the command lacks
 * it. Names are spelt as in their tables, and a suite gives two values. Only paths may be read before options_check. */
const GArray *options_values(const Options *options, const char *name);

/* The first value; NULL and NAN where there is none. */
Value options_value(const Options *options, const char *name);
gboolean options_switch(const Options *options, const char *name);
const char *options_text(const Options *options, const char *name);

/* The names that the table's sig or kem option takes besides the catalog's. */
GStrv option_own_algorithms(const Option *table, AlgorithmKind kind);

typedef enum { FIELD_TEXT, FIELD_DOUBLE, FIELD_UINT, FIELD_INT64, FIELD_SWITCH, FIELD_LIST, FIELD_GIVEN } FieldType;

/* Ties an option to a variable. One without a value gives NULL, NAN, 0 or an empty array. */
typedef struct {
    const char *name;
    gpointer field;
    FieldType type;
} Binding;

/* clang-format off */
#define BIND(name, field) {name, &(field), _Generic((field), const char *: FIELD_TEXT, double: FIELD_DOUBLE, \
    guint: FIELD_UINT, gint64: FIELD_INT64, gboolean: FIELD_SWITCH, const GArray *: FIELD_LIST)}
#define BIND_GIVEN(name, field) {name, &(field), _Generic((field), gboolean: FIELD_GIVEN)}
/* clang-format on */

/* Stores each option's value in its variable. The last binding is empty. */
void options_bind(const Options *options, const Binding *bindings);
#define OPTIONS_BIND(options, ...) options_bind(options, (const Binding[]){__VA_ARGS__, {0}})
