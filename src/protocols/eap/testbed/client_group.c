#include "protocols/eap/testbed/client_group.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "protocols/eap/wifi/contention.h"
#include "protocols/eap/wifi/wifi.h"
#include "protocols/eap/wire/radius.h"

/* After so long without a packet the daemons are looked at. */
#define GLANCE_NS (50 * NS_PER_MS)

/* A sleeper wakes late, so the channel's next transmission is awaited awake. */
#define AWAKE_BEFORE_NS (300 * NS_PER_US)

typedef struct {
    const ClientGroup *plan;
    WifiTestbed *rig;
    Channel *channel; /* or NULL */
    gint64 began_ns;
    Attempt *askers[2][256]; /* by RADIUS id: the access point's, and the server's proxy's */
} Wave;

static Place place_of(guint port)
{
    return port >= WIFI_TESTBED_PORT_SECOND_CLIENT ? PLACE_CLIENT : (Place)port;
}

static gboolean is_proxy(guint port)
{
    return port == WIFI_TESTBED_PORT_AP_PROXY || port == WIFI_TESTBED_PORT_SERVER_PROXY;
}

static Direction direction_from(guint port)
{
    return place_of(port) == PLACE_CLIENT || port == PLACE_AP_BACKHAUL || port == WIFI_TESTBED_PORT_SERVER_PROXY
               ? DIRECTION_UP
               : DIRECTION_DOWN;
}

static guint next_port(const Wave *wave, const Attempt *attempt, guint from)
{
    switch (from) {
    case PLACE_AP_AIR:
        return attempt->supplicant->port;
    case PLACE_AP_BACKHAUL:
        return wave->rig->has_proxies ? WIFI_TESTBED_PORT_AP_PROXY : PLACE_SERVER;
    case PLACE_SERVER:
        return wave->rig->has_proxies ? WIFI_TESTBED_PORT_SERVER_PROXY : PLACE_AP_BACKHAUL;
    case WIFI_TESTBED_PORT_AP_PROXY:
        return PLACE_AP_BACKHAUL;
    case WIFI_TESTBED_PORT_SERVER_PROXY:
        return PLACE_SERVER;
    default:
        return PLACE_AP_AIR;
    }
}

static Cursor payload(const RelayPacket *packet)
{
    Cursor bytes = packet->bytes;
    cursor_take(&bytes, place_is_on_air(place_of(packet->from)) ? ETHERNET_HEADER_BYTES : 0);
    return bytes;
}

static Attempt *find_by_number(const Wave *wave, guint number)
{
    guint index = number - (guint)(wave->plan->attempts->supplicant - wave->rig->supplicants);
    return index < wave->plan->count ? &wave->plan->attempts[index] : NULL;
}

/* RFC 3580 section 3.21: the supplicant's address, as 02-00-00-00-00-01. */
static Attempt *find_asker(const Wave *wave, Cursor attributes)
{
    guint8 type = 0;
    for (Cursor value; radius_next_attribute(&attributes, &type, &value);) {
        cursor_take(&value, strlen("00-") * WIFI_TESTBED_NUMBER_BYTE);
        int high = g_ascii_xdigit_value((char)cursor_u8(&value)), low = g_ascii_xdigit_value((char)cursor_u8(&value));
        if (type == RADIUS_CALLING_STATION_ID && high >= 0 && low >= 0)
            return find_by_number(wave, (guint)(16 * high + low));
    }
    return NULL;
}

static Attempt *find_on_backhaul(Wave *wave, const RelayPacket *packet)
{
    Radius radius;
    if (!radius_read(packet->bytes, &radius))
        return NULL;
    gboolean is_beyond =
        wave->rig->has_proxies && (packet->from == PLACE_SERVER || packet->from == WIFI_TESTBED_PORT_SERVER_PROXY);
    Attempt **asker = &wave->askers[is_beyond][radius.id];
    if (direction_from(packet->from) == DIRECTION_UP)
        *asker = find_asker(wave, radius.attributes);
    return *asker;
}

/* NULL where the packet belongs to no attempt that is under way. */
static Attempt *find_owner(Wave *wave, const RelayPacket *packet)
{
    Cursor frame = packet->bytes;
    cursor_take(&frame, WIFI_TESTBED_NUMBER_BYTE + (packet->from == PLACE_AP_AIR ? 0 : MAC_BYTES));
    Attempt *attempt = place_is_on_air(place_of(packet->from)) ? find_by_number(wave, cursor_u8(&frame))
                                                               : find_on_backhaul(wave, packet);
    return attempt && !attempt->has_ended ? attempt : NULL;
}

