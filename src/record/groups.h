/* Pointers grouped by a text key. Groups keep the order in which their keys first appeared. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *all; /* of GPtrArray, whose members are borrowed */
    GHashTable *by_key;
} Groups;

Groups *groups_new(void);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* Takes ownership of `key`. */
void groups_add(Groups *groups, char *key, gpointer member);
