/* Which files of a FreeRADIUS folder count, among those that its radiusd.conf does not include. */
#pragma once

#include <glib.h>

typedef enum { UNINCLUDED_UNUSED, UNINCLUDED_UNSURE, UNINCLUDED_IN_USE } Unincluded;

/* Whether radiusd.conf includes a file or folder that is missing or empty here, as where the folder is copied over a
 * stock one. */
gboolean raddb_is_overlay(const char *folder);

/* True if `text` is just a link's target. git and zip store a link as such a file where they cannot make links. */
gboolean raddb_is_link_text(const char *text);

/* For a file in mods-enabled, sites-available or the like, the folder that holds those; else NULL. */
char *raddb_above(const char *path);

/* Tells whether the server uses the file at `path`, which lies below `folder` and which nothing includes. */
Unincluded raddb_classify(const char *folder, gboolean is_overlay, const char *path);

/* Whether its path is that of policies, tables or other parts of FreeRADIUS that hold nothing to audit. */
gboolean raddb_is_auxiliary(const char *path);
