#include "protocols/tls/dissector/view.h"

/* After its ServerHello a server must send ServerHelloDone or its Finished; in TLS 1.3 encrypted records, which end
 * with Finished. */
static gboolean owes_messages(const TlsView *tls)
{
    enum { LEAST_FINISHED_RECORD_BYTES = 4 + 32 + 1 + 8 };
    guint records = tls->data_records[DIRECTION_DOWN];
    if (tls->version == 0 || tls->partial[DIRECTION_DOWN] || tls->alert)
        return FALSE;
    if (tls->version < TLS_1_3)
        return !tls->hello_done && !tls->encrypted[DIRECTION_DOWN];
    return records == 0 || (records == 1 && tls->last_data_bytes[DIRECTION_DOWN] < LEAST_FINISHED_RECORD_BYTES &&
                            !tls_view_ends_with(tls, DIRECTION_DOWN, TLS_ALERT_BYTES));
}

FlightCut tls_view_find_cut(const TlsView *view, Direction direction)
{
    const TlsReader *reader = &view->readers[direction];
    if (view->missed[direction])
        return CUT_NONE;
    if (tls_reader_owed_bytes(reader) > 0)
        return CUT_IN_RECORD;
    /* Without the ServerHello, the client's encrypted Finished would be read as a message in the clear. */
    gboolean is_readable = direction == DIRECTION_DOWN || !view->client_hello || view->version || view->hello_retry;
    if (is_readable && !reader->lost_messages && (reader->message || reader->skipped > 0))
        return CUT_IN_MESSAGE;
    return direction == DIRECTION_DOWN && owes_messages(view) ? CUT_BETWEEN_MESSAGES : CUT_NONE;
}

Negotiated tls_view_negotiated(const TlsView *view)
{
    if (!view->version)
        return (Negotiated){.resumed = UNMEASURED};
    gboolean is_hidden =
        view->partial[DIRECTION_DOWN] && !view->certificate && !(view->resumed && view->version == TLS_1_3);
    return (Negotiated){.tls = tls_version_name(view->version), .resumed = is_hidden ? UNMEASURED : view->resumed};
}
