#include "protocols/eap/dissector/method.h"

#include <string.h>

/* Returns where a side's flight would be cut if that side sent nothing more. */
static FlightCut find_cut(const EapTrace *trace, Direction direction)
{
    const EapSide *side = &trace->sides[direction];
    gboolean is_short = side->seen_bytes < side->stated_bytes && !trace->tls.missed[direction];
    return is_short ? CUT_SHORT_OF_LENGTH : tls_view_find_cut(&trace->tls, direction);
}

static void note_fragment_size(EapSide *side, const EapTlsFragment *fragment, guint bytes)
{
    if (side->fragments > 1)
        side->always_length = (fragment->flags & EAP_TLS_HAS_LENGTH) != 0;
    guint *largest = side->fragments == 1 ? &side->first_fragment_bytes : &side->later_fragment_bytes;
    if (side->unfinished)
        *largest = MAX(*largest, bytes);
}

static void add_fragment(EapTrace *trace, Direction direction, const EapTlsFragment *fragment, guint missing_bytes)
{
    EapSide *side = &trace->sides[direction];
    guint bytes = (guint)fragment->data.size + missing_bytes;
    trace->method_started |= direction == DIRECTION_DOWN && (fragment->flags & EAP_TLS_START);
    trace->base.gaps |= direction == DIRECTION_DOWN && !trace->method_started ? GAP_ROUNDS : 0;
    trace->empty_packets = bytes == 0 ? trace->empty_packets + 1 : 0;
    /* What FAST and TEAP send with their Start is not TLS. */
    if (bytes == 0 || (fragment->flags & EAP_TLS_START))
        return;
    if (!side->unfinished) {
        /* Some programs send one flight as several messages, each without the M flag. */
        if (side->cut == CUT_NONE || trace->tls.speaker != direction)
            tls_reader_clear(&trace->tls.readers[direction]);
        side->stated_bytes = fragment->total_length;
        side->seen_bytes = side->fragments = 0;
    }
    tls_view_add(&trace->tls, direction, fragment->data, missing_bytes);
    side->seen_bytes += bytes;
    side->fragments++;
    side->most_fragments = MAX(side->most_fragments, side->fragments);
    trace->base.largest_flight_bytes[direction] =
        MAX(trace->base.largest_flight_bytes[direction], MAX(side->stated_bytes, side->seen_bytes));
    side->unfinished = (fragment->flags & EAP_TLS_MORE) != 0;
    side->cut = (guint8)(side->unfinished ? CUT_NONE : find_cut(trace, direction));
    trace->tls.speaker = direction;
    /* The other side's flight has ended, in a packet that was missed. */
    Direction other = direction_opposite(direction);
    trace->sides[other].unfinished &= !trace->tls.missed[other];
    trace->tls.missed[other] &= side->unfinished;
    note_fragment_size(side, fragment, bytes);
    if (direction == DIRECTION_UP && trace->sides[DIRECTION_DOWN].seen_bytes == 0)
        trace->tls.hello_fragments = side->fragments;
}

static void add_method_data(EapTrace *trace, Direction direction, const Eap *eap)
{
    EapTlsFragment fragment;
    if (eap_tls_read_fragment(eap->data, &fragment)) {
        add_fragment(trace, direction, &fragment, eap->missing_bytes);
    } else if (eap->missing_bytes > 0) {
        trace->base.gaps |= GAP_SIZES;
        trace->tls.missed[direction] = TRUE;
    } else {
        eap_trace_note_malformed(trace, direction,
                                 eap->data.size == 0 ? "the flags octet is missing"
                                                     : "the length that its flags announce is missing");
    }
}

/* Returns FALSE if the type is already listed. */
static gboolean add_type(EapMethods *methods, guint8 type)
{
    if (memchr(methods->types, type, methods->count))
        return FALSE;
    if (methods->count < EAP_MOST_METHODS)
        methods->types[methods->count++] = type;
    return TRUE;
}

static void add_nak(EapTrace *trace, const Eap *nak)
{
    guint8 types[EAP_MOST_METHODS];
    for (guint i = 0, count = eap_read_nak(nak, types, EAP_MOST_METHODS); i < count; i++)
        add_type(&trace->sides[DIRECTION_UP].methods, types[i]);
    trace->naks_in_a_row += trace->naks_in_a_row < G_MAXUINT8;
    trace->empty_packets = 0;
}

void eap_trace_add_method(EapTrace *trace, Direction direction, const Eap *eap)
{
    if (eap_is_nak(eap)) {
        add_nak(trace, eap);
        return;
    }
    if (eap->type <= EAP_NAK)
        return;
    if (direction == DIRECTION_UP)
        trace->naks_in_a_row = trace->refused_again = 0;
    else if (trace->naks_in_a_row > 0 || trace->method != eap->type)
        trace->refused_again |= !add_type(&trace->sides[DIRECTION_DOWN].methods, eap->type);
    trace->method = eap->type;
    if (eap_carries_tls(eap->type))
        add_method_data(trace, direction, eap);
}
