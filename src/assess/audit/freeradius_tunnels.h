/* Which of FreeRADIUS's eap modules run only inside another's tunnel. Their methods are not in the open. Policies are
 * not followed, but those that could change a verdict are noticed. */
#pragma once

#include "assess/audit/tree.h"

/* A set of the modules' sections. Where the tree has no virtual server to tell by, it goes by "inner" in the name. */
GHashTable *freeradius_find_inner_modules(const Setting *root);

/* Whether a virtual server in the tree of this section assigns the attribute. */
gboolean freeradius_policy_sets(const Setting *section, const char *attribute);

/* Whether a virtual server that calls this module fixes EAP-Type, or rejects by it. */
gboolean freeradius_policy_limits_methods(const Setting *module);
