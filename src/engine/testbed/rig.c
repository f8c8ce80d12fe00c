#include "engine/testbed/rig.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "engine/testbed/settings.h"
#include "net/interface.h"
#include "net/namespace.h"
#include "net/port.h"
#include "wire/radius.h"

#define START_TIMEOUT_NS (60 * NS_PER_S)

/* Larger than any fragment, so that only the daemons' own limits are met. */
enum { MTU = 9000 };

static const char *const log_names[ROLE_COUNT] = {"server.log", "wpa_supplicant.log", "hostapd.log"};
static const char *const ready_texts[] = {"Ready to process requests", "AP-ENABLED", "Associated with", NULL};

DaemonId rig_daemon(const Cell *cell, Role role)
{
    if (role == ROLE_SUPPLICANT)
        return DAEMON_SUPPLICANT;
    return role == ROLE_SERVER && g_str_equal(cell->server, "freeradius") ? DAEMON_FREERADIUS : DAEMON_HOSTAPD;
}

static GStrv make_arguments(const Daemon *daemon, DaemonId id, Role role)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, daemon->path);
    if (id == DAEMON_HOSTAPD)
        g_strv_builder_add(arguments, role == ROLE_SERVER ? "server.conf" : "hostapd.conf");
    else if (id == DAEMON_SUPPLICANT)
        g_strv_builder_add_many(arguments, "-Dwired", "-i" SETTINGS_CLIENT_INTERFACE, "-cwpa_supplicant.conf", NULL);
    else
        g_strv_builder_add_many(arguments, "-f", "-d.", "-nradiusd", "-lstdout", NULL);
    if (daemon->dictionaries)
        g_strv_builder_add_many(arguments, "-D", daemon->dictionaries, NULL);
    return g_strv_builder_end(arguments);
}

typedef struct {
    Lab *lab;
    const Cell *cell;
    const char *folder;
    const Processors *processors;
    Rig *rig;
    int ports[PLACE_COUNT];
} Assembly;

static gboolean start_daemon(Assembly *assembly, Role role, GError **error)
{
    DaemonId id = rig_daemon(assembly->cell, role);
    const Daemon *daemon = lab_daemon(assembly->lab, id, error);
    if (!daemon)
        return FALSE;
    g_auto(GStrv) arguments = make_arguments(daemon, id, role);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(daemon->environment), "OPENSSL_CONF", "openssl.cnf", TRUE);
    g_autofree char *log =
        assembly->lab->keep_folder ? g_build_filename(assembly->folder, log_names[role], NULL) : NULL;
    ChildPlan plan = {daemon_names[id],
                      (const char *const *)arguments,
                      (const char *const *)environment,
                      assembly->folder,
                      log,
                      &assembly->processors->others};
    assembly->rig->children[role] = child_start(&plan, error);
    return assembly->rig->children[role] != NULL;
}

static gboolean enter_new_namespace(GError **error)
{
    int namespace = namespace_enter_new(error);
    return namespace >= 0 && close(namespace) == 0;
}

static gboolean assemble(Assembly *assembly, GError **error)
{
    int *ports = assembly->ports;
    return enter_new_namespace(error) && (ports[PLACE_SERVER] = port_connect_udp(RADIUS_PORT, error)) >= 0 &&
           start_daemon(assembly, ROLE_SERVER, error) && enter_new_namespace(error) &&
           interface_add_pair(SETTINGS_CLIENT_INTERFACE, dump_client.mac, "to_client", MTU, error) &&
           interface_add_pair(SETTINGS_AP_INTERFACE, dump_ap.mac, "to_ap", MTU, error) &&
           (ports[PLACE_CLIENT] = port_open_ethernet("to_client", ETHERTYPE_EAPOL, error)) >= 0 &&
           (ports[PLACE_AP_AIR] = port_open_ethernet("to_ap", ETHERTYPE_EAPOL, error)) >= 0 &&
           (ports[PLACE_AP_BACKHAUL] = port_listen_udp(RADIUS_PORT, error)) >= 0 &&
           start_daemon(assembly, ROLE_AP, error) && start_daemon(assembly, ROLE_SUPPLICANT, error);
}

static gboolean await_ready(Rig *rig, GError **error)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Child *child = rig->children[role];
        if (child_await(child, ready_texts, START_TIMEOUT_NS))
            continue;
        if (!interrupt_check(error) || !rig_check(rig, error))
            return FALSE;
        g_autofree char *complaint = child_complaint(child);
        return error_fault(error, "%s did not get ready in a minute: %s. --keep DIR saves its log.", child->name,
                           complaint);
    }
    return TRUE;
}

Rig *rig_start(Lab *lab, const Cell *cell, const char *folder, const Processors *processors, GError **error)
{
    g_autoptr(Rig) rig = g_new0(Rig, 1);
    Assembly assembly = {lab, cell, folder, processors, rig, {-1, -1, -1, -1}};
    gboolean assembled = assemble(&assembly, error);
    rig->relay = relay_new(assembly.ports, PLACE_COUNT);
    return assembled && await_ready(rig, error) ? g_steal_pointer(&rig) : NULL;
}

Child *rig_start_server(Lab *lab, const Cell *cell, const char *folder, const Processors *processors, GError **error)
{
    Rig rig = {0};
    if (!start_daemon(&(Assembly){lab, cell, folder, processors, &rig}, ROLE_SERVER, error))
        return NULL;
    g_autoptr(Child) server = rig.children[ROLE_SERVER];
    gboolean is_ready =
        child_await(server, ready_texts, START_TIMEOUT_NS) ||
        (interrupt_check(error) && child_check(server, error) &&
         error_fault(error, "%s did not get ready in a minute. --keep DIR saves its log.", server->name));
    return is_ready ? g_steal_pointer(&server) : NULL;
}

void rig_free(Rig *rig)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        g_clear_pointer(&rig->children[role], child_free);
    relay_free(rig->relay);
    g_free(rig);
}

gboolean rig_check(Rig *rig, GError **error)
{
    g_autoptr(GError) cause = NULL;
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (!child_check(rig->children[role], &cause))
            return error_fault(error, "%s. Run again with --keep DIR to see its log; pqtoll doctor checks the set-up.",
                               cause->message);
    return TRUE;
}
