/* Private network namespaces, held by descriptor: one vanishes with its last descriptor, socket and process, so nothing
 * is left however pqtoll ends. The process must have a single thread. */
#pragma once

#include "base/error.h"

/* Where the process may not make network namespaces, it moves into a user namespace of its own, for good. */
MUST_USE gboolean namespace_gain_right(GError **error);

/* Whether the process is still in the network that it was started in. */
gboolean namespace_is_callers(void);

/* Makes a namespace with its loopback up, and enters it. Gives its descriptor, or -1. Sockets and
 * children belong to the namespace in which they were made. */
int namespace_enter_new(GError **error);

/* Sets a file under /proc/sys/net for the present namespace. */
gboolean namespace_tune(const char *name, const char *value);
