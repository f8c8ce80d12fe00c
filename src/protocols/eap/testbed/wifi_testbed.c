#include "protocols/eap/testbed/wifi_testbed.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "net/interface.h"
#include "net/namespace.h"
#include "net/port.h"
#include "net/tcp.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/testbed/settings.h"
#include "protocols/eap/wifi/contention.h"
#include "protocols/eap/wire/radius.h"

#define START_TIMEOUT_NS (60 * NS_PER_S)

/* Larger than any fragment, so that only the daemons' own limits are met. */
enum { MTU = 9000 };

G_STATIC_ASSERT(WIFI_TESTBED_PORT_SECOND_CLIENT + WIFI_TESTBED_MOST_CLIENTS - 1 <= RELAY_MOST_PORTS);

static const char *const ready_texts[] = {"Ready to process requests", "AP-ENABLED", "Associated with", NULL};

DaemonId wifi_testbed_daemon(const Cell *cell, Role role)
{
    if (role == ROLE_SUPPLICANT)
        return DAEMON_SUPPLICANT;
    return role == ROLE_SERVER && g_str_equal(cell->own[AXIS_SERVER].text, "freeradius") ? DAEMON_FREERADIUS
                                                                                         : DAEMON_HOSTAPD;
}

gboolean wifi_testbed_find_parties(RunContext *context, const Cell *cell, Parties *parties, GError **error)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        DaemonId id = wifi_testbed_daemon(cell, role);
        const Daemon *daemon = run_context_daemon(context, id, error);
        if (!daemon || !parties_choose(parties, context->software, role,
                                       intern_printf("%s-%s", daemon_names[id], daemon->version), error))
            return FALSE;
    }
    return TRUE;
}

gboolean wifi_testbed_check_room(const Cell *cell, GError **error)
{
    guint files = WIFI_TESTBED_FILES * (1 + (guint)wifi_uses_radsec(cell)) +
                  WIFI_TESTBED_CLIENT_FILES * (contention_clients(cell) - 1);
    guint room = tcp_make_room();
    return files <= room ||
           error_input(error, "the testbed needs %u more open files than it may have. Raise ulimit -n%s.", files - room,
                       contention_clients(cell) > 1 ? ", lower --clients or add --engine model" : "");
}

typedef struct {
    RunContext *context;
    const Cell *cell;
    const char *folder;
    const Processors *processors;
    WifiTestbed *rig;
    int ports[RELAY_MOST_PORTS];
} Assembly;

/* `words` are its arguments, separated by spaces. */
static Child *start_daemon(Assembly *assembly, DaemonId id, const char *words, const char *log_name, GError **error)
{
    const Daemon *daemon = run_context_daemon(assembly->context, id, error);
    if (!daemon)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) split = g_strsplit(words, " ", -1);
    g_strv_builder_add(builder, daemon->path);
    g_strv_builder_addv(builder, (const char **)split);
    if (daemon->dictionaries)
        g_strv_builder_add_many(builder, "-D", daemon->dictionaries, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(daemon->environment), "OPENSSL_CONF", "openssl.cnf", TRUE);
    g_autofree char *log =
        assembly->context->keep_folder ? g_strdup_printf("%s/%s.log", assembly->folder, log_name) : NULL;
    ChildSettings plan = {daemon_names[id],
                          (const char *const *)arguments,
                          (const char *const *)environment,
                          assembly->folder,
                          log,
                          &assembly->processors->others};
    Child *child = child_start(&plan, error);
    if (child)
        g_ptr_array_add(assembly->rig->processes, child);
    return child;
}

static gboolean enter_new_namespace(GError **error)
{
    int namespace = namespace_enter_new(error);
    return namespace >= 0 && close(namespace) == 0;
}

static gboolean await_ready(WifiTestbed *rig, Child *child, const char *const *texts, GError **error)
{
    if (child_await(child, texts, START_TIMEOUT_NS))
        return TRUE;
    if (!interrupt_check(error) || !wifi_testbed_check(rig, error))
        return FALSE;
    g_autofree char *complaint = child_complaint(child);
    return error_fault(error, "%s did not get ready in a minute: %s. --keep DIR saves its log.", child->name,
                       complaint);
}

static Child *start_server(Assembly *assembly, GError **error)
{
    DaemonId id = wifi_testbed_daemon(assembly->cell, ROLE_SERVER);
    return start_daemon(assembly, id, id == DAEMON_HOSTAPD ? "server.conf" : "-f -d. -nradiusd -lstdout", "server",
                        error);
}

static gboolean add_server(Assembly *assembly, GError **error)
{
    return enter_new_namespace(error) && (assembly->ports[PLACE_SERVER] = port_connect_udp(RADIUS_PORT, error)) >= 0 &&
           (assembly->rig->children[ROLE_SERVER] = start_server(assembly, error));
}

static gboolean add_proxy(Assembly *assembly, const char *name, const char *const *texts, GError **error)
{
    Child *proxy = start_daemon(assembly, DAEMON_PROXY, intern_printf("-f -c %s.conf", name), name, error);
    return proxy && await_ready(assembly->rig, proxy, texts, error);
}

