/* Which options radsecproxy takes, and from which release. It does not start with any other. */
#pragma once

#include "config/releases.h"

/* Adds what keeps radsecproxy from starting among the options of the top level and of each block. */
void radsecproxy_check_options(ConfigFacts *facts, const Setting *root);

/* For a setting that only the releases with the feature `name` accept. */
void radsecproxy_need_release(ConfigFacts *facts, Location where, const char *name);
