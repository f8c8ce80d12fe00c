/* The causes in which one side says no: to a method, to a ClientHello, or with an alert. */
#include "protocols/eap/dissector/diagnosis.h"

static char *list_methods(const TraceMethods *methods)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < methods->count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", eap_method_name(methods->types[i]));
    return g_string_free(names, FALSE);
}

/* Neither side is at fault alone. */
Failure diagnosis_no_common_method(const Trace *trace)
{
    const TraceSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    gboolean is_loop = trace->refused_again && trace->naks_in_a_row > down->methods.count;
    gboolean is_last = trace->naks_in_a_row > 0 && trace->last_turn == DIRECTION_UP && diagnosis_is_rejected(trace);
    if (!is_loop && !is_last)
        return (Failure){0};
    g_autofree char *proposed = list_methods(&down->methods);
    g_autofree char *wanted = list_methods(&up->methods);
    return (Failure){FAILURE_NO_COMMON_METHOD,
                     intern_printf("No EAP method was agreed: the server proposed %s, and the client's Nak asked for "
                                   "%s.%s",
                                   *proposed ? proposed : "one that was not seen", *wanted ? wanted : "no other",
                                   is_loop ? " The same proposals and Naks were repeated in a loop." : ""),
                     "Set the client to a method that the server offers, or enable the client's on the server. pqtoll "
                     "probe lists a server's methods."};
}

/* Inside PEAP two bytes may also be a Nak or an acknowledgement of the inner method, but not in place of the client's
 * Finished, nor as the server's last word. The other methods carry nothing so short. */
static gboolean has_hidden_alert(const Trace *trace, Direction direction)
{
    enum { ALERT_BYTES = 2 };
    const TlsView *tls = &trace->tls;
    if (!eap_carries_tls(trace->method) || !tls_view_ends_with(tls, direction, ALERT_BYTES))
        return FALSE;
    if (trace->method != EAP_PEAP)
        return TRUE;
    if (direction == DIRECTION_UP)
        return tls->data_records[direction] == 1 && !tls->partial[direction];
    return trace->speaker == direction && diagnosis_is_rejected(trace);
}

gboolean diagnosis_find_alert(const Trace *trace, Direction *direction)
{
    *direction = trace->tls.alert                        ? trace->tls.alert_direction
                 : has_hidden_alert(trace, DIRECTION_UP) ? DIRECTION_UP
                                                         : DIRECTION_DOWN;
    return trace->tls.alert || has_hidden_alert(trace, *direction);
}

Failure diagnosis_alert(const Trace *trace)
{
    const TlsView *tls = &trace->tls;
    Direction direction = DIRECTION_UP;
    if (!diagnosis_find_alert(trace, &direction))
        return (Failure){0};
    FailedBy by = diagnosis_sender(direction);
    gint description = tls->alert ? tls->alert_description : -1;
    Failure failure = {FAILURE_TLS_ALERT, NULL, DIAGNOSIS_ALERT_FIX, by};
    const char *reason = "";
    if (by == BY_CLIENT && tls->legacy_renegotiation && description == TLS_HANDSHAKE_FAILURE) {
        reason = " The server lacks secure renegotiation (RFC 5746), for which clients on OpenSSL 3 send this alert.";
        failure.fix = "Update the server's TLS library.";
    } else if (by == BY_CLIENT && description < 0 && tls->version == TLS_1_3 && tls->data_records[direction] == 1) {
        reason = " It came in place of the client's Finished, as when a client refuses the server's certificate.";
        failure.fix = "The client's log says why. Check the root and the server name that it trusts, and its clock.";
    }
    failure.message =
        intern_printf("The %s sent a TLS alert (%s).%s", failed_by_names[by], tls_alert_name(description), reason);
    return failure;
}

static guint count_classical(const guint16 *codes, guint count, gboolean (*is_classical)(guint16))
{
    guint classical = 0;
    for (guint i = 0; i < count; i++)
        classical += (guint)is_classical(codes[i]);
    return classical;
}