/* The access point's proxy connects as it starts, so the server's goes first. */
static gboolean add_proxies(Assembly *assembly, GError **error)
{
    int *ports = assembly->ports;
    return enter_new_namespace(error) &&
           (ports[WIFI_TESTBED_PORT_AP_PROXY] = port_connect_udp(RADIUS_PORT, error)) >= 0 &&
           (ports[WIFI_TESTBED_PORT_SERVER_PROXY] = port_listen_udp(SETTINGS_PROXIED_PORT, error)) >= 0 &&
           add_proxy(assembly, "proxy-server", (const char *const[]){"listening for tls", NULL}, error) &&
           add_proxy(assembly, "proxy-ap", (const char *const[]){" up\n", NULL}, error) &&
           await_ready(assembly->rig, assembly->rig->processes->pdata[assembly->rig->processes->len - 1],
                       (const char *const[]){"listening for udp", NULL}, error);
}

/* An interface for a daemon, whose other end is a port. */
static gboolean add_cable(Assembly *assembly, const char *name, const Endpoint *address, guint port, GError **error)
{
    const char *other_end = intern_printf("to_%s", name);
    return interface_add_pair(name, address->mac, other_end, MTU, error) &&
           (assembly->ports[port] = port_open_ethernet(other_end, ETHERTYPE_EAPOL, error)) >= 0;
}

static gboolean add_access_point(Assembly *assembly, GError **error)
{
    return enter_new_namespace(error) && add_cable(assembly, SETTINGS_AP_INTERFACE, &dump_ap, PLACE_AP_AIR, error) &&
           (assembly->ports[PLACE_AP_BACKHAUL] = port_listen_udp(RADIUS_PORT, error)) >= 0 &&
           (assembly->rig->children[ROLE_AP] =
                start_daemon(assembly, DAEMON_HOSTAPD, "hostapd.conf", "hostapd", error));
}

static gboolean add_supplicant(Assembly *assembly, guint number, GError **error)
{
    WifiClient *supplicant = &assembly->rig->supplicants[number];
    *supplicant = (WifiClient){NULL, dump_client, number ? WIFI_TESTBED_PORT_SECOND_CLIENT + number - 1 : PLACE_CLIENT};
    supplicant->address.mac[WIFI_TESTBED_NUMBER_BYTE] = (guint8)number;
    const char *interface = intern_printf("client%u", number);
    const char *words = intern_printf("-Dwired -i%s -cwpa_supplicant.conf", interface);
    const char *log_name = number ? intern_printf("wpa_supplicant_%u", number + 1) : "wpa_supplicant";
    return add_cable(assembly, interface, &supplicant->address, supplicant->port, error) &&
           (supplicant->child = start_daemon(assembly, DAEMON_SUPPLICANT, words, log_name, error));
}

static gboolean assemble(Assembly *assembly, GError **error)
{
    WifiTestbed *rig = assembly->rig;
    gboolean assembled = add_server(assembly, error) && (!rig->has_proxies || add_proxies(assembly, error)) &&
                         add_access_point(assembly, error);
    for (guint i = 0; assembled && i < rig->size; i++)
        assembled = add_supplicant(assembly, i, error);
    rig->children[ROLE_SUPPLICANT] = rig->supplicants[0].child;
    assembled = assembled && await_ready(rig, rig->children[ROLE_SERVER], ready_texts, error) &&
                await_ready(rig, rig->children[ROLE_AP], ready_texts, error);
    for (guint i = 0; assembled && i < rig->size; i++)
        assembled = await_ready(rig, rig->supplicants[i].child, ready_texts, error);
    return assembled;
}

WifiTestbed *wifi_testbed_start(RunContext *context, const Cell *cell, const char *folder, const Processors *processors,
                                GError **error)
{
    g_autoptr(WifiTestbed) rig = g_new(WifiTestbed, 1);
    *rig = (WifiTestbed){g_ptr_array_new_with_free_func((GDestroyNotify)child_free),
                         {0},
                         g_new0(WifiClient, contention_clients(cell)),
                         contention_clients(cell),
                         wifi_uses_radsec(cell)};
    Assembly assembly = {context, cell, folder, processors, rig};
    memset(assembly.ports, -1, sizeof assembly.ports);
    gboolean assembled = assemble(&assembly, error);
    rig->relay = relay_new(assembly.ports, WIFI_TESTBED_PORT_SECOND_CLIENT + rig->size - 1);
    return assembled ? g_steal_pointer(&rig) : NULL;
}

Child *wifi_testbed_start_server(RunContext *context, const Cell *cell, const char *folder,
                                 const Processors *processors, GError **error)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)child_free);
    WifiTestbed rig = {processes};
    Child *server = start_server(&(Assembly){context, cell, folder, processors, &rig}, error);
    return server && await_ready(&rig, server, ready_texts, error) ? g_ptr_array_steal_index(processes, 0) : NULL;
}

void wifi_testbed_free(WifiTestbed *rig)
{
    /* A process takes a while to close its packet sockets, and all can do so at once. */
    for (guint i = 0; i < rig->size; i++)
        if (rig->supplicants[i].child && rig->supplicants[i].child->pid)
            kill(rig->supplicants[i].child->pid, SIGKILL);
    g_ptr_array_unref(rig->processes);
    relay_free(rig->relay);
    g_free(rig->supplicants);
    g_free(rig);
}

gboolean wifi_testbed_check(WifiTestbed *rig, GError **error)
{
    g_autoptr(GError) cause = NULL;
    for (guint i = 0; i < rig->processes->len; i++)
        if (!child_check(rig->processes->pdata[i], &cause))
            return error_fault(error, "%s. Run again with --keep DIR to see its log; pqtoll doctor checks the set-up.",
                               cause->message);
    return TRUE;
}
