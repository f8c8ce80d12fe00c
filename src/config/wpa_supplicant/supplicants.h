/* For formats whose settings end up in wpa_supplicant, and are translated into its tree. */
#pragma once

#include "config/formats.h"

/* Returns what wpa_supplicant allows by default. */
TlsEndpoint wpa_supplicant_defaults(ConfigFacts *facts, Location where);

/* A "network" or "cred" section, whose parent has the global settings. */
void wpa_supplicant_describe_network(ConfigFacts *facts, Setting *network);

/* Narrows the versions that the settings allow to those that wpa_supplicant offers and can finish with. `named` are
 * those that a setting turns on. */
void wpa_supplicant_settle_versions(ConfigFacts *facts, ClientProfile *profile, TlsVersions named, gboolean is_suite_b);

/* Why wpa_supplicant refuses this line of a network block, or NULL. `has_space` is for one before the =. */
const char *wpa_supplicant_check_line(const char *name, gboolean has_space, const char *value);

/* Adds a fault for each setting with which the network fails against every server. */
void wpa_supplicant_find_faults(ConfigFacts *facts, const Setting *network, const char *methods);
