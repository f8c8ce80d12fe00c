/* A rig is supplicants, an access point and a server, running, with the relay between them. The server has a network
 * namespace of its own, and so have the two RadSec proxies, so that every configuration can say 127.0.0.1:1812. */
#pragma once

#include "net/child.h"
#include "net/processors.h"
#include "net/relay.h"
#include "protocols/eap/wifi/wifi.h"

enum { WIFI_TESTBED_MOST_CLIENTS = 128, WIFI_TESTBED_NUMBER_BYTE = 4 /* of a supplicant's MAC address */ };

/* The files that pqtoll holds open for a rig, and for each further supplicant: its port, output and log. */
enum { WIFI_TESTBED_FILES = 12, WIFI_TESTBED_CLIENT_FILES = 3 };

/* The relay's ports: one for each Place, then these. A packet taken at one was sent by the program there. */
enum { WIFI_TESTBED_PORT_AP_PROXY = PLACE_COUNT, WIFI_TESTBED_PORT_SERVER_PROXY, WIFI_TESTBED_PORT_SECOND_CLIENT };

typedef struct {
    Child *child;
    Endpoint address;
    guint port;
    guint authentications;
    gboolean has_ticket; /* one that the server is expected to take */
} WifiClient;

typedef struct {
    GPtrArray *processes;        /* every Child; owns them */
    Child *children[ROLE_COUNT]; /* with the first supplicant */
    WifiClient *supplicants;
    guint size;
    gboolean has_proxies;
    Relay *relay;
    guint authentications;
} WifiTestbed;

/* Runs the daemons on the settings in the folder, and waits until they are ready. */
WifiTestbed *wifi_testbed_start(RunContext *context, const Cell *cell, const char *folder, const Processors *processors,
                                GError **error);
void wifi_testbed_free(WifiTestbed *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WifiTestbed, wifi_testbed_free)

/* FALSE where a daemon has ended. */
MUST_USE gboolean wifi_testbed_check(WifiTestbed *rig, GError **error);

DaemonId wifi_testbed_daemon(const Cell *cell, Role role);

/* The limits of the daemons that are at hand. */
MUST_USE gboolean wifi_testbed_find_parties(RunContext *context, const Cell *cell, Parties *parties, GError **error);

/* Whether the limit on open files allows the cell's rig. */
MUST_USE gboolean wifi_testbed_check_room(const Cell *cell, GError **error);

/* The server alone, in the present namespace, once it is ready. */
Child *wifi_testbed_start_server(RunContext *context, const Cell *cell, const char *folder,
                                 const Processors *processors, GError **error);
