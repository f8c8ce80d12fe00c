/* Why a captured authentication failed. A capture does not name its programs, so each known one is tried in turn. */
#include "base/clock.h"
#include "base/units.h"
#include "commands/analyze/parts.h"
#include "protocols/eap/dissector/diagnosis.h"
#include "protocols/tls/dissector/stream.h"

Suspects suspects_new(const Software *software)
{
    Suspects suspects = {g_array_new(FALSE, FALSE, sizeof(Parties)), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        g_autoptr(GArray) rows = software_list(software, role_keys[role]);
        for (guint i = 0; i < rows->len; i++) {
            Parties parties = {0};
            parties_set(&parties, role, &g_array_index(rows, Implementation, i));
            g_array_append_val(suspects.parties, parties);
        }
    }
    return suspects;
}

void suspects_clear(Suspects *suspects)
{
    g_array_unref(suspects->parties);
    g_hash_table_unref(suspects->explained);
}

/* A number that matches a limit is not enough: the program must also have stopped in its own way. */
static gboolean stopped_like(const Authentication *seen, Limit limit)
{
    const EapTrace *trace = &seen->trace;
    gboolean is_refused = trace->base.outcome == OUTCOME_FAILURE || trace->rejected;
    switch (limit) {
    case LIMIT_SERVER_ROUNDS:
        return is_refused || trace->answered;
    case LIMIT_SUPPLICANT_ROUNDS:
        return !is_refused && !trace->answered;
    case LIMIT_SERVER_TAKES:
        return is_refused && trace->sides[DIRECTION_UP].fragments == 1;
    case LIMIT_AP_FRAME:
        return seen->transport == TRANSPORT_ETHERNET;
    default:
        return limit != LIMIT_NONE;
    }
}

static void add_title(GString *titles, const Parties *parties, Limit limit)
{
    Role role = limit_kinds[limit].role;
    gboolean is_hostapd = g_str_equal(parties->roles[role].name, "hostapd");
    g_string_append_printf(titles, "%s%s%s", titles->len ? ", " : "", parties->roles[role].title,
                           is_hostapd && role == ROLE_SERVER ? " as server" : "");
}

static const Parties *suspect(const Suspects *suspects, guint index)
{
    return &g_array_index(suspects->parties, Parties, index);
}

const char *analyze_who_stops(const Suspects *suspects, guint round_trips)
{
    g_autoptr(GString) titles = NULL;
    for (guint i = 0; i < suspects->parties->len; i++)
        for (Limit limit = LIMIT_SERVER_ROUNDS; limit <= LIMIT_AP_ROUNDS; limit++)
            if (limits_exceeded(suspect(suspects, i), limit, round_trips))
                add_title(titles = titles ? titles : g_string_new(NULL), suspect(suspects, i), limit);
    return titles ? g_intern_string(titles->str) : NULL;
}

static Failure explain_inferred(const Suspects *suspects, const EapTrace *trace, const Parties *first, Limit limit)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    guint least = 0;
    for (guint i = 0; i < suspects->parties->len; i++)
        if (diagnosis_find_limit(trace, suspect(suspects, i), &least) == limit)
            add_title(titles, suspect(suspects, i), limit);
    Failure failure = diagnosis_explain(trace, first, NULL, (Failure){0});
    failure.message =
        intern_printf("%s This is inferred: a capture does not name its programs, but the packets fit %s.",
                      failure.message, titles->str);
    return failure;
}

static const Failure *infer_limit(Suspects *suspects, const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    for (guint i = 0; i < suspects->parties->len && !(trace->base.gaps & (GAP_ROUNDS | GAP_MIXED)); i++) {
        guint least = 0;
        Limit limit = diagnosis_find_limit(trace, suspect(suspects, i), &least);
        if (!stopped_like(seen, limit) || (diagnosis_is_loop(trace) && limit != LIMIT_SERVER_SENDS))
            continue;
        gpointer key = GSIZE_TO_POINTER(((gsize)least * LIMIT_COUNT + limit) * suspects->parties->len + i);
        if (!g_hash_table_contains(suspects->explained, key)) {
            Failure failure = explain_inferred(suspects, trace, suspect(suspects, i), limit);
            g_hash_table_insert(suspects->explained, key, g_memdup2(&failure, sizeof failure));
        }
        return g_hash_table_lookup(suspects->explained, key);
    }
    return NULL;
}

