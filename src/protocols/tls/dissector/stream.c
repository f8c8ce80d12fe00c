#include "protocols/tls/dissector/stream.h"

#include "base/units.h"
#include "protocols/tls/dissector/causes.h"

/* A client that sent no certificate has given the server nothing to refuse. */
static gboolean has_sent_only_finished(const TlsView *tls)
{
    enum { SHORT_RECORD_BYTES = 4 + 32 + 1 + 16, LONG_RECORD_BYTES = 4 + 48 + 1 + 16 };
    guint first = tls->first_data_bytes[DIRECTION_UP][0];
    return first == SHORT_RECORD_BYTES || first == LONG_RECORD_BYTES;
}

/* An onlooker has no keys, but a TLS 1.3 alert has its own size. */
static void infer_alert(TlsView *tls, Direction direction)
{
    enum { ALERT_BYTES = 2 };
    if (tls->alert || !tls_view_ends_with(tls, direction, ALERT_BYTES))
        return;
    tls->alert = TRUE;
    tls->alert_direction = direction;
    tls->alert_description = -1;
}

gboolean tls_stream_finished(const TlsView *tls)
{
    if (tls->version == TLS_1_3)
        return tls->data_records[DIRECTION_UP] > 0;
    return tls->encrypted[DIRECTION_UP] && tls->encrypted[DIRECTION_DOWN];
}

/* Whether the other side has closed where it owed more. What follows, such as OpenSSL's decode_error, is an effect. */
static gboolean was_abandoned(const Trace *trace, const TlsView *tls, Direction direction)
{
    Direction closer = trace->close_direction;
    return trace->closed && closer != direction && !tls_stream_finished(tls) &&
           (tls_view_find_cut(tls, closer) != CUT_NONE || (closer == DIRECTION_DOWN && !tls->version));
}

void tls_stream_add(Trace *trace, TlsView *tls, const Event *event)
{
    Direction direction = event->direction;
    gboolean has_bytes = event->packet.size > 0, was_finished = tls_stream_finished(tls);
    guint records = tls->data_records[direction];
    if (trace->outcome != OUTCOME_OPEN || was_abandoned(trace, tls, direction))
        return;
    trace->gaps |= (!trace->started && has_bytes ? GAP_START : 0) | (event->missing_bytes > 0 ? GAP_CONTENT : 0);
    trace_add(trace, event);
    tls->hello_fragments += direction == DIRECTION_UP && has_bytes && !tls->client_hello;
    tls->speaker = has_bytes ? direction : tls->speaker;
    tls->missed[direction] |= event->missing_bytes > 0;
    tls_view_add(tls, direction, event->packet, event->missing_bytes);

    /* An alert may stand where the client's Finished should be, or the server's answer to it. */
    gboolean is_answer = direction == DIRECTION_DOWN && tls->data_records[direction] > records &&
                         (was_finished || tls->encrypted[DIRECTION_UP]);
    if (tls->data_records[direction] == records + 1 && (is_answer ? !has_sent_only_finished(tls) : records == 0))
        infer_alert(tls, direction);
    /* Below TLS 1.3 a side encrypts only after it has accepted the other, so such an alert is a close_notify. */
    tls->alert = tls->alert && (tls->version == TLS_1_3 || tls->alert_description >= 0);
    if (tls->alert && (!was_finished || is_answer))
        trace->outcome = OUTCOME_FAILURE;
    else if (is_answer)
        trace->outcome = OUTCOME_SUCCESS;
}

Failure tls_stream_describe_cut(const Trace *trace, Direction direction, FlightCut cut, const char *ending)
{
    FailedBy by = failed_by_sender(direction);
    return (Failure){FAILURE_FLIGHT_CUT,
                     intern_printf("The %s's flight stops after %s bytes of its stream, %s. %s", failed_by_names[by],
                                   units_grouped(trace->bytes[direction]), tls_describe_cut(cut), ending),
                     TLS_CUT_FIX, by};
}

/* Returns the cause if the side that closed the connection was within a flight, or had just received the hello. */
static Failure explain_close(const Trace *trace, const TlsView *tls)
{
    FlightCut cut = tls_view_find_cut(tls, trace->close_direction);
    Failure failure = {0};
    if (cut != CUT_NONE)
        failure =
            tls_stream_describe_cut(trace, trace->close_direction, cut,
                                    trace->reset ? "Then came a reset, from that side or from a middlebox on the path."
                                                 : "Then it closed the connection.");
    else if (trace->close_direction == DIRECTION_DOWN)
        failure = tls_explain_refused_hello(
            tls,
            trace->reset ? "A reset answered the ClientHello, from the server or from a middlebox on the path."
                         : "The server closed the connection in answer to the ClientHello.",
            "segment");
    failure.by = trace->reset ? BY_UNKNOWN : failure.by;
    return failure;
}

Failure tls_stream_explain(const Trace *trace, const TlsView *tls)
{
    /* A side that closes after an alert has refused, and need not finish what it was sending. */
    if (tls->alert) {
        Failure refused = tls_explain_refused_hello(tls, NULL, "segment");
        return refused.id ? refused : tls_explain_alert(tls, tls->alert_direction);
    }
    Failure failure = trace->closed ? explain_close(trace, tls) : (Failure){0};
    if (failure.id || tls->missed[DIRECTION_UP] || tls->missed[DIRECTION_DOWN])
        return failure;
    return tls_explain_other_answer(tls, trace->gaps, FAILURE_NOT_TLS, "Check the port, and any proxy before it.");
}
