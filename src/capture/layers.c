#include "capture/layers.h"

#include <netinet/in.h>

#include "capture/datagrams.h"
#include "capture/duplicates.h"
#include "capture/tunnels/tunnels.h"
#include "capture/udp.h"
#include "protocols/eap/wire/radius.h"

struct Layers {
    Sessions *sessions;
    Datagrams *datagrams;
    Duplicates *duplicates;

    /* Of the frame in hand. */
    guint depth;
    guint frames;    /* more than 1 once fragments are joined */
    guint64 point;   /* a digest of its interface, and of all that a switch, router or tunnel changes */
    guint32 segment; /* a digest of its tunnels, the same in both directions */
    gboolean cut;
    gsize size;
};

static void add_content(Layers *layers, LinkFrame *link, const TunnelContent *content);

static void count_unopened(Layers *layers, const char *name)
{
    CaptureTotals *totals = layers->sessions->totals;
    guint i = 0;
    while (i < totals->unopened_kinds && !g_str_equal(totals->unopened[i].name, name))
        i++;
    if (i == totals->unopened_kinds && i < CAPTURE_MOST_UNOPENED) {
        totals->unopened[i].name = g_intern_string(i + 1 < CAPTURE_MOST_UNOPENED ? name : "other wrappings");
        totals->unopened_kinds++;
    }
    totals->unopened[MIN(i, CAPTURE_MOST_UNOPENED - 1)].frames += layers->frames;
    totals->unopened_frames += layers->frames;
}

static void count_unknown(Layers *layers, Numbering numbering, guint number)
{
    char name[32];
    g_snprintf(name, sizeof name, numbering == NUMBER_LINK_TYPE ? "link type %u" : "GRE type 0x%04x", number);
    count_unopened(layers, name);
}

/* By a snap length, or by a mirror that sends only the start of each frame. */
static void note_cut(Layers *layers)
{
    CaptureTotals *totals = layers->sessions->totals;
    totals->cut_frames += !layers->cut;
    totals->snap_bytes = MAX(totals->snap_bytes, (guint)layers->size);
    layers->cut = TRUE;
}

static gboolean repeats_datagram(Layers *layers, const IpPacket *ip, const Segment *udp)
{
    Sighting sighting = duplicates_sight_segment(ip, udp, layers->point);
    gint64 now_ns = layers->sessions->now_ns;
    gboolean may_lag = duplicates_may_lag(layers->duplicates, now_ns, &sighting);
    gboolean is_one = duplicates_add(layers->duplicates, now_ns, &sighting) != DUPLICATE_NONE ||
                      (may_lag && radius_sessions_is_past(layers->sessions, ip, udp));
    layers->sessions->totals->duplicate_frames += is_one ? layers->frames : 0;
    return is_one;
}

/* Some senders give every datagram the same id, so a fragment that a datagram lacks is never a duplicate. */
static gboolean repeats_fragment(Layers *layers, const IpPacket *ip)
{
    Sighting sighting = duplicates_sight_fragment(ip, layers->point);
    gboolean is_one = duplicates_add(layers->duplicates, layers->sessions->now_ns, &sighting) != DUPLICATE_NONE &&
                      !datagrams_lacks(layers->datagrams, ip);
    layers->sessions->totals->duplicate_frames += is_one ? layers->frames : 0;
    return is_one;
}

static gboolean join(Layers *layers, IpPacket *ip, Arrival *arrival)
{
    guint fragments = datagrams_add(layers->datagrams, layers->sessions->now_ns, ip, arrival);
    layers->frames += fragments > 0 ? fragments - 1 : 0;
    return fragments > 0;
}

/* They are joined as those of IP are, under a protocol number that IP reserves. */
static gboolean join_tunnel_fragments(Layers *layers, const IpPacket *ip, const Segment *udp, TunnelContent *content)
{
    IpPacket fragment = *ip;
    Arrival arrival = ARRIVAL_WHOLE;
    fragment.protocol = IPPROTO_RAW;
    fragment.id = (guint32)(udp->from_port ^ udp->to_port) << 16 | content->fragment_id;
    fragment.offset = content->offset;
    fragment.more_fragments = content->more_fragments;
    fragment.length = (guint)(udp->length - (udp->payload.size - content->bytes.size));
    fragment.payload = content->bytes;
    if (repeats_fragment(layers, &fragment) || !join(layers, &fragment, &arrival))
        return FALSE;
    content->bytes = fragment.payload;
    return TRUE;
}

