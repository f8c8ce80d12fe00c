/* For formats whose settings end up in wpa_supplicant or NetworkManager, and are translated into their trees. Where the
 * places have another format, the lines to change come from that format's table alone. */
#pragma once

#include "assess/audit/tree.h"

/* A "network" or "cred" section, whose parent has the global settings. */
void wpa_supplicant_judge(Audit *audit, Setting *network);

/* A root with the sections "802-1x" and "wifi-security", and a keyfile's names in them. */
void network_manager_judge(Audit *audit, const Setting *root);
