/* Which of FreeRADIUS's eap modules run only inside another's tunnel. Their methods are not in the open. */
#pragma once

#include "assess/audit/tree.h"

/* A set of the modules' sections. Where the tree has no virtual server to tell by, it goes by "inner" in the name. */
GHashTable *freeradius_find_inner_modules(const Setting *root);
