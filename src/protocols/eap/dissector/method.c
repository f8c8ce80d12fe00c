/* What a trace holds of the EAP method: how it was chosen, and the TLS flights in its fragments. */
#include "trace/parts.h"

void trace_note_malformed(Trace *trace, Direction direction, const char *how)
{
    trace->malformed = how;
    trace->malformed_direction = direction;
    trace->malformed_round = trace->round_trips;
    trace->is_junk = FALSE;
}

/* After its ServerHello a server owes ServerHelloDone or its Finished; in TLS 1.3 encrypted records, which end with
 * Finished. */
static gboolean owes_messages(const TlsView *tls)
{
    enum { LEAST_FINISHED_RECORD_BYTES = 4 + 32 + 1 + 8 };
    guint records = tls->data_records[DIRECTION_DOWN];
    if (tls->version == 0 || tls->partial[DIRECTION_DOWN] || tls->alert)
        return FALSE;
    if (tls->version < TLS_1_3)
        return !tls->hello_done && !tls->encrypted[DIRECTION_DOWN];
    return records == 0 || (records == 1 && tls->last_data_bytes[DIRECTION_DOWN] < LEAST_FINISHED_RECORD_BYTES &&
                            !tls_view_ends_with(tls, DIRECTION_DOWN, 2));
}

TraceCut trace_find_cut(const Trace *trace, Direction direction)
{
    const TraceSide *side = &trace->sides[direction];
    if (side->missed)
        return CUT_NONE;
    if (side->seen_bytes < side->stated_bytes)
        return CUT_SHORT_OF_LENGTH;
    if (tls_reader_owed_bytes(&side->reader) > 0)
        return CUT_IN_RECORD;
    /* Without the ServerHello, the client's encrypted Finished would be read as a message in the clear. */
    const TlsView *tls = &trace->tls;
    gboolean is_readable = direction == DIRECTION_DOWN || !tls->client_hello || tls->version || tls->hello_retry;
    if (is_readable && tls_reader_is_within_message(&side->reader))
        return CUT_IN_MESSAGE;
    return direction == DIRECTION_DOWN && owes_messages(tls) ? CUT_BETWEEN_MESSAGES : CUT_NONE;
}

static void note_fragment_size(TraceSide *side, const EapTlsFragment *fragment, guint bytes)
{
    if (side->fragments > 1)
        side->always_length = (fragment->flags & EAP_TLS_HAS_LENGTH) != 0;
    guint *largest = side->fragments == 1 ? &side->first_fragment_bytes : &side->later_fragment_bytes;
    if (side->unfinished)
        *largest = MAX(*largest, bytes);
}

static void add_fragment(Trace *trace, Direction direction, const EapTlsFragment *fragment, guint missing_bytes)
{
    TraceSide *side = &trace->sides[direction];
    guint bytes = (guint)fragment->data.size + missing_bytes;
    trace->method_started |= direction == DIRECTION_DOWN && (fragment->flags & EAP_TLS_START);
    trace->gaps |= direction == DIRECTION_DOWN && !trace->method_started ? GAP_ROUNDS : 0;
    trace->empty_packets = bytes == 0 ? trace->empty_packets + 1 : 0;
    /* What FAST and TEAP send with their Start is not TLS. */
    if (bytes == 0 || (fragment->flags & EAP_TLS_START))
        return;
    if (!side->unfinished) {
        /* Some programs send one flight as several messages, each without the M flag. */
        if (side->cut == CUT_NONE || trace->speaker != direction)
            tls_reader_clear(&side->reader);
        side->stated_bytes = fragment->total_length;
        side->seen_bytes = side->fragments = 0;
    }
    tls_reader_feed(&side->reader, &trace->tls, direction, fragment->data);
    tls_reader_skip(&side->reader, &trace->tls, direction, missing_bytes);
    side->seen_bytes += bytes;
    side->fragments++;
    side->most_fragments = MAX(side->most_fragments, side->fragments);
    side->largest_flight_bytes = MAX(side->largest_flight_bytes, MAX(side->stated_bytes, side->seen_bytes));
    side->unfinished = (fragment->flags & EAP_TLS_MORE) != 0;
    side->cut = (guint8)(side->unfinished ? CUT_NONE : trace_find_cut(trace, direction));
    trace->speaker = direction;
    /* The other side's flight has ended, in a packet that was missed. */
    TraceSide *other = &trace->sides[direction_opposite(direction)];
    other->unfinished &= !other->missed;
    other->missed &= side->unfinished;
    note_fragment_size(side, fragment, bytes);
    if (direction == DIRECTION_UP && trace->sides[DIRECTION_DOWN].seen_bytes == 0)
        trace->hello_fragments = side->fragments;
}

static void add_method_data(Trace *trace, Direction direction, const Eap *eap)
{
    EapTlsFragment fragment;
    if (eap_tls_read_fragment(eap->data, &fragment)) {
        add_fragment(trace, direction, &fragment, eap->missing_bytes);
    } else if (eap->missing_bytes > 0) {
        trace->gaps |= GAP_SIZES;
        trace->sides[direction].missed = TRUE;
    } else {
        trace_note_malformed(trace, direction,
                             eap->data.size == 0 ? "the flags octet is missing"
                                                 : "the length that its flags announce is missing");
    }
}

/* FALSE where it is there already. */
static gboolean add_type(TraceMethods *methods, guint8 type)
{
    if (memchr(methods->types, type, methods->count))
        return FALSE;
    if (methods->count < TRACE_MOST_METHODS)
        methods->types[methods->count++] = type;
    return TRUE;
}

static void add_nak(Trace *trace, const Eap *nak)
{
    guint8 types[TRACE_MOST_METHODS];
    for (guint i = 0, count = eap_read_nak(nak, types, TRACE_MOST_METHODS); i < count; i++)
        add_type(&trace->sides[DIRECTION_UP].methods, types[i]);
    trace->naks_in_a_row += trace->naks_in_a_row < G_MAXUINT8;
    trace->empty_packets = 0;
}

void trace_add_method(Trace *trace, Direction direction, const Eap *eap)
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
