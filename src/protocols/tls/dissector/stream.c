/* The dissector of TLS over TCP. A handshake succeeds at the server's first record after the client's Finished. */
#include "base/clock.h"
#include "base/units.h"
#include "protocols/tls/dissector/causes.h"
#include "protocols/tls/dissector/dissector.h"
#include "protocols/tls/scenario.h"

/* Any segment is tried, encrypted ones too, so all that is fixed in a hello's start is checked where it was seen. */
static gboolean starts_hello(Cursor bytes, Direction direction)
{
    guint8 type = direction == DIRECTION_UP ? TLS_CLIENT_HELLO : TLS_SERVER_HELLO;
    bytes.overrun = FALSE;
    if (cursor_u8(&bytes) != TLS_HANDSHAKE)
        return FALSE;
    guint16 record_version = cursor_u16(&bytes), record_bytes = cursor_u16(&bytes);
    if (record_version < SSL_3_0 || record_version > TLS_1_3 || record_bytes > TLS_MOST_RECORD_BYTES ||
        cursor_u8(&bytes) != type)
        return FALSE;
    guint32 hello_bytes = cursor_number(&bytes, 3);
    guint8 major_version = cursor_u8(&bytes);
    return bytes.overrun || record_bytes < 5 || (hello_bytes <= G_MAXUINT16 && major_version == SSL_3_0 >> 8);
}

/* A client that sent no certificate has given the server nothing to refuse. */
static gboolean has_sent_only_finished(const TlsView *tls)
{
    enum { SHORT_RECORD_BYTES = 4 + 32 + 1 + 16, LONG_RECORD_BYTES = 4 + 48 + 1 + 16 };
    guint first = tls->first_data_bytes[DIRECTION_UP][0];
    return first == SHORT_RECORD_BYTES || first == LONG_RECORD_BYTES;
}

/* True if the stream got as far as the last Finished. */
static gboolean is_finished(const TlsView *tls)
{
    if (tls->version == TLS_1_3)
        return tls->data_records[DIRECTION_UP] > 0;
    return tls->encrypted[DIRECTION_UP] && tls->encrypted[DIRECTION_DOWN];
}

/* Whether the other side closed with more left to send. What follows, such as OpenSSL's decode_error, is an effect. */
static gboolean was_abandoned(const Trace *trace, const TlsView *tls, Direction direction)
{
    Direction closer = trace->close_direction;
    return trace->closed && closer != direction && !is_finished(tls) &&
           (tls_view_find_cut(tls, closer) != CUT_NONE || (closer == DIRECTION_DOWN && !tls->version));
}

static void add_stream(void *state, const Event *event)
{
    Trace *trace = state;
    TlsView *tls = &((TlsTrace *)state)->tls;
    Direction direction = event->direction;
    gboolean has_bytes = event->packet.size > 0, was_finished = is_finished(tls);
    guint records = tls->data_records[direction];
    if (was_abandoned(trace, tls, direction))
        return;
    trace->gaps |= event->missing_bytes > 0 ? GAP_CONTENT : 0;
    trace_add(trace, event);
    tls->hello_fragments += direction == DIRECTION_UP && has_bytes && !tls->client_hello;
    tls->speaker = has_bytes ? direction : tls->speaker;
    tls->missed[direction] |= event->missing_bytes > 0;
    tls_view_add(tls, direction, event->packet, event->missing_bytes);

    /* An alert may stand where the client's Finished should be, or the server's answer to it. */
    gboolean is_answer = direction == DIRECTION_DOWN && tls->data_records[direction] > records &&
                         (was_finished || tls->encrypted[DIRECTION_UP]);
    gboolean may_be_alert =
        tls->data_records[direction] == records + 1 && (is_answer ? !has_sent_only_finished(tls) : records == 0);
    /* A capture has no keys, but an encrypted TLS 1.3 alert can be told by its size. */
    if (may_be_alert && !tls->alert && tls_view_ends_with(tls, direction, TLS_ALERT_BYTES))
        tls_view_set_alert(tls, direction, -1);
    /* Below TLS 1.3 a side encrypts only after it has accepted the other, so such an alert is a close_notify. */
    tls->alert = tls->alert && (tls->version == TLS_1_3 || tls->alert_description >= 0);
    if (tls->alert && (!was_finished || is_answer))
        trace->outcome = OUTCOME_FAILURE;
    else if (is_answer)
        trace->outcome = OUTCOME_SUCCESS;
}