typedef struct {
    const char *name;
    FailedBy by;
} Party;

/* Whose packet was due, as seen from the capture point. */
static Party silent_party(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    if (seen->transport >= TRANSPORT_TCP)
        return trace->base.last_direction == DIRECTION_UP ? (Party){"the server", BY_SERVER}
                                                          : (Party){"the client", BY_CLIENT};
    if (seen->access_requests > 0 && !trace->radius_replied)
        return (Party){"the server", BY_SERVER};
    if (trace->last_turn == DIRECTION_UP)
        return seen->access_requests > 0 ? (Party){"the access point", BY_PATH}
                                         : (Party){"the access point or the server", BY_UNKNOWN};
    return trace->vantage == PLACE_AP_AIR ? (Party){"the client", BY_CLIENT}
                                          : (Party){"the client or the access point", BY_UNKNOWN};
}

/* An access point repeats a request only while it has no reply that it can use. */
static Failure explain_repeats(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    Party silent = silent_party(seen);
    if (trace->radius_repeats > 0 && trace->radius_replied)
        return (Failure){FAILURE_TIMEOUT,
                         "The server answered, but the access point sent its request again: the reply did not reach "
                         "it, or it discarded the reply.",
                         "Check the route and firewalls back to the access point, and the shared secret.", BY_PATH};
    if (silent.by == BY_SERVER && trace->tls.client_hello && !trace->tls.version &&
        trace->tls.speaker == DIRECTION_UP && trace->radius_repeats > 0)
        return (Failure){FAILURE_TIMEOUT,
                         "The ClientHello was sent again, but the server did not answer, or its first large reply was "
                         "lost on the path.",
                         "Capture at the server: if it replies, lower its fragment size or let IP fragments through."};
    return (Failure){FAILURE_TIMEOUT,
                     intern_printf("The last packet was sent again, but %s did not answer.", silent.name),
                     "See whether the packet arrives, and what the receiver's log says.", silent.by};
}

/* Later hops show how far an unanswered request got. */
static Failure explain_between_hops(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    if (seen->later_requests == 0 || seen->lost_bytes > 0 || trace->radius_replied || trace->radius_repeats == 0 ||
        (trace->base.gaps & ~GAP_CONTENT))
        return (Failure){0};
    guint room = fragments_room(seen);
    if (seen->later_requests < trace->base.round_trips) {
        Failure lost = fragments_explain(seen);
        if (lost.id)
            return (Failure){
                lost.id,
                "The first Access-Request that needs IP fragments was sent again, but did not reach the next hop.",
                lost.fix, BY_PATH};
        return (Failure){FAILURE_TIMEOUT, "The request was sent again, but was not passed on to the next hop.",
                         "See whether it reaches the proxy, and what the proxy's log says.", BY_PATH};
    }
    if (seen->later_replies < trace->base.round_trips)
        return (Failure){0};
    if (seen->later_reply_bytes > room && trace->sides[DIRECTION_DOWN].passed_radius_bytes <= room)
        return (Failure){FAILURE_PACKET_TOO_LARGE,
                         intern_printf("A reply of %s bytes, the first that needs IP fragments, was seen on a later "
                                       "hop but did not come back to the first.",
                                       units_grouped(seen->later_reply_bytes)),
                         fragments_fix, BY_PATH};
    return (Failure){FAILURE_TIMEOUT,
                     "The server answered on a later hop, but the reply did not come back to the first.",
                     "Check the proxy's log, the route back, and the shared secret between proxy and server.", BY_PATH};
}

static Failure explain_stall(const Authentication *seen)
{
    static const char *const endings[] = {
        [ENDING_VERDICT] = "it ended",
        [ENDING_CAPTURE] = "the capture ends",
        [ENDING_SILENCE] = "nothing more came",
        [ENDING_RESTART] = "it was started again",
        [ENDING_CLOSED] = "the connection was closed",
        [ENDING_KEYS] = "the 4-way handshake began, so the capture missed its end",
        [ENDING_CAP] = "pqtoll gave it up, since too many sessions were open",
    };
    const EapTrace *trace = &seen->trace;
    if ((trace->unanswered_repeats > 0 || trace->radius_repeats > 0) && seen->transport < TRANSPORT_TCP &&
        seen->ending != ENDING_CAP && seen->ending != ENDING_KEYS)
        return explain_repeats(seen);
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf("No verdict was seen: it was the turn of %s when %s.", silent_party(seen).name,
                                   endings[seen->ending]),
                     "Capture for longer, and on both sides of the access point; the silent side's log may say why."};
}

