#include "link/link.h"

#include <math.h>

#include "base/clock.h"

enum {
    /* 802.11: a QoS data header of 26 bytes, LLC/SNAP of 8 and the FCS. */
    RADIO_FRAMING_BYTES = 38,
    ACK_BYTES = 14,
    /* dot11ShortRetryLimit, which counts the first try too and holds for every frame sent without RTS. */
    MOST_TRIES = 7,

    /* Ethernet: preamble, header, FCS and the gap between frames. */
    WIRE_FRAMING_BYTES = 38,
    WIRE_LEAST_PAYLOAD_BYTES = 46,
};

typedef struct {
    gint least_window;
    gint most_window;
    gint aifsn[DIRECTION_COUNT];
} Category;

/* EAPOL goes in the voice access category. */
static const Category *category_of(const Link *link)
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
    gint slots = category_of(link)->aifsn[direction] + g_rand_int_range(link->random, 0, window + 1);
    return MAX(ready_ns, link->idle_from_ns[direction] + link->radio->sifs_ns + slots * link->radio->slot_ns);
}

static gboolean gets_through(Link *link, Phy phy, gsize bytes, double snr)
{
    return g_rand_double(link->random) < phy_success(phy, bytes, snr);
}

static gint64 send_on_radio(Link *link, Direction direction, gsize bytes, gint64 now_ns)
{
    Phy ack = phy_for_ack(link->phy);
    gint64 ack_ns = link->radio->sifs_ns + phy_airtime_ns(ack, ACK_BYTES);
    gint64 ack_timeout_ns = link->radio->sifs_ns + link->radio->slot_ns + phy_preamble_ns(ack);
    gint64 arrival_ns = LINK_LOST;
    gint window = category_of(link)->least_window;
    for (guint try = 0; try < MOST_TRIES; try++) {
        link->retries += try > 0;
        gint64 end_ns = contend(link, direction, window, now_ns) + phy_airtime_ns(link->phy, bytes);
        /* Rayleigh fading: the power is exponential, drawn anew for each try and the same for its ACK. */
        double snr = -link->mean_snr * log1p(-g_rand_double(link->random));
        gboolean received = gets_through(link, link->phy, bytes, snr);
        link->idle_from_ns[DIRECTION_UP] = link->idle_from_ns[DIRECTION_DOWN] =
            end_ns + (received ? ack_ns : ack_timeout_ns);
        /* After a lost ACK the frame comes again, and the receiver drops the copy. */
        if (received && arrival_ns == LINK_LOST)
            arrival_ns = end_ns;
        if (received && gets_through(link, ack, ACK_BYTES, snr))
            break;
        window = MIN(2 * window + 1, category_of(link)->most_window);
    }
    link->lost += arrival_ns == LINK_LOST;
    return arrival_ns;
}

gint64 link_send(Link *link, Direction direction, gsize bytes, gint64 now_ns)
{
    if (link->radio)
        return send_on_radio(link, direction, bytes + RADIO_FRAMING_BYTES, now_ns);
    return send_on_wire(link, direction, bytes, now_ns) + link->delay_ns;
}
