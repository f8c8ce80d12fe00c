#include "protocols/tls/testbed/transit.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "link/path.h"
#include "net/interface.h"
#include "net/namespace.h"
#include "net/port.h"
#include "net/relay.h"
#include "testbed/recorder.h"
#include "testbed/smf.h"
#include "wire/gtpu.h"

enum { PORT_CLIENT, PORT_SERVER, PORT_GNB, PORT_UPF, PORT_SMF, PORT_COUNT };
enum { QOS_FLOW = 1, BUILT_IN_UPLINK_TEID = 2, BUILT_IN_DOWNLINK_TEID = 1 };
enum { LATENESS_BINS = 8192, LATENESS_BIN_NS = 250 };

/* 127.0.21.52 is clear of the addresses that Open5GS and UERANSIM take by default; 127.0.0.7 is Open5GS's UPF. */
enum { LOOPBACK_GNB = 0x7f001534, LOOPBACK_UPF = 0x7f000007, LOOPBACK_NETWORK = 0x7f, SERVER_PORT = 443 };

struct Transit {
    TransitPlan plan;
    gboolean is_relayed;
    Path paths[SIDE_COUNT];
    Endpoint client;
    Endpoint gnb;
    Endpoint upf;
    guint32 teids[DIRECTION_COUNT];
    Smf smf;

    int ports[PORT_COUNT];
    Relay *relay;
    GByteArray *packet;
    GByteArray *captured;
    Recorder *recorder; /* NULL without --pcap */

    guint lateness[LATENESS_BINS];
    gint64 late_sum_ns;
    gint64 deliveries;
};

gboolean transit_is_relayed(const Links *links, const Cell *cell)
{
    return cell->upf || (!cell->target && !path_is_direct(links, cell));
}

Transit *transit_new(const TransitPlan *plan)
{
    const Links *links = plan->context->links;
    Transit *transit = g_new(Transit, 1);
    *transit = (Transit){*plan,
                         transit_is_relayed(links, plan->cell),
                         {[SIDE_SERVER] = path_new_server(links, plan->cell, plan->random),
                          [SIDE_CLIENT] = path_new_client(links, plan->cell, plan->random)},
                         dump_client,
                         dump_ap,
                         dump_ap_backhaul,
                         {BUILT_IN_UPLINK_TEID, BUILT_IN_DOWNLINK_TEID},
                         .ports = {-1, -1, -1, -1, -1},
                         .packet = g_byte_array_new(),
                         .captured = g_byte_array_new(),
                         .recorder = plan->context->dump ? recorder_new(plan->context->dump, plan->results) : NULL};
    transit->client.ipv4 = dump_ap_backhaul.ipv4;
    transit->gnb.ipv4 = LOOPBACK_GNB;
    transit->upf.ipv4 = LOOPBACK_UPF;
    transit->gnb.port = transit->upf.port = GTPU_PORT;
    return transit;
}

static void capture(Transit *transit, Cursor ip_packet, gint64 time_ns)
{
    recorder_add(transit->recorder, cursor_over_array(transit->captured), ip_packet, time_ns);
    g_byte_array_set_size(transit->captured, 0);
}

static void capture_udp(gpointer data, const Endpoint *from, const Endpoint *to, Cursor payload)
{
    Transit *transit = data;
    if (!transit->recorder)
        return;
    GtpuPacket tunnelled;
    gboolean has_packet = to->port == GTPU_PORT && gtpu_read(payload, &tunnelled) && tunnelled.type == GTPU_PDU;
    frame_write_udp(transit->captured, from, to, payload);
    capture(transit, has_packet ? tunnelled.payload : cursor_over(NULL, 0), clock_now_ns());
}

static gboolean is_measuring(const Transit *transit)
{
    return transit->plan.results->began_ns != 0;
}

static Cursor ip_packet_of(Cursor frame)
{
    cursor_take(&frame, ETHERNET_HEADER_BYTES);
    return frame;
}