static Failure describe_cut(const Trace *trace, Direction direction, FlightCut cut, const char *ending)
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
        failure = describe_cut(trace, trace->close_direction, cut,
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

/* A flight that stands still for seconds has stopped; one that the capture's end interrupts has not. */
static Failure explain_without_cause(const Flow *flow, const TlsView *tls)
{
    const Trace *trace = flow->trace;
    FailedBy closer = failed_by_sender(trace->close_direction);
    FlightCut cut = tls_view_find_cut(tls, tls->speaker);
    if (cut != CUT_NONE && flow->ended_ns - trace->progress_ns > 3 * NS_PER_S && flow->ending != ENDING_CAP) {
        Failure failure = describe_cut(trace, tls->speaker, cut, "That side sent no more, or the path lost the rest.");
        return (Failure){failure.id, failure.message,
                         "Capture at that side. If it sends the rest, check the MTU and the firewalls on the path."};
    }
    if (!trace->closed)
        return tls_explain_no_verdict(trace->last_direction == DIRECTION_UP ? "the server" : "the client",
                                      flow_describe_ending(flow));
    if (cut != CUT_NONE)
        return (Failure){FAILURE_INCOMPLETE,
                         intern_printf("The %s ended the connection in the middle of the other side's flight: it gave "
                                       "up early, or that flight was cut.",
                                       failed_by_names[closer]),
                         "That side's log may say why."};
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf(trace->reset
                                       ? "A reset from the %s's side ended the handshake, without an alert."
                                       : "The %s closed the connection during the handshake, without an alert.",
                                   failed_by_names[closer]),
                     "That side's log may say why.", trace->reset ? BY_UNKNOWN : closer};
}

static Failure explain(const Observation *observation)
{
    const Trace *trace = observation->flow->trace;
    const TlsView *tls = &((const TlsTrace *)observation->flow->state)->tls;
    if (trace->outcome == OUTCOME_OPEN && is_finished(tls))
        return (Failure){0};
    if (trace->outcome == OUTCOME_OPEN && (trace->gaps & GAP_CONTENT))
        return (Failure){FAILURE_INCOMPLETE,
                         "The capture lacks bytes that are needed to follow the handshake to its end.",
                         "Capture whole frames: tcpdump -s 0."};
    /* A side that closes after an alert has refused, and need not finish what it was sending. */
    if (tls->alert)
        return tls_explain_seen_alert(tls);
    Failure failure = trace->closed ? explain_close(trace, tls) : (Failure){0};
    if (!failure.id && !tls->missed[DIRECTION_UP] && !tls->missed[DIRECTION_DOWN])
        failure =
            tls_explain_other_answer(tls, trace->gaps, FAILURE_NOT_TLS, "Check the port, and any proxy before it.");
    return failure.id ? failure : explain_without_cause(observation->flow, tls);
}

const Dissector tls_dissector = {
    .title = "TLS",
    .label = "(TCP)",
    .kind = "tls",
    .cell_type = &tls_cell_type,
    .counts = COUNT_BYTES | COUNT_RETRANSMISSIONS,
    .state_size = sizeof(TlsTrace),
    .shared_size = sizeof(TlsShared),
    .starts_stream = starts_hello,
    .add_stream = add_stream,
    .held_bytes = tls_held_bytes,
    .clear = tls_clear,
    .clear_shared = tls_clear_shared,
    .explain = explain,
    .describe = tls_describe_connection,
    .add_findings = tls_add_findings,
    .put_fields = tls_put_fields,
    .carries_tls = TRUE,
};
