#include "trace/capture/capture.h"

#include <netinet/in.h>

#include "base/units.h"
#include "trace/capture/datagrams.h"
#include "trace/capture/file.h"
#include "trace/capture/udp.h"

static void add_ip(Sessions *sessions, Datagrams *datagrams, IpPacket *ip, gboolean is_tunnelled)
{
    Arrival arrival = ARRIVAL_WHOLE;
    Segment segment;
    IpPacket inner;
    if (ip->protocol != IPPROTO_UDP && ip->protocol != IPPROTO_TCP)
        return;
    if ((ip->more_fragments || ip->offset > 0) && !datagrams_add(datagrams, sessions->now_ns, ip, &arrival)) {
        if (ip->offset == 0 && ip->protocol == IPPROTO_UDP && packet_read_udp(ip, &segment))
            radius_sessions_add(sessions, ip, &segment, ARRIVAL_FIRST_FRAGMENT);
        return;
    }
    if (!(ip->protocol == IPPROTO_TCP ? packet_read_tcp(ip, &segment) : packet_read_udp(ip, &segment)))
        return;
    if (ip->protocol == IPPROTO_TCP)
        tcp_sessions_add(sessions, ip, &segment);
    else if (!is_tunnelled && packet_read_tunnel(&segment, &inner))
        add_ip(sessions, datagrams, &inner, TRUE);
    else if (!udp_sessions_add(sessions, ip, &segment))
        radius_sessions_add(sessions, ip, &segment, arrival);
}

static void add_frame(Sessions *sessions, Datagrams *datagrams, const Frame *frame)
{
    CaptureTotals *totals = sessions->totals;
    totals->frames++;
    sessions->now_ns = frame->time_ns;
    sessions_tidy(sessions);
    if (frame->cut) {
        totals->cut_frames++;
        totals->snap_bytes = MAX(totals->snap_bytes, (guint)frame->bytes.size);
    }
    LinkFrame link = packet_read_link(frame->link_type, frame->bytes);
    IpPacket ip;
    if (link.ethertype == ETHERTYPE_EAPOL) {
        eapol_sessions_add(sessions, &link, frame->cut);
    } else if ((link.ethertype == ETHERTYPE_IPV4 || link.ethertype == ETHERTYPE_IPV6) &&
               packet_read_ip(link.payload, &ip)) {
        add_ip(sessions, datagrams, &ip, FALSE);
    } else if (!packet_knows_link(frame->link_type)) {
        totals->unknown_frames++;
        totals->unknown_link_type = frame->link_type;
    }
}

const char *capture_list_unopened(const CaptureTotals *totals)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < totals->unopened_kinds; i++)
        g_string_append_printf(list, "%s%s in %s", i > 0 ? ", " : "", units_grouped((gint64)totals->unopened[i].frames),
                               totals->unopened[i].name);
    return list->len > 0 ? g_intern_string(list->str) : NULL;
}

gboolean capture_read(const char *path, CaptureSink sink, gpointer data, CaptureTotals *totals, GError **error)
{
    return capture_read_all((const char *const[]){path, NULL}, sink, data, totals, error);
}

gboolean capture_read_all(const char *const *paths, CaptureSink sink, gpointer data, CaptureTotals *totals,
                          GError **error)
{
    const char *path = paths[0];
    *totals = (CaptureTotals){.files = 1};
    g_autoptr(CaptureFile) file = capture_file_open(path, error);
    if (!file)
        return FALSE;
    g_autoptr(GHashTable) by_key = g_hash_table_new(key_hash, key_equal);
    Sessions sessions = {by_key, .totals = totals, .sink = sink, .data = data};
    Datagrams *datagrams = datagrams_new(&totals->incomplete_datagrams);
    for (Frame frame; !sessions.error && capture_file_next(file, &frame);)
        add_frame(&sessions, datagrams, &frame);
    totals->damage = capture_file_damage(file);
    sessions_finish(&sessions);
    datagrams_free(datagrams);
    if (sessions.error) {
        g_propagate_error(error, sessions.error);
        return FALSE;
    }
    if (totals->frames > 0 && totals->unknown_frames == totals->frames)
        return error_input(
            error,
            "%s has link type %u, which pqtoll cannot read. Capture as Ethernet, Linux cooked, raw IP or radiotap.",
            path, totals->unknown_link_type);
    return TRUE;
}