/* The capture is the gNB's N3 where there is one, and else the client's interface. */
static void witness(Transit *transit, guint port, Direction direction, Cursor bytes, gint64 time_ns)
{
    gboolean up = direction == DIRECTION_UP;
    if (!transit->recorder || !is_measuring(transit))
        return;
    if (port == PORT_GNB) {
        capture_udp(transit, up ? &transit->gnb : &transit->upf, up ? &transit->upf : &transit->gnb, bytes);
    } else if (port == PORT_CLIENT && transit->ports[PORT_GNB] < 0) {
        frame_write_ethernet(transit->captured, up ? &dump_client : &dump_ap, up ? &dump_ap : &dump_client,
                             ETHERTYPE_IPV4);
        put_bytes(transit->captured, ip_packet_of(bytes));
        capture(transit, ip_packet_of(bytes), time_ns);
    }
}

static gboolean open_tunnel_end(Transit *transit, guint port, const Endpoint *own, const Endpoint *peer, GError **error)
{
    transit->ports[port] = port_bind_udp(own->ipv4, own->port, error);
    if (transit->ports[port] >= 0)
        return port_aim(transit->ports[port], peer->ipv4, peer->port) ||
               error_fault(error, "there is no route to the UPF's tunnel");
    Address address = address_from_ipv4(own->ipv4, own->port);
    g_prefix_error(error, "GTP-U needs %s: ", address_text(&address));
    return FALSE;
}

static gboolean establish(Transit *transit, GError **error)
{
    Smf *smf = &transit->smf;
    if (smf->own.ipv4 == 0)
        return error_fault(error, "There is no route to the UPF.");
    smf->socket = port_bind_udp(smf->own.ipv4, PFCP_PORT, NULL);
    smf->socket = smf->socket >= 0 ? smf->socket : port_bind_udp(smf->own.ipv4, 0, error);
    transit->ports[PORT_SMF] = smf->socket;
    smf->own.port = tcp_own_port(smf->socket);
    return smf->socket >= 0 && port_aim(smf->socket, smf->upf.ipv4, PFCP_PORT) && smf_establish(smf, error);
}

gboolean transit_reach_upf(Transit *transit, GError **error)
{
    const TransitPlan *plan = &transit->plan;
    address_read_ipv4(plan->cell->upf, &transit->upf.ipv4);
    address_read_ipv4(plan->cell->upf_client, &transit->client.ipv4);
    if (transit->upf.ipv4 >> 24 != LOOPBACK_NETWORK)
        transit->gnb.ipv4 = port_source_for(transit->upf.ipv4);
    /* Packets of the block before must not be taken for this one's. */
    transit->teids[DIRECTION_DOWN] = (guint32)getpid();
    Smf *smf = &transit->smf;
    *smf = (Smf){transit->gnb,
                 transit->upf,
                 {transit->gnb.ipv4, transit->client.ipv4, transit->teids[DIRECTION_DOWN], QOS_FLOW},
                 plan->timeout_ns,
                 capture_udp,
                 transit};
    smf->upf.port = PFCP_PORT;
    g_autoptr(GError) cause = NULL;
    AttemptResult *first = plan->results->attempts;
    gint64 started_ns = clock_now_ns();
    if (!establish(transit, &cause)) {
        plan->results->count = 1;
        attempt_result_start(first, started_ns);
        attempt_result_fail(
            first, FAILURE_UPF, BY_PATH,
            "Check that the UPF runs, that --upf is its PFCP address, and that --upf-client is in its subnet.", "%s",
            cause ? cause->message : "There is no route to the UPF.");
        first->ended_ns = clock_now_ns();
        return FALSE;
    }
    transit->teids[DIRECTION_UP] = smf->uplink_teid;
    transit->upf.ipv4 = smf->uplink_address;
    return open_tunnel_end(transit, PORT_GNB, &transit->gnb, &transit->upf, error);
}

/* No connection may profit from an earlier one, or lack a port or a place in the queue because of it. */
static gboolean enter_host(GError **error)
{
    static const char *const settings[][2] = {{"ipv4/tcp_no_metrics_save", "1"},
                                              {"ipv4/tcp_tw_reuse", "1"},
                                              {"ipv4/ip_local_port_range", "1024 65535"},
                                              {"ipv4/tcp_max_syn_backlog", "65535"},
                                              {"core/somaxconn", "65535"}};
    int namespace = namespace_enter_new(error);
    if (namespace < 0)
        return FALSE;
    close(namespace);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        namespace_tune(settings[i][0], settings[i][1]);
    return TRUE;
}

