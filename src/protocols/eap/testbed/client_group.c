#include "protocols/eap/testbed/client_group.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "protocols/eap/wifi/contention.h"
#include "protocols/eap/wire/radius.h"
#include "testbed/traffic.h"

typedef struct {
    const ClientGroup *group;
    WifiTestbed *testbed;
    Traffic traffic;
    Attempt *(*owners)[256]; /* of open RADIUS requests, by the hop's lower node and the request's id */
} Run;

static Attempt *find_by_number(const Run *run, guint number)
{
    guint index = number - (guint)(run->group->attempts->supplicant - run->testbed->supplicants);
    return index < run->group->count ? &run->group->attempts[index] : NULL;
}

/* RFC 3580 section 3.21: the supplicant's address, as 02-00-00-00-00-01. */
static Attempt *find_by_station_id(const Run *run, Cursor attributes)
{
    guint8 type = 0;
    for (Cursor value; radius_next_attribute(&attributes, &type, &value);) {
        cursor_take(&value, strlen("00-") * WIFI_TESTBED_NUMBER_BYTE);
        int high = g_ascii_xdigit_value((char)cursor_u8(&value)), low = g_ascii_xdigit_value((char)cursor_u8(&value));
        if (type == RADIUS_CALLING_STATION_ID && high >= 0 && low >= 0)
            return find_by_number(run, (guint)(16 * high + low));
    }
    return NULL;
}

/* Returns the attempt under way that the packet belongs to, or NULL. */
static Attempt *find_owner(const Run *run, const TrafficPacket *packet)
{
    const Node *lower = packet->hop->ends[DIRECTION_DOWN];
    Attempt *attempt = NULL;
    Radius radius;
    if (packet->hop->carrier == CARRIER_ETHERNET) {
        attempt = find_by_number(run, lower->address.mac[WIFI_TESTBED_NUMBER_BYTE]);
    } else if (radius_read(packet->payload, &radius)) {
        if (packet->direction == DIRECTION_UP)
            run->owners[lower->index][radius.id] = find_by_station_id(run, radius.attributes);
        attempt = run->owners[lower->index][radius.id];
    }
    return attempt && !attempt->has_ended ? attempt : NULL;
}

static TrafficAction on_taken(gpointer run, TrafficPacket *packet)
{
    Attempt *attempt = find_owner(run, packet);
    if (!attempt || packet->hop->carrier != CARRIER_ETHERNET)
        return attempt ? TRAFFIC_SEND : TRAFFIC_DROP;
    Eapol eapol;
    Eap eap = {0};
    /* The supplicant's own EAPOL-Start would begin a second authentication. */
    if (!eapol_read(packet->payload, &eapol) || eapol.type != EAPOL_EAP)
        return TRAFFIC_DROP;
    /* The time ends when the access point sends the verdict, and the next attempt needs the supplicant to have it. */
    gboolean is_verdict = eap_read(eapol.body, &eap) && eap.code >= EAP_SUCCESS;
    if (packet->direction == DIRECTION_UP)
        packet->wire.sent_ns =
            wifi_delay_response(&attempt->device_delay, &attempt->trace, eap.type, packet->wire.sent_ns);
    return is_verdict ? TRAFFIC_SEND_WITHOUT_MODEL : TRAFFIC_SEND;
}

/* Records the packet at its hop's end that lies in direction `end`. */
static void record(Attempt *attempt, const TrafficPacket *packet, Direction end, gint64 time_ns)
{
    const Node *node = packet->hop->ends[end];
    if (node->is_observed)
        attempt_record(attempt,
                       &(Event){time_ns, node->places[direction_opposite(end)], packet->direction, packet->payload});
}

static void on_lost(gpointer run, const TrafficPacket *packet)
{
    Attempt *attempt = find_owner(run, packet);
    if (attempt)
        record(attempt, packet, direction_opposite(packet->direction), packet->wire.sent_ns);
}