static void record(Attempt *attempt, const RelayPacket *packet, guint port, gint64 time_ns)
{
    if (!is_proxy(port))
        attempt_record(attempt, &(Event){time_ns, place_of(port), direction_from(packet->from), payload(packet)});
}

/* Recording waits until the packet has gone on, so that it delays nothing. */
static void pass_on(Wave *wave, Attempt *attempt, const RelayPacket *packet, gint64 due_ns)
{
    if (due_ns == LINK_LOST)
        record(attempt, packet, packet->from, packet->sent_ns);
    else
        relay_forward(wave->rig->relay, packet, next_port(wave, attempt, packet->from), due_ns);
}

static void take_from_channel(gpointer owner, gpointer frame, gint64 arrival_ns)
{
    g_autofree RelayPacket *packet = frame;
    Attempt *attempt = find_owner(owner, packet);
    if (attempt)
        pass_on(owner, attempt, packet, arrival_ns);
}

static void give_to_channel(Wave *wave, const Attempt *attempt, const RelayPacket *packet)
{
    RelayPacket *copy = g_malloc(sizeof *copy + packet->bytes.size);
    *copy = *packet;
    copy->bytes.data = memcpy(copy + 1, packet->bytes.data, packet->bytes.size);
    channel_send(wave->channel, (guint)(attempt - wave->plan->attempts), direction_from(packet->from),
                 payload(packet).size, packet->sent_ns, copy);
}

static void take_on_air(Wave *wave, Attempt *attempt, RelayPacket packet)
{
    Direction direction = direction_from(packet.from);
    Cursor bytes = payload(&packet);
    Eapol eapol;
    Eap eap = {0};
    /* The supplicant's own EAPOL-Start would begin a second authentication. */
    if (!eapol_read(bytes, &eapol) || eapol.type != EAPOL_EAP)
        return;
    /* The time ends when the access point sends the verdict, and the next attempt needs the supplicant to have it. */
    gboolean is_verdict = eap_read(eapol.body, &eap) && eap.code >= EAP_SUCCESS;
    if (direction == DIRECTION_UP)
        packet.sent_ns = wifi_delay_response(&attempt->device_delay, &attempt->trace, eap.type, packet.sent_ns);
    if (is_verdict)
        pass_on(wave, attempt, &packet, packet.sent_ns);
    else if (wave->channel)
        give_to_channel(wave, attempt, &packet);
    else
        pass_on(wave, attempt, &packet, link_send(&attempt->access, direction, bytes.size, packet.sent_ns));
}

/* With proxies, the backhaul's delay lies between the access point and the first of them. */
static void take(Wave *wave, Attempt *attempt, const RelayPacket *packet)
{
    if (place_is_on_air(place_of(packet->from)))
        take_on_air(wave, attempt, *packet);
    else if (packet->from == PLACE_AP_BACKHAUL || next_port(wave, attempt, packet->from) == PLACE_AP_BACKHAUL)
        pass_on(wave, attempt, packet,
                link_send(&attempt->backhaul, direction_from(packet->from), packet->bytes.size, packet->sent_ns));
    else
        pass_on(wave, attempt, packet, packet->sent_ns);
}

static void note_delivery(Attempt *attempt, const RelayPacket *packet)
{
    gint64 late_ns = packet->delivered_ns - packet->due_ns;
    g_array_append_val(attempt->lateness_ns, late_ns);
    record(attempt, packet, packet->from, packet->sent_ns);
    record(attempt, packet, packet->to, packet->delivered_ns);
}

static void update_counts(const Wave *wave, Attempt *attempt)
{
    attempt->counts = wave->channel ? channel_counts(wave->channel, (guint)(attempt - wave->plan->attempts))
                                    : (ChannelCounts){attempt->access.retries, 0, attempt->access.lost};
}