static TunnelResult open_tunnel(Layers *layers, const Tunnel *tunnel, Cursor in, TunnelContent *content)
{
    *content = (TunnelContent){.name = tunnel->name};
    TunnelResult result = tunnel->open(in, content);
    if (result == TUNNEL_OPENED && layers->depth++ == CAPTURE_MOST_WRAPPINGS) {
        count_unopened(layers, "tunnels nested too deep");
        return TUNNEL_UNOPENED;
    }
    if (result == TUNNEL_UNOPENED)
        count_unopened(layers, content->name);
    if (result == TUNNEL_OPENED) {
        layers->point = digest_mix(layers->point, content->network);
        layers->segment += (guint32)digest_mix(0, content->network);
    }
    return result;
}

/* FALSE where the bytes are not of this tunnel after all. `udp` is NULL for a tunnel directly in IP. */
static gboolean add_tunnel(Layers *layers, const Tunnel *tunnel, const IpPacket *ip, const Segment *udp)
{
    TunnelContent content;
    TunnelResult result = open_tunnel(layers, tunnel, udp ? udp->payload : ip->payload, &content);
    if (result != TUNNEL_OPENED)
        return result != TUNNEL_ABSENT;
    guint64 from = digest_with(0, cursor_over(ip->from, IP_ADDRESS_BYTES));
    guint64 to = digest_with(0, cursor_over(ip->to, IP_ADDRESS_BYTES));
    layers->point = digest_mix(digest_mix(layers->point, from), to);
    layers->segment += (guint32)(from ^ to);
    if (!udp || !content.is_fragment || join_tunnel_fragments(layers, ip, udp, &content))
        add_content(layers, &(LinkFrame){0}, &content);
    return TRUE;
}

static gboolean has_port(const Segment *udp, guint16 port)
{
    return udp->to_port == port || udp->from_port == port;
}

/* A client of RADIUS or QUIC may send from a tunnel's port. */
static const Tunnel *find_tunnel(const Segment *udp)
{
    enum { QUIC_PORT = 443 };
    Radius radius;
    const Tunnel *tunnel = has_port(udp, RADIUS_PORT) || has_port(udp, QUIC_PORT) ? NULL : tunnel_find_udp(udp);
    return tunnel && !(radius_read_start(udp->payload, &radius) && radius.length == udp->length) ? tunnel : NULL;
}

static void add_udp(Layers *layers, const IpPacket *ip, Arrival arrival)
{
    Segment udp;
    if (!packet_read_udp(ip, &udp))
        return;
    const Tunnel *tunnel = find_tunnel(&udp);
    if ((tunnel && add_tunnel(layers, tunnel, ip, &udp)) || repeats_datagram(layers, ip, &udp))
        return;
    if (!radius_sessions_add(layers->sessions, ip, &udp, arrival))
        udp_sessions_add(layers->sessions, ip, &udp);
}

static void add_tcp(Layers *layers, const IpPacket *ip)
{
    Segment tcp;
    if (!packet_read_tcp(ip, &tcp))
        return;
    Sighting sighting = duplicates_sight_segment(ip, &tcp, layers->point);
    Duplicate duplicate = duplicates_add(layers->duplicates, layers->sessions->now_ns, &sighting);
    layers->sessions->point = layers->point;
    if (!tcp_sessions_add(layers->sessions, ip, &tcp, duplicate))
        layers->sessions->totals->duplicate_frames += layers->frames;
}

/* The whole datagram may have been seen already, on an interface where it was not split. */
static void add_first_fragment(Layers *layers, const IpPacket *ip)
{
    Segment udp;
    if (!packet_read_udp(ip, &udp))
        return;
    Sighting whole = duplicates_sight_segment(ip, &udp, layers->point);
    if (duplicates_find(layers->duplicates, layers->sessions->now_ns, &whole) == DUPLICATE_NONE &&
        !duplicates_may_lag(layers->duplicates, layers->sessions->now_ns, &whole))
        radius_sessions_add(layers->sessions, ip, &udp, ARRIVAL_FIRST_FRAGMENT);
}

/* TRUE once the packet is the whole datagram. */
static gboolean add_fragment(Layers *layers, IpPacket *ip, Arrival *arrival)
{
    if (ip->protocol != IPPROTO_UDP && ip->protocol != IPPROTO_TCP && ip->protocol != IPPROTO_AH &&
        !tunnel_find(NUMBER_IP_PROTOCOL, ip->protocol))
        return FALSE;
    if (repeats_fragment(layers, ip))
        return FALSE;
    if (join(layers, ip, arrival))
        return TRUE;
    if (ip->offset == 0 && ip->protocol == IPPROTO_UDP)
        add_first_fragment(layers, ip);
    return FALSE;
}

