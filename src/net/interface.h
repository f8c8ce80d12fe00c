/* Network interfaces in the present namespace, through rtnetlink. */
#pragma once

#include "base/error.h"

MUST_USE gboolean interface_set_up(const char *name, GError **error);

/* A veth pair, both ends up. `mac` has 6 bytes and is the first end's. */
MUST_USE gboolean interface_add_pair(const char *name, const guint8 *mac, const char *peer, guint mtu, GError **error);
