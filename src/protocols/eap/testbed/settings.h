/* Writes the daemons' configuration files for a cell. Every path in them is relative to their folder. */
#pragma once

#include "protocols/eap/wifi/wifi.h"

#define SETTINGS_AP_INTERFACE "ap0"

/* Where proxy-server.conf passes requests on to. */
enum { SETTINGS_PROXIED_PORT = 1813 };

MUST_USE gboolean settings_write(const RunContext *context, const Cell *cell, const Pki *pki, const Parties *parties,
                                 const char *folder, GError **error);

/* The same. Gives the templates' values by name, "secret" and "password" among them. */
GHashTable *settings_write_values(const RunContext *context, const Cell *cell, const Pki *pki, const Parties *parties,
                                  const char *folder, GError **error);

/* The same for deployment: they refuse any TLS before 1.3, and with `aes_256` any other cipher. */
MUST_USE gboolean settings_write_strict(const RunContext *context, const Cell *cell, const Pki *pki,
                                        const Parties *parties, gboolean aes_256, const char *folder, GError **error);