/* The relay's end of the pair has no address and another MAC, so the kernel leaves its frames to the relay. */
static gboolean plug_in(Transit *transit, guint port, const Endpoint *host, guint mtu, GError **error)
{
    double window = transit->plan.cell->initcwnd;
    if (!interface_add_pair("host", host->mac, "relay", mtu, error) ||
        !interface_make_uplink("host", host->ipv4, isnan(window) ? 0 : (guint)window, error))
        return FALSE;
    transit->ports[port] = port_open_ethernet("relay", ETHERTYPE_IPV4, error);
    return transit->ports[port] >= 0;
}

gboolean transit_enter_server(Transit *transit, Address *address, GError **error)
{
    const Path *client = &transit->paths[SIDE_CLIENT], *server = &transit->paths[SIDE_SERVER];
    *address = address_from_ipv4(transit->is_relayed ? dump_server.ipv4 : INADDR_LOOPBACK, SERVER_PORT);
    if (!namespace_gain_right(error))
        return FALSE;
    if (client->type->medium == MEDIUM_5G &&
        !(open_tunnel_end(transit, PORT_GNB, &transit->gnb, &transit->upf, error) &&
          open_tunnel_end(transit, PORT_UPF, &transit->upf, &transit->gnb, error)))
        return FALSE;
    return enter_host(error) && (!transit->is_relayed || plug_in(transit, PORT_SERVER, &dump_server,
                                                                 server->type ? server->mtu : client->mtu, error));
}

gboolean transit_enter_client(Transit *transit, GError **error)
{
    if (transit->is_relayed) {
        if ((transit->plan.cell->upf && !namespace_gain_right(error)) || !enter_host(error) ||
            !plug_in(transit, PORT_CLIENT, &transit->client, transit->paths[SIDE_CLIENT].mtu, error))
            return FALSE;
    } else if (transit->plan.context->dump) {
        transit->ports[PORT_CLIENT] = port_open_ethernet("lo", ETHERTYPE_IPV4, error);
        if (transit->ports[PORT_CLIENT] < 0)
            return FALSE;
    }
    transit->relay = relay_new(transit->ports, PORT_COUNT);
    return TRUE;
}

/* The warm-up meets no delay and no loss. */
static gint64 cross(Transit *transit, Side side, Direction direction, Cursor ip_packet, gint64 now_ns)
{
    if (now_ns == LINK_LOST || !is_measuring(transit))
        return now_ns;
    return path_send(&transit->paths[side], side == SIDE_CLIENT ? direction : direction_opposite(direction),
                     ip_packet.size, now_ns);
}

static void forward(Transit *transit, const RelayPacket *taken, guint to, Cursor ip_packet, gint64 due_ns)
{
    if (due_ns == LINK_LOST)
        return;
    GByteArray *out = g_byte_array_set_size(transit->packet, 0);
    if (to == PORT_GNB || to == PORT_UPF) {
        Direction direction = to == PORT_GNB ? DIRECTION_UP : DIRECTION_DOWN;
        gtpu_write_pdu(out, transit->teids[direction], direction, QOS_FLOW, ip_packet);
    } else {
        frame_write_ethernet(out, &dump_ap, to == PORT_CLIENT ? &dump_client : &dump_server, ETHERTYPE_IPV4);
        put_bytes(out, ip_packet);
    }
    RelayPacket packet = *taken;
    packet.bytes = cursor_over_array(out);
    relay_forward(transit->relay, &packet, to, due_ns);
}

