/* The parts that every carrier of TLS shares. stream.c has the dissector for TCP. */
#include "protocols/tls/dissector/dissector.h"

#include "protocols/tls/dissector/causes.h"

static TlsView *view_of(const Flow *flow)
{
    return &((TlsTrace *)flow->state)->tls;
}

/* An array may have twice the room that it uses. */
gsize tls_held_bytes(const Flow *flow)
{
    const GByteArray *up = view_of(flow)->readers[DIRECTION_UP].message;
    const GByteArray *down = view_of(flow)->readers[DIRECTION_DOWN].message;
    return 2 * ((gsize)(up ? up->len : 0) + (down ? down->len : 0));
}

void tls_clear(Flow *flow)
{
    tls_view_clear(view_of(flow));
}

void tls_clear_shared(void *shared)
{
    g_clear_pointer(&((TlsShared *)shared)->names, offer_names_free);
}

void tls_put_fields(const Observation *observation, Fields *fields)
{
    const TlsView *tls = view_of(observation->flow);
    fields_put_number(fields, "hello_retry", DATUM_SWITCH, tls->version || tls->hello_retry, tls->hello_retry);
    fields_put_number(fields, "cipher_suite", DATUM_COUNT, tls->version, tls->cipher);
    fields_put_number(fields, "client_hello.bytes", DATUM_COUNT, tls->client_hello_bytes > 0, tls->client_hello_bytes);
}

/* In TLS 1.2 a scheme names no curve or modulus (RFC 5246 section 7.4.1.4.1), but the signature's size does. */
static const char *name_signature(const Catalog *catalog, const TlsView *tls)
{
    enum { RSA = 1, ECDSA = 3, ED25519 = 0x0807, ED448 = 0x0808, LAST_PSS = 0x080b, MOST_SHORTER_BYTES = 6 };
    guint16 scheme = tls->signature_scheme;
    gboolean is_paired = scheme >> 8 <= 6;
    if (scheme == ED25519 || scheme == ED448)
        return scheme == ED25519 ? "Ed25519" : "Ed448";
    if (tls->signature_bytes > 0 && (is_paired ? (scheme & 0xff) == RSA : scheme <= LAST_PSS))
        return intern_printf("RSA-%d", 8 * tls->signature_bytes);
    for (guint i = 0; is_paired && (scheme & 0xff) == ECDSA && i < catalog->algorithms->len; i++) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        if (g_str_has_prefix(known->name, "ECDSA-") && known->output_bytes - tls->signature_bytes <= MOST_SHORTER_BYTES)
            return known->name;
    }
    return NULL;
}

void tls_describe(Observation *observation)
{
    const TlsView *tls = view_of(observation->flow);
    TlsShared *shared = observation->flow->shared;
    Negotiated *used = &observation->sample.negotiated;
    shared->names = shared->names ? shared->names : offer_names_new(observation->catalog);
    observation->offered = offer_names_describe(shared->names, tls);
    *used = tls_view_negotiated(tls);
    used->kem = tls->group ? offer_names_group(shared->names, tls->group) : NULL;
    used->sig = name_signature(observation->catalog, tls);
    if (tls->version && tls_cipher_transports_key(tls->cipher))
        observation->key_exchange_label = "RSA key transport";
}

void tls_describe_connection(Observation *observation)
{
    const Trace *trace = observation->flow->trace;
    gint64 *measures = observation->sample.measures;
    tls_describe(observation);
    /* Where a gap hides the handshake's end, the counts have run on through the connection's data. */
    if (trace->outcome == OUTCOME_OPEN && (trace->gaps & GAP_CONTENT))
        measures[MEASURE_BYTES_UP] = measures[MEASURE_BYTES_DOWN] = measures[MEASURE_RETRANSMISSIONS] = UNMEASURED;
}

Failure tls_explain_no_verdict(const char *party, const char *when)
{
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf("No verdict was seen: it was the turn of %s when %s.", party, when),
                     "Capture for longer, and on both sides of the access point; the silent side's log may say why."};
}

Failure tls_explain_datagrams(const Observation *observation)
{
    const TlsTrace *trace = observation->flow->state;
    if (trace->tls.alert)
        return tls_explain_seen_alert(&trace->tls);
    if (!trace->base.closed)
        return (Failure){FAILURE_INCOMPLETE,
                         "No verdict was seen: the rest of the handshake is encrypted, or was not captured.",
                         "Capture for longer, in both directions."};
    FailedBy by = failed_by_sender(trace->base.close_direction);
    if (by == BY_SERVER && !trace->tls.version)
        return (Failure){FAILURE_HELLO_REFUSED,
                         "In answer to the ClientHello the server closed the connection, or refused its QUIC version.",
                         "The server's log says why.", by};
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf("The %s closed the connection during the handshake.", failed_by_names[by]),
                     "That side's log may say why.", by};
}

void tls_note_alert(TlsTrace *trace, Direction direction, gint description)
{
    trace->tls.alert = TRUE;
    trace->tls.alert_direction = direction;
    trace->tls.alert_description = description;
    trace->base.outcome = OUTCOME_FAILURE;
}
