/* OpenWrt's configuration in its three forms: a file of /etc/config, and the output of `uci export` or `uci show`. */
#pragma once

#include "config/tree.h"

/* The root has a section for each package, and that one for each `config`, named by its type. A list is one setting,
 * with a line for each item. */
Setting *uci_parse(Site place, char *text, GError **error);
