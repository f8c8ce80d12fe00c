/* For formats whose settings end up in wpa_supplicant or NetworkManager, and are translated into their trees. Where the
 * places have another format, the lines to change come from that format's table alone. */
#pragma once

#include "commands/audit/rules.h"
#include "config/tree.h"

/* A "network" or "cred" section, whose parent has the global settings. */
void wpa_supplicant_judge(Audit *audit, Setting *network);

/* A root with the sections "802-1x" and "wifi-security", and a keyfile's names in them. */
void network_manager_judge(Audit *audit, const Setting *root);

/* Narrows the versions that the settings allow to those that wpa_supplicant offers and can finish with. `named` are
 * those that a setting turns on. */
void wpa_supplicant_settle_versions(Audit *audit, Supplicant *supplicant, TlsVersions named, gboolean is_suite_b);

/* Why wpa_supplicant refuses this line of a network block, or NULL. `has_space` is for one before the =. */
const char *wpa_supplicant_check_line(const char *name, gboolean has_space, const char *value);

/* Reports the settings of a network with which no server will do. */
void wpa_supplicant_find_faults(Audit *audit, const Setting *network, const char *methods);
