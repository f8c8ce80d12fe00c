/* A rig is a supplicant, an access point and a server, running, with the relay between them. The first two share one
 * network namespace and the server has another, so that both configurations can say 127.0.0.1:1812. */
#pragma once

#include "engine/wifi.h"
#include "net/child.h"
#include "net/processors.h"
#include "net/relay.h"

typedef struct {
    Child *children[ROLE_COUNT];
    Relay *relay; /* a port for each Place; a packet taken at one was sent by the program there */
    guint authentications;
    gboolean has_ticket; /* one that the server is expected to take */
} Rig;

/* Runs the daemons on the settings in the folder, and waits until they are ready. */
Rig *rig_start(Lab *lab, const Cell *cell, const char *folder, const Processors *processors, GError **error);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* FALSE where a daemon has ended. */
MUST_USE gboolean rig_check(Rig *rig, GError **error);

DaemonId rig_daemon(const Cell *cell, Role role);

/* The server alone, in the present namespace, once it is ready. */
Child *rig_start_server(Lab *lab, const Cell *cell, const char *folder, const Processors *processors, GError **error);
