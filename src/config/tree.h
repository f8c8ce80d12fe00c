/* A configuration file as a tree of sections and settings, each with its place. Values may be secrets: they live only
 * as long as the tree. */
#pragma once

#include "commands/audit/inventory.h"

typedef struct Setting Setting;
struct Setting {
    char *name;
    char *value;      /* a section's label; may be NULL */
    gboolean literal; /* no variable in it is expanded */
    gboolean unresolved;
    gboolean is_default; /* from elsewhere: the file's own takes its place */
    Site place;
    Setting *parent;
    GPtrArray *children; /* NULL unless it is a section */
    GHashTable *values;  /* by name: the one that counts */
    GHashTable *sections;
};

typedef enum { FIRST_COUNTS, LAST_COUNTS } Repeats;

/* The parent, if there is one, owns it. */
Setting *tree_add_section(Setting *parent, const char *name, const char *label, Site place);
Setting *tree_add(Setting *section, const char *name, const char *value, Site place, Repeats repeats);
void tree_free(Setting *setting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setting, tree_free)

/* These give NULL where there is none, and take NULL for the section. */
Setting *tree_find(const Setting *section, const char *name);
Setting *tree_section(const Setting *section, const char *name);
Setting *tree_labelled(const Setting *section, const char *name, const char *label);
const char *tree_text(const Setting *section, const char *name);

const Setting *tree_root(const Setting *section);

/* The first of some names, separated by spaces, whose value is not empty. */
Setting *tree_any(const Setting *section, const char *names);

/* The setting's line, or its section's where the file leaves it unsaid; with the section's name. */
Site tree_place(const Setting *section, const char *name);

/* The paths in a folder, sorted; NULL where it cannot be listed. */
GPtrArray *tree_list_folder(const char *folder);

/* A setting takes far more memory than its text. This adds to `items` the most that the text can hold, and fails where
 * they pass the limit. */
MUST_USE gboolean tree_count_items(const char *text, const char *path, gsize *items, GError **error);

/* Keeps files that include each other from going on for ever. */
typedef struct {
    const char *open[16]; /* real paths */
    guint depth;
    guint files;
    gsize bytes;
    gsize items;
} Includes;

/* As tree_list_folder; NULL too once the limit is passed. */
GPtrArray *tree_list_included(const Audit *audit, Includes *includes, const char *folder);

/* The text of an included file; NULL, and a finding at `place`, where it is missing or one too many. After reading the
 * text, the caller takes one off `depth`. */
char *tree_include(Audit *audit, Includes *includes, Site place, const char *path);

/* The next line, joined with those that a backslash continues it on; NULL after the last. It counts them in `number`.
 */
char *tree_next_line(char **text, guint *number);
