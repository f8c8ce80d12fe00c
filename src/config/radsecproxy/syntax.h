/* The syntax of radsecproxy.conf and the files that it includes. */
#pragma once

#include "config/tree.h"

/* Names are in lower case, and %XX escapes are decoded. The root is `unresolved` if an included file was not read. */
Setting *radsecproxy_parse(Audit *audit, Site place, char *text, GError **error);
