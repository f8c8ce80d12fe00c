/* Which options radsecproxy takes, and from which release. It does not start with any other. */
#pragma once

#include "config/tree.h"

/* Reports what keeps radsecproxy from starting among the options of the top level and of each block. */
void radsecproxy_check_options(Audit *audit, const Setting *root);

/* For a setting that releases before `since` refuse. */
void radsecproxy_need_release(Audit *audit, Site place, const char *since);