static void describe_algorithms(const TlsView *tls, GString *message)
{
    const TlsOffer *offer = &tls->offer;
    const TlsGroups *groups = &tls->supported_groups;
    guint classical_groups = count_classical(groups->codes, groups->count, tls_group_is_classical);
    guint classical_signatures = count_classical(offer->signatures, offer->signature_count, tls_signature_is_classical);
    gboolean lacks_group = classical_groups == groups->count;
    gboolean lacks_signature = classical_signatures == offer->signature_count;
    if (lacks_group || lacks_signature)
        g_string_append_printf(message, " The client offers no post-quantum %s.",
                               !lacks_signature ? "group"
                               : lacks_group    ? "group or signature"
                                                : "signature");
    if (classical_groups == 0 && !lacks_group)
        g_string_append(message, " The client offers no classical group.");
    if (classical_signatures == 0 && !lacks_signature)
        g_string_append(message, " The client offers no classical signature.");
}

/* What a server may miss in the offer. An alert narrows that down. */
static void describe_offer(const TlsView *tls, gint alert, GString *message)
{
    guint16 highest = tls_highest_version(&tls->offer);
    if (highest == 0 || alert == TLS_UNRECOGNIZED_NAME || alert == TLS_NO_APPLICATION_PROTOCOL)
        return;
    if (highest < TLS_1_3)
        g_string_append_printf(
            message, " The client offers %s%s at most%s.", highest == SSL_3_0 ? "" : "TLS ", tls_version_name(highest),
            highest == TLS_1_2 && alert != TLS_PROTOCOL_VERSION ? ", and so no post-quantum group or signature" : "");
    else if (!tls_offers_version(&tls->offer, TLS_1_2) && !tls->hello_retry)
        g_string_append(message, " The client does not offer TLS 1.2.");
    if (highest == TLS_1_3 && alert != TLS_PROTOCOL_VERSION && !tls->offer.is_longer)
        describe_algorithms(tls, message);
}

/* How the server's side answered, or NULL where it did not refuse. */
static const char *name_refusal(const Trace *trace)
{
    const TlsView *tls = &trace->tls;
    const TraceSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    if (tls->version || tls->partial[DIRECTION_DOWN] || down->missed || (!tls->client_hello && !up->reader.message))
        return NULL;
    if (tls->alert)
        return tls->alert_direction == DIRECTION_DOWN && tls->alert_description >= 0
                   ? intern_printf("The server refused the ClientHello with the alert %s.",
                                   tls_alert_name(tls->alert_description))
                   : NULL;
    if (trace->speaker != DIRECTION_UP)
        return NULL;
    if (trace->closed && trace->close_direction == DIRECTION_DOWN)
        return trace->reset ? "A reset answered the ClientHello, from the server or from a middlebox on the path."
                            : "The server closed the connection in answer to the ClientHello.";
    if (!diagnosis_is_rejected(trace) || trace->last_turn != DIRECTION_UP || trace->empty_packets > 0)
        return NULL;
    return "The server answered the ClientHello with a reject, and no alert.";
}

Failure diagnosis_refused_hello(const Trace *trace)
{
    const TlsView *tls = &trace->tls;
    const char *refusal = name_refusal(trace);
    if (!refusal)
        return (Failure){0};
    gint alert = tls->alert ? tls->alert_description : -1;
    gboolean was_read = tls->hello_retry || alert == TLS_PROTOCOL_VERSION || alert == TLS_INSUFFICIENT_SECURITY ||
                        alert == TLS_UNRECOGNIZED_NAME || alert == TLS_NO_APPLICATION_PROTOCOL;
    gboolean is_split = !was_read && (trace->hello_fragments > 1 || !tls->client_hello);
    const char *piece = trace->method ? "EAP fragment" : "segment";
    g_autoptr(GString) message = g_string_new(refusal);
    if (tls->hello_retry)
        g_string_append(message, " That was after a HelloRetryRequest.");
    if (is_split && tls->client_hello)
        g_string_append_printf(message, " The hello spanned %u %ss, and some devices read only the first.",
                               trace->hello_fragments, piece);
    else if (is_split)
        g_string_append_printf(message, " The hello spans several %ss, and was refused before its last.", piece);
    describe_offer(tls, alert, message);
    return (Failure){FAILURE_HELLO_REFUSED, g_intern_string(message->str),
                     is_split && alert != TLS_HANDSHAKE_FAILURE ? DIAGNOSIS_SPLIT_HELLO_FIX : DIAGNOSIS_HELLO_FIX,
                     trace->reset && !tls->alert ? BY_UNKNOWN : BY_SERVER};
}