static void take_from_host(Transit *transit, const RelayPacket *taken)
{
    gboolean up = taken->from == PORT_CLIENT;
    Direction direction = up ? DIRECTION_UP : DIRECTION_DOWN;
    Cursor ip_packet = ip_packet_of(taken->bytes);
    gint64 due_ns = cross(transit, up ? SIDE_CLIENT : SIDE_SERVER, direction, ip_packet, taken->sent_ns);
    if (transit->ports[PORT_GNB] >= 0)
        forward(transit, taken, up ? PORT_GNB : PORT_UPF, ip_packet, due_ns);
    else
        forward(transit, taken, up ? PORT_SERVER : PORT_CLIENT, ip_packet,
                cross(transit, up ? SIDE_SERVER : SIDE_CLIENT, direction, ip_packet, due_ns));
}

static void take_from_tunnel(Transit *transit, const RelayPacket *taken)
{
    gboolean up = taken->from == PORT_UPF;
    Direction direction = up ? DIRECTION_UP : DIRECTION_DOWN;
    GtpuPacket packet;
    if (!gtpu_read(taken->bytes, &packet))
        return;
    if (packet.type == GTPU_ECHO_REQUEST) {
        gtpu_write_echo_response(g_byte_array_set_size(transit->packet, 0), packet.sequence);
        relay_inject(transit->relay, taken->from, cursor_over_array(transit->packet));
        witness(transit, taken->from, DIRECTION_UP, cursor_over_array(transit->packet), clock_now_ns());
    } else if (packet.type == GTPU_PDU && packet.teid == transit->teids[direction]) {
        forward(transit, taken, up ? PORT_SERVER : PORT_CLIENT, packet.payload,
                cross(transit, up ? SIDE_SERVER : SIDE_CLIENT, direction, packet.payload, taken->sent_ns));
    }
}

static void take(Transit *transit, const RelayPacket *taken)
{
    witness(transit, taken->from, taken->from == PORT_CLIENT ? DIRECTION_UP : DIRECTION_DOWN, taken->bytes,
            taken->sent_ns);
    if (taken->from == PORT_SMF)
        smf_answer(&transit->smf, taken->bytes);
    else if (taken->from == PORT_GNB || taken->from == PORT_UPF)
        take_from_tunnel(transit, taken);
    else if (transit->is_relayed)
        take_from_host(transit, taken);
}

static void note_delivery(Transit *transit, const RelayPacket *packet)
{
    witness(transit, packet->to, packet->to == PORT_CLIENT ? DIRECTION_DOWN : DIRECTION_UP, packet->bytes,
            packet->delivered_ns);
    if (!is_measuring(transit))
        return;
    gint64 late_ns = packet->delivered_ns - packet->due_ns;
    transit->lateness[MIN(late_ns / LATENESS_BIN_NS, LATENESS_BINS - 1)]++;
    transit->late_sum_ns += late_ns;
    transit->deliveries++;
}

gboolean transit_carry(Transit *transit, gint64 deadline_ns)
{
    const RelayPacket *packet = NULL;
    for (RelayStep step; (step = relay_step(transit->relay, deadline_ns, &packet)) != RELAY_IDLE;) {
        (step == RELAY_TAKEN ? take : note_delivery)(transit, packet);
        if (clock_now_ns() >= deadline_ns)
            break;
    }
    return !relay_is_empty(transit->relay);
}

gboolean transit_close(Transit *transit, GError **error)
{
    SharedResults *results = transit->plan.results;
    smf_release(&transit->smf);
    results->was_relayed = transit->deliveries > 0;
    results->late_mean_ns = transit->late_sum_ns / MAX(transit->deliveries, 1);
    gint64 bin = 0;
    for (gint64 seen = transit->lateness[0]; 2 * seen < transit->deliveries;)
        seen += transit->lateness[++bin];
    /* The last bin has no upper end. The mean still tells of so late a relay. */
    results->late_median_ns = bin < LATENESS_BINS - 1 ? bin * LATENESS_BIN_NS + LATENESS_BIN_NS / 2 : UNMEASURED;
    if (transit->relay) {
        results->overflows = relay_count_overflows(transit->relay);
        relay_free(transit->relay);
    }
    Recorder *recorder = transit->recorder;
    g_byte_array_unref(transit->packet);
    g_byte_array_unref(transit->captured);
    g_free(transit);
    return !recorder || recorder_close(recorder, error);
}