static Failure explain_one_direction(const Authentication *seen)
{
    if (seen->transport < TRANSPORT_TCP && seen->trace.rejected)
        return (Failure){FAILURE_REJECTED,
                         "It ended with a reject. The capture holds one direction only, so it does not show which side "
                         "refused the other.",
                         "Capture both directions, or read the server's log."};
    return (Failure){FAILURE_INCOMPLETE, "The capture holds one direction only, so how it ended is not known.",
                     "Capture both directions."};
}

/* A flight that stands still for seconds has stopped; one that the capture's end interrupts has not. */
static Failure explain_open_connection(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    FailedBy closer = failed_by_sender(trace->base.close_direction);
    FlightCut cut = eap_trace_find_cut(trace, trace->tls.speaker);
    if (cut != CUT_NONE && seen->ended_ns - trace->base.progress_ns > 3 * NS_PER_S && seen->ending != ENDING_CAP) {
        Failure failure = tls_stream_describe_cut(&trace->base, trace->tls.speaker, cut,
                                                  "That side sent no more, or the path lost the rest.");
        return (Failure){failure.id, failure.message,
                         "Capture at that side. If it sends the rest, check the MTU and the firewalls on the path."};
    }
    if (!trace->base.closed)
        return explain_stall(seen);
    if (cut != CUT_NONE)
        return (Failure){FAILURE_INCOMPLETE,
                         intern_printf("The %s ended the connection in the middle of the other side's flight: it gave "
                                       "up early, or that flight was cut.",
                                       failed_by_names[closer]),
                         "That side's log may say why."};
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf(trace->base.reset
                                       ? "A reset from the %s's side ended the handshake, without an alert."
                                       : "The %s closed the connection during the handshake, without an alert.",
                                   failed_by_names[closer]),
                     "That side's log may say why.", trace->base.reset ? BY_UNKNOWN : closer};
}

static Failure explain_stream(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    if (trace->base.outcome == OUTCOME_OPEN && tls_stream_finished(&trace->tls))
        return (Failure){0};
    if (trace->base.outcome == OUTCOME_OPEN && (trace->base.gaps & GAP_CONTENT))
        return (Failure){FAILURE_INCOMPLETE,
                         "The capture lacks bytes that are needed to follow the handshake to its end.",
                         "Capture whole frames: tcpdump -s 0."};
    Failure failure = tls_stream_explain(&trace->base, &trace->tls);
    return failure.id ? failure : explain_open_connection(seen);
}

/* DTLS and QUIC, whose flights cannot be followed to their ends. */
static Failure explain_datagrams(const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    Failure failure = trace->tls.alert ? tls_explain_refused_hello(&trace->tls, NULL, "segment") : (Failure){0};
    if (trace->tls.alert)
        return failure.id ? failure : diagnosis_alert(trace);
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

Failure analyze_cause(Suspects *suspects, const Authentication *seen)
{
    const EapTrace *trace = &seen->trace;
    if (trace->base.outcome == OUTCOME_SUCCESS)
        return (Failure){0};
    if (trace->base.gaps & GAP_DIRECTION)
        return explain_one_direction(seen);
    if (seen->transport >= TRANSPORT_TCP)
        return seen->transport == TRANSPORT_TCP ? explain_stream(seen) : explain_datagrams(seen);
    if (seen->ending == ENDING_CAP || seen->ending == ENDING_KEYS)
        return explain_stall(seen);
    const Failure *limit = seen->lost_bytes > 0 ? NULL : infer_limit(suspects, seen);
    if (limit)
        return *limit;
    Failure between = explain_between_hops(seen);
    if (between.id)
        return between;
    Failure lost = trace->rejected ? (Failure){0} : fragments_explain(seen);
    if (lost.id)
        return lost;
    /* The access point's own EAP-Failure only ends its wait for the server. */
    if (trace->late_failure && !trace->rejected && trace->radius_repeats > 0)
        return explain_repeats(seen);
    return diagnosis_explain(trace, &(Parties){0}, NULL, explain_stall(seen));
}
