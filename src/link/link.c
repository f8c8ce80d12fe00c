#include "link/link.h"

#include <math.h>

#include "base/clock.h"

enum {
    /* 802.11: a QoS data header of 26 bytes, LLC/SNAP of 8 and the FCS. */
    RADIO_FRAMING_BYTES = 38,
    ACK_BYTES = 14,

    /* Ethernet: preamble, header, FCS and the gap between frames. */
    WIRE_FRAMING_BYTES = 38,
    WIRE_LEAST_PAYLOAD_BYTES = 46,
};

/* EAPOL goes in the voice access category. */
const Category *link_category(const Link *link)
{
    static const Category voice = {3, 7, {2, 1}}, best_effort = {15, 1023, {3, 3}};
    return link->is_best_effort ? &best_effort : &voice;
}

gsize link_wire_bytes(gsize bytes)
{
    return MAX(bytes, WIRE_LEAST_PAYLOAD_BYTES) + WIRE_FRAMING_BYTES;
}

static gint64 send_on_wire(Link *link, Direction direction, gsize bytes, gint64 now_ns)
{
    double bits = 8 * (double)link_wire_bytes(bytes);
    gint64 duration_ns = link->wire_mbps > 0 ? (gint64)(bits * NS_PER_US / link->wire_mbps) : 0;
    link->idle_from_ns[direction] = MAX(now_ns, link->idle_from_ns[direction]) + duration_ns;
    return link->idle_from_ns[direction];
}

/* EDCA: the sender waits for AIFS and a random number of slots, counted from when the medium fell idle. A frame that
 * comes later than that goes at once. */
static gint64 contend(Link *link, Direction direction, gint window, gint64 ready_ns)
{
    gint slots = link_category(link)->aifsn[direction] + g_rand_int_range(link->random, 0, window + 1);
    return MAX(ready_ns, link->idle_from_ns[direction] + link->radio->sifs_ns + slots * link->radio->slot_ns);
}

static gboolean gets_through(Link *link, Phy phy, gsize bytes, double snr)
{
    return g_rand_double(link->random) < phy_success(phy, bytes, snr);
}

double link_draw_snr(Link *link)
{
    return -link->mean_snr * log1p(-g_rand_double(link->random));
}

Try link_try(Link *link, gsize bytes, double snr)
{
    Phy ack = phy_for_ack(link->phy);
    bytes += RADIO_FRAMING_BYTES;
    Try try = {phy_airtime_ns(link->phy, bytes), .received = snr > 0 && gets_through(link, link->phy, bytes, snr)};
    try.acknowledged = try.received && gets_through(link, ack, ACK_BYTES, snr);
    try.wait_ns = link->radio->sifs_ns +
                  (try.received ? phy_airtime_ns(ack, ACK_BYTES) : link->radio->slot_ns + phy_preamble_ns(ack));
    return try;
}

static gint64 send_on_radio(Link *link, Direction direction, gsize bytes, gint64 now_ns)
{
    gint64 arrival_ns = LINK_LOST;
    gint window = link_category(link)->least_window;
    for (guint tries = 0; tries < LINK_MOST_TRIES; tries++) {
        link->retries += tries > 0;
        gint64 start_ns = contend(link, direction, window, now_ns);
        Try try = link_try(link, bytes, link_draw_snr(link));
        link->idle_from_ns[DIRECTION_UP] = link->idle_from_ns[DIRECTION_DOWN] = start_ns + try.airtime_ns + try.wait_ns;
        /* After a lost ACK the frame comes again, and the receiver drops the copy. */
        if (try.received && arrival_ns == LINK_LOST)
            arrival_ns = start_ns + try.airtime_ns;
        if (try.acknowledged)
            break;
        window = MIN(2 * window + 1, link_category(link)->most_window);
    }
    link->lost += arrival_ns == LINK_LOST;
    return arrival_ns;
}

gint64 link_send(Link *link, Direction direction, gsize bytes, gint64 now_ns)
{
    if (link->radio)
        return send_on_radio(link, direction, bytes, now_ns);
    return send_on_wire(link, direction, bytes, now_ns) + link->delay_ns;
}
