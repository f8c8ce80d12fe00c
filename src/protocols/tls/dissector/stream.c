/* The trace of TLS over TCP, of DTLS and of QUIC. */
#include "trace/parts.h"

/* A client that sent no certificate has given the server nothing to refuse. */
static gboolean has_sent_only_finished(const TlsView *tls)
{
    enum { SHORT_RECORD_BYTES = 4 + 32 + 1 + 16, LONG_RECORD_BYTES = 4 + 48 + 1 + 16 };
    guint first = tls->first_data_bytes[DIRECTION_UP][0];
    return first == SHORT_RECORD_BYTES || first == LONG_RECORD_BYTES;
}

/* An onlooker has no keys, but a TLS 1.3 alert has its own size. */
static void infer_alert(Trace *trace, Direction direction)
{
    enum { ALERT_BYTES = 2 };
    if (trace->tls.alert || !tls_view_ends_with(&trace->tls, direction, ALERT_BYTES))
        return;
    trace->tls.alert = TRUE;
    trace->tls.alert_direction = direction;
    trace->tls.alert_description = -1;
}

gboolean trace_stream_finished(const Trace *trace)
{
    const TlsView *tls = &trace->tls;
    if (tls->version == TLS_1_3)
        return tls->data_records[DIRECTION_UP] > 0;
    return tls->encrypted[DIRECTION_UP] && tls->encrypted[DIRECTION_DOWN];
}

/* Whether the other side has closed where it owed more. What follows, such as OpenSSL's decode_error, is an effect. */
static gboolean was_abandoned(const Trace *trace, Direction direction)
{
    Direction closer = trace->close_direction;
    return trace->closed && closer != direction && !trace_stream_finished(trace) &&
           (trace_find_cut(trace, closer) != CUT_NONE || (closer == DIRECTION_DOWN && !trace->tls.version));
}

void trace_add_stream(Trace *trace, gint64 time_ns, Direction direction, Cursor bytes, gsize missing_bytes)
{
    if (trace->outcome != OUTCOME_OPEN || was_abandoned(trace, direction))
        return;
    if (!trace->started) {
        trace_start(trace, time_ns);
        trace->gaps |= bytes.size > 0 ? GAP_START : 0;
    }
    TraceSide *side = &trace->sides[direction];
    TlsView *tls = &trace->tls;
    gboolean was_finished = trace_stream_finished(trace);
    guint records = tls->data_records[direction];
    trace->hello_fragments += direction == DIRECTION_UP && bytes.size > 0 && !tls->client_hello;
    trace->speaker = bytes.size > 0 ? direction : trace->speaker;
    side->missed |= missing_bytes > 0;
    tls_reader_feed(&side->reader, tls, direction, bytes);
    tls_reader_skip(&side->reader, tls, direction, missing_bytes);
    trace->gaps |= missing_bytes > 0 ? GAP_CONTENT : 0;
    side->eap_bytes += (guint)(bytes.size + missing_bytes);
    trace->progress_ns = time_ns;
    trace_pass_time(trace, &(Event){time_ns, trace->vantage, direction}, FALSE);

    /* An alert may stand where the client's Finished should be, or the server's answer to it. */
    gboolean is_answer = direction == DIRECTION_DOWN && tls->data_records[direction] > records &&
                         (was_finished || tls->encrypted[DIRECTION_UP]);
    if (tls->data_records[direction] == records + 1 && (is_answer ? !has_sent_only_finished(tls) : records == 0))
        infer_alert(trace, direction);
    /* Below TLS 1.3 a side encrypts only after it has accepted the other, so such an alert is a close_notify. */
    tls->alert = tls->alert && (tls->version == TLS_1_3 || tls->alert_description >= 0);
    if (tls->alert && (!was_finished || is_answer))
        trace->outcome = OUTCOME_FAILURE;
    else if (is_answer)
        trace->outcome = OUTCOME_SUCCESS;
}

void trace_close_stream(Trace *trace, Direction direction, gboolean is_reset)
{
    if (trace->closed || trace->outcome != OUTCOME_OPEN)
        return;
    trace->closed = TRUE;
    trace->reset = is_reset;
    trace->close_direction = direction;
}

void trace_add_datagram(Trace *trace, gint64 time_ns, Direction direction, gsize bytes)
{
    if (trace->outcome != OUTCOME_OPEN)
        return;
    if (!trace->started)
        trace_start(trace, time_ns);
    trace->sides[direction].eap_bytes += (guint)bytes;
    trace->progress_ns = time_ns;
    trace_pass_time(trace, &(Event){time_ns, trace->vantage, direction}, FALSE);
}