static void add_ip(Layers *layers, Cursor in)
{
    IpPacket ip;
    Arrival arrival = ARRIVAL_WHOLE;
    if (!packet_read_ip(in, &ip))
        return;
    if (layers->depth > 0 && ip.payload.size < ip.length)
        note_cut(layers);
    layers->point = digest_mix(layers->point, ip.hop_limit);
    if ((ip.more_fragments || ip.offset > 0) && !add_fragment(layers, &ip, &arrival))
        return;
    if (ip.protocol == IPPROTO_AH)
        packet_skip_authentication_header(&ip);
    if (ip.protocol == IPPROTO_UDP) {
        add_udp(layers, &ip, arrival);
    } else if (ip.protocol == IPPROTO_TCP) {
        add_tcp(layers, &ip);
    } else {
        const Tunnel *tunnel = tunnel_find(NUMBER_IP_PROTOCOL, ip.protocol);
        if (tunnel)
            add_tunnel(layers, tunnel, &ip, NULL);
    }
}

static void add_eapol(Layers *layers, LinkFrame *link)
{
    Eapol eapol;
    if (layers->depth > 0 && !eapol_read(link->payload, &eapol))
        note_cut(layers);
    link->segment += layers->segment;
    Sighting sighting = duplicates_sight_eapol(link, layers->point);
    Duplicate duplicate = duplicates_add(layers->duplicates, layers->sessions->now_ns, &sighting);
    if (!eapol_sessions_add(layers->sessions, link, layers->cut, duplicate, sighting.digest))
        layers->sessions->totals->duplicate_frames += layers->frames;
}

/* For what is neither a known link type, IP nor EAPOL. Other ethertypes are other protocols, but GRE hides something.
 */
static void add_wrapping(Layers *layers, LinkFrame *link, const TunnelContent *outer)
{
    const Tunnel *tunnel = tunnel_find(outer->numbering, outer->number);
    TunnelContent content;
    if (!tunnel && outer->numbering == NUMBER_GRE_TYPE)
        tunnel = tunnel_find(NUMBER_ETHERTYPE, outer->number);
    if (!tunnel && outer->numbering == NUMBER_LINK_TYPE && layers->depth == 0) {
        layers->sessions->totals->unknown_frames++;
        layers->sessions->totals->unknown_link_type = outer->number;
    }
    if (!tunnel && outer->numbering != NUMBER_ETHERTYPE)
        count_unknown(layers, outer->numbering, outer->number);
    if (tunnel && open_tunnel(layers, tunnel, outer->bytes, &content) == TUNNEL_OPENED)
        add_content(layers, link, &content);
}

static void add_link(Layers *layers, LinkFrame *link, const TunnelContent *content)
{
    *link = packet_read_link(content->number, content->bytes);
    guint64 ends = digest_mix(link->from << 1 | link->is_outgoing, link->to);
    layers->point = digest_mix(layers->point ^ ends, link->segment);
    if (link->unopened)
        count_unopened(layers, link->unopened);
    else if (link->ethertype)
        add_content(layers, link, &(TunnelContent){NUMBER_ETHERTYPE, link->ethertype, link->payload});
    else if (!packet_knows_link(content->number))
        add_wrapping(layers, link, content);
}

/* `link` has the addresses of the nearest link header, or none. */
static void add_content(Layers *layers, LinkFrame *link, const TunnelContent *content)
{
    if (content->numbering == NUMBER_LINK_TYPE) {
        add_link(layers, link, content);
    } else if (content->number == ETHERTYPE_IPV4 || content->number == ETHERTYPE_IPV6) {
        add_ip(layers, content->bytes);
    } else if (content->number == ETHERTYPE_EAPOL) {
        link->payload = content->bytes;
        add_eapol(layers, link);
    } else {
        add_wrapping(layers, link, content);
    }
}

void layers_add(Layers *layers, const Frame *frame)
{
    *layers = (Layers){layers->sessions, layers->datagrams,         layers->duplicates,
                       .frames = 1,      .point = frame->interface, .size = frame->bytes.size};
    if (frame->cut)
        note_cut(layers);
    LinkFrame link;
    add_link(layers, &link, &(TunnelContent){NUMBER_LINK_TYPE, frame->link_type, frame->bytes});
    if (layers->sessions->has_ended_modelled)
        duplicates_forget(layers->duplicates, layers->sessions->now_ns);
    layers->sessions->has_ended_modelled = FALSE;
}

Layers *layers_new(Sessions *sessions)
{
    Layers *layers = g_new(Layers, 1);
    *layers = (Layers){sessions, datagrams_new(&sessions->totals->incomplete_datagrams), duplicates_new()};
    return layers;
}

static int compare_unopened(const void *a, const void *b)
{
    const Unopened *first = a, *second = b;
    return first->frames != second->frames ? (first->frames < second->frames) - (first->frames > second->frames)
                                           : strcmp(first->name, second->name);
}

void layers_free(Layers *layers)
{
    CaptureTotals *totals = layers->sessions->totals;
    qsort(totals->unopened, MIN(totals->unopened_kinds, CAPTURE_MOST_UNOPENED - 1), sizeof(Unopened), compare_unopened);
    datagrams_free(layers->datagrams);
    g_free(layers->duplicates);
    g_free(layers);
}