/* Once every daemon is idle, an attempt that stands at a limit need not wait for its time-out. */
static void glance(Wave *wave, gboolean is_quiet)
{
    for (guint i = 0; is_quiet && i < wave->rig->processes->len; i++)
        is_quiet = !child_is_busy(wave->rig->processes->pdata[i]);
    for (Attempt *attempt = wave->plan->attempts; attempt < wave->plan->attempts + wave->plan->count; attempt++) {
        update_counts(wave, attempt);
        attempt->stuck_glances = is_quiet && attempt_is_stuck(attempt) ? attempt->stuck_glances + 1 : 0;
    }
}

/* Ends the attempts that are over, and gives the next time-out of the others; G_MAXINT64 where none is left. */
static gint64 end_attempts(Wave *wave, gint64 now_ns)
{
    gint64 next_ns = G_MAXINT64;
    for (Attempt *attempt = wave->plan->attempts; attempt < wave->plan->attempts + wave->plan->count; attempt++) {
        attempt->timers.busy_until_ns = attempt->device_delay.busy_until_ns;
        gint64 deadline_ns = timers_next(&attempt->timers, &attempt->trace).at_ns;
        attempt->has_ended |=
            attempt->trace.base.outcome != OUTCOME_OPEN || attempt->stuck_glances >= 2 || now_ns >= deadline_ns;
        next_ns = attempt->has_ended ? next_ns : MIN(next_ns, deadline_ns);
    }
    return next_ns;
}

static void start(Wave *wave)
{
    const ClientGroup *plan = wave->plan;
    g_autofree guint *order = contention_order(plan->count, plan->random);
    g_autoptr(GByteArray) frame = g_byte_array_new();
    relay_reset(wave->rig->relay);
    for (guint i = 0; i < plan->count; i++) {
        const Endpoint *address = &plan->attempts[order[i]].supplicant->address;
        frame_write_ethernet(g_byte_array_set_size(frame, 0), address, &dump_ap, ETHERTYPE_EAPOL);
        eapol_write(frame, EAPOL_START, cursor_over(NULL, 0));
        relay_inject(wave->rig->relay, PLACE_AP_AIR, cursor_over_array(frame));
    }
}

static gboolean relay_until_done(Wave *wave, GError **error)
{
    Relay *relay = wave->rig->relay;
    for (gint64 now_ns = clock_now_ns(), deadline_ns; (deadline_ns = end_attempts(wave, now_ns)) < G_MAXINT64;
         now_ns = clock_now_ns()) {
        gint64 channel_ns = wave->channel ? channel_next_ns(wave->channel) : G_MAXINT64;
        gint64 wake_ns = MIN(now_ns + GLANCE_NS, channel_ns - AWAKE_BEFORE_NS);
        const RelayPacket *packet = NULL;
        RelayStep step = relay_step(relay, MIN(deadline_ns, wake_ns), &packet);
        gboolean is_silent = step == RELAY_IDLE && channel_ns == G_MAXINT64;
        if (!interrupt_check(error) || (is_silent && !wifi_testbed_check(wave->rig, error)))
            return FALSE;
        Attempt *attempt = step == RELAY_IDLE ? NULL : find_owner(wave, packet);
        if (attempt && step == RELAY_TAKEN)
            take(wave, attempt, packet);
        else if (attempt)
            note_delivery(attempt, packet);
        if (wave->channel && step != RELAY_TAKEN)
            channel_advance(wave->channel, clock_now_ns());
        glance(wave, is_silent && relay_is_empty(relay));
    }
    return TRUE;
}

gboolean client_group_run(const ClientGroup *plan, WifiTestbed *rig, GError **error)
{
    Attempt *attempts = plan->attempts;
    for (guint i = 0; i < plan->count; i++)
        attempt_begin(&attempts[i], rig);
    Wave wave = {plan, rig, .began_ns = clock_now_ns()};
    for (guint i = 0; i < plan->count; i++)
        attempts[i].timers.began_ns = wave.began_ns;
    ChannelSettings shared = {attempts->access,  plan->count, plan->busy, wave.began_ns,
                              take_from_channel, &wave,       g_free};
    g_autoptr(Channel) channel = shared.link.radio && (plan->count > 1 || plan->busy > 0) ? channel_new(&shared) : NULL;
    wave.channel = channel;
    start(&wave);
    if (!relay_until_done(&wave, error))
        return FALSE;
    for (guint i = 0; i < plan->count; i++) {
        rig->authentications++;
        attempts[i].supplicant->authentications++;
        attempt_finish(&attempts[i], rig, plan->count);
    }
    return interrupt_check(error) && wifi_testbed_check(rig, error);
}