/* Both ends are recorded only once the packet has gone on, so that recording delays nothing. */
static void on_delivered(gpointer run, const TrafficPacket *packet)
{
    Attempt *attempt = find_owner(run, packet);
    if (!attempt)
        return;
    gint64 late_ns = packet->wire.delivered_ns - packet->wire.due_ns;
    g_array_append_val(attempt->lateness_ns, late_ns);
    record(attempt, packet, direction_opposite(packet->direction), packet->wire.sent_ns);
    record(attempt, packet, packet->direction, packet->wire.delivered_ns);
}

/* Ends the attempts that are over, and returns the next time-out of the others. Once every daemon is idle, an attempt
 * that stands at a limit need not wait for its time-out. */
static gint64 next_deadline(gpointer data, gboolean is_quiet)
{
    const Run *run = data;
    const GPtrArray *processes = run->testbed->base.processes;
    for (guint i = 0; is_quiet && i < processes->len; i++)
        is_quiet = !child_is_busy(processes->pdata[i]);
    gint64 now_ns = clock_now_ns(), next_ns = TRAFFIC_DONE;
    for (guint i = 0; i < run->group->count; i++) {
        Attempt *attempt = &run->group->attempts[i];
        const Link *access = &attempt->supplicant->node->hop_up->link;
        attempt->counts = run->traffic.channel ? channel_counts(run->traffic.channel, i)
                                               : (ChannelCounts){.retries = access->retries, .lost = access->lost};
        attempt->stuck_checks = is_quiet && attempt_is_stuck(attempt) ? attempt->stuck_checks + 1 : 0;
        attempt->timers.busy_until_ns = attempt->device_delay.busy_until_ns;
        gint64 deadline_ns = timers_next(&attempt->timers, &attempt->trace).at_ns;
        attempt->has_ended |=
            attempt->trace.base.outcome != OUTCOME_OPEN || attempt->stuck_checks >= 2 || now_ns >= deadline_ns;
        next_ns = attempt->has_ended ? next_ns : MIN(next_ns, deadline_ns);
    }
    return next_ns;
}

static const TrafficOperations operations = {
    .next_deadline = next_deadline, .on_taken = on_taken, .on_delivered = on_delivered, .on_lost = on_lost};

static void send_starts(const ClientGroup *group, const WifiTestbed *testbed)
{
    g_autofree guint *order = contention_order(group->count, group->random);
    g_autoptr(GByteArray) frame = g_byte_array_new();
    relay_reset(testbed->base.relay);
    for (guint i = 0; i < group->count; i++) {
        const Endpoint *address = &group->attempts[order[i]].supplicant->node->address;
        frame_write_ethernet(g_byte_array_set_size(frame, 0), address, &testbed->ap_node->address, ETHERTYPE_EAPOL);
        eapol_write(frame, EAPOL_START, cursor_over(NULL, 0));
        traffic_inject(&testbed->base, testbed->ap_node, DIRECTION_UP, cursor_over_array(frame));
    }
}

gboolean client_group_run(const ClientGroup *group, WifiTestbed *testbed, GError **error)
{
    Attempt *attempts = group->attempts;
    for (guint i = 0; i < group->count; i++) {
        attempt_begin(&attempts[i], testbed);
        attempts[i].supplicant->node->hop_up->link = group->access;
    }
    testbed->ap_node->hop_up->link = group->backhaul;
    Run run = {group, testbed, {.testbed = &testbed->base, .operations = &operations, .data = &run}};
    g_autofree gpointer owners = run.owners = g_malloc0_n(testbed->ap_node->index + 1, sizeof *run.owners);
    gint64 began_ns = clock_now_ns();
    for (guint i = 0; i < group->count; i++)
        attempts[i].timers.began_ns = began_ns;
    if (group->access.radio && (group->count > 1 || group->busy > 0))
        traffic_share_channel(&run.traffic, (ChannelSettings){group->access, group->count, group->busy, began_ns});
    g_autoptr(Channel) channel = run.traffic.channel;
    send_starts(group, testbed);
    if (!traffic_run(&run.traffic, error))
        return FALSE;
    for (guint i = 0; i < group->count; i++) {
        testbed->authentications++;
        attempts[i].supplicant->authentications++;
        attempt_finish(&attempts[i], testbed, group->count);
    }
    return interrupt_check(error) && testbed_check(&testbed->base, error);
}
