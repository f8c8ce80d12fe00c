/* Failures in which one side refuses a method or a ClientHello, or sends an alert. */
#include "protocols/eap/dissector/diagnosis.h"

static char *list_methods(const EapMethods *methods)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < methods->count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", eap_method_name(methods->types[i]));
    return g_string_free(names, FALSE);
}

/* Neither side is at fault alone. */
Failure diagnosis_no_common_method(const EapTrace *trace)
{
    const EapSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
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
static gboolean has_hidden_alert(const EapTrace *trace, Direction direction)
{
    enum { ALERT_BYTES = 2 };
    const TlsView *tls = &trace->tls;
    if (!eap_carries_tls(trace->method) || !tls_view_ends_with(tls, direction, ALERT_BYTES))
        return FALSE;
    if (trace->method != EAP_PEAP)
        return TRUE;
    if (direction == DIRECTION_UP)
        return tls->data_records[direction] == 1 && !tls->partial[direction];
    return trace->tls.speaker == direction && diagnosis_is_rejected(trace);
}

gboolean diagnosis_find_alert(const EapTrace *trace, Direction *direction)
{
    *direction = trace->tls.alert                        ? trace->tls.alert_direction
                 : has_hidden_alert(trace, DIRECTION_UP) ? DIRECTION_UP
                                                         : DIRECTION_DOWN;
    return trace->tls.alert || has_hidden_alert(trace, *direction);
}

Failure diagnosis_alert(const EapTrace *trace)
{
    Direction direction = DIRECTION_UP;
    return diagnosis_find_alert(trace, &direction) ? tls_explain_alert(&trace->tls, direction) : (Failure){0};
}

Failure diagnosis_refused_hello(const EapTrace *trace)
{
    gboolean is_reject = diagnosis_is_rejected(trace) && trace->last_turn == DIRECTION_UP && trace->empty_packets == 0;
    const char *refusal = is_reject ? "The server answered the ClientHello with a reject, and no alert." : NULL;
    return tls_explain_refused_hello(&trace->tls, refusal, "EAP fragment");
}
