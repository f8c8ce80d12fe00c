#include "protocols/eap/dissector/diagnosis.h"

/* A sound exchange has at most three empty packets in a row. */
enum { EMPTY_PACKETS_OF_A_LOOP = 8 };

/* A program that stops for its count of round trips does so at the first one too many, never later. */
static gboolean stopped_at_rounds(const EapTrace *trace, const Parties *parties, Limit limit)
{
    guint most = parties->limits[limit];
    return most > 0 && trace->base.round_trips == most + 1;
}

static Limit find_oversized_packet(const EapTrace *trace, const Parties *parties, guint *least)
{
    const EapSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    const struct {
        Limit limit;
        gboolean is_unanswered;
        guint bytes;
    } packets[] = {
        {LIMIT_RADIUS_DOWN, trace->base.last_direction == DIRECTION_DOWN, down->last_radius_bytes},
        {LIMIT_SUPPLICANT_FRAME, !trace->answered, down->last_eap_bytes + EAPOL_HEADER_BYTES},
        {LIMIT_AP_FRAME, trace->answered && trace->base.last_place == PLACE_AP_AIR,
         up->last_eap_bytes + EAPOL_HEADER_BYTES},
        {LIMIT_RADIUS_UP, trace->answered, up->last_radius_bytes},
    };
    for (gsize i = 0; trace->base.outcome == OUTCOME_OPEN && i < G_N_ELEMENTS(packets); i++) {
        *least = packets[i].bytes;
        if (packets[i].is_unanswered && limits_exceeded(parties, packets[i].limit, *least))
            return packets[i].limit;
    }
    return LIMIT_NONE;
}

static Limit find_oversized_flight(const EapTrace *trace, const Parties *parties, guint *least)
{
    const EapSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    if (down->seen_bytes > 0 && down->seen_bytes == parties->limits[LIMIT_SERVER_SENDS] && !down->unfinished &&
        (down->cut != CUT_NONE || trace->tls.speaker == DIRECTION_DOWN)) {
        *least = down->seen_bytes + MAX(tls_reader_owed_bytes(&trace->tls.readers[DIRECTION_DOWN]), 1);
        return LIMIT_SERVER_SENDS;
    }
    *least = up->stated_bytes;
    if (up->unfinished && limits_exceeded(parties, LIMIT_SERVER_TAKES, *least))
        return LIMIT_SERVER_TAKES;
    *least = MAX(down->stated_bytes, down->seen_bytes);
    if (up->last_eap_bytes == fragment_eap_bytes((Cut){0}) &&
        limits_exceeded(parties, LIMIT_SUPPLICANT_TAKES, down->seen_bytes))
        return LIMIT_SUPPLICANT_TAKES;
    return LIMIT_NONE;
}

Limit diagnosis_find_limit(const EapTrace *trace, const Parties *parties, guint *least)
{
    for (Limit limit = LIMIT_SERVER_ROUNDS; limit <= LIMIT_AP_ROUNDS; limit++) {
        *least = trace->base.round_trips;
        if (stopped_at_rounds(trace, parties, limit))
            return limit;
    }
    Limit limit = find_oversized_packet(trace, parties, least);
    return limit != LIMIT_NONE ? limit : find_oversized_flight(trace, parties, least);
}

static Failure explain_limit(const Parties *parties, Limit limit, guint least, const Demand *demand)
{
    gboolean only_a_bound = limit <= LIMIT_SERVER_SENDS;
    guint foreseen = demand && only_a_bound ? demand->values[limit] : 0;
    const char *qualifier = foreseen >= least ? "about " : only_a_bound ? "at least " : "";
    Failure failure = limits_explain(parties, limit, MAX(least, foreseen), qualifier, demand);
    for (Limit next = 0; demand && next < LIMIT_COUNT; next++) {
        if (next != limit && limits_exceeded(parties, next, demand->values[next])) {
            Failure further = limits_explain(parties, next, demand->values[next], "about ", NULL);
            failure.fix = intern_printf("%s Another limit comes after it: %c%s", failure.fix,
                                        g_ascii_tolower(further.message[0]), further.message + 1);
            break;
        }
    }
    return failure;
}

gboolean diagnosis_is_rejected(const EapTrace *trace)
{
    return trace->rejected || (trace->base.outcome == OUTCOME_FAILURE && !trace->late_failure);
}

gboolean diagnosis_is_loop(const EapTrace *trace)
{
    return trace->empty_packets >= EMPTY_PACKETS_OF_A_LOOP || trace->refused_again;
}

Failure diagnosis_malformed(const EapTrace *trace)
{
    FailedBy by = failed_by_sender(trace->malformed_direction);
    if (trace->is_not_eap && by == BY_CLIENT)
        return (Failure){FAILURE_MALFORMED,
                         intern_printf("An Access-Request is malformed: %s. The client sent that, or the access point "
                                       "or a proxy damaged it.",
                                       trace->malformed),
                         "Capture EAPOL too, to see what the client sent, and update the device at fault."};
    return (Failure){FAILURE_MALFORMED,
                     intern_printf("The %s sent a malformed EAP packet: %s.", failed_by_names[by], trace->malformed),
                     trace->is_not_eap
                         ? "Update that program. RFC 3579 section 3.1 gives the format."
                         : "Update that program. RFC 5216 section 3 gives the format: an acknowledgement is "
                           "6 bytes, as 01 05 00 06 0d 00.",
                     by};
}

/* A malformed packet is the cause only if the exchange stopped right after it. */
static Failure find_malformed(const EapTrace *trace)
{
    return trace->malformed && trace->base.round_trips <= trace->malformed_round + 1 ? diagnosis_malformed(trace)
                                                                                     : (Failure){0};
}

static Failure find_ack_loop(const EapTrace *trace)
{
    if (trace->empty_packets < EMPTY_PACKETS_OF_A_LOOP)
        return (Failure){0};
    return (Failure){FAILURE_TOO_MANY_ROUNDS,
                     intern_printf("An ACK loop, not a large chain: both sides traded empty acknowledgements for %u of "
                                   "%u round trips, each waiting for the other.",
                                   trace->empty_packets / 2, trace->base.round_trips),
                     "One side did not take the other's last flight as complete. Its log says why."};
}

/* A server also answers a client's alert or Nak with a reject. Both are short, and come before the handshake's end. */
static gboolean may_hide_refusal(const EapTrace *trace)
{
    enum { MOST_REFUSAL_BYTES = 64 };
    const TlsView *tls = &trace->tls;
    const EapSide *up = &trace->sides[DIRECTION_UP];
    gboolean has_finished = tls->data_records[DIRECTION_UP] > 1 || tls->encrypted[DIRECTION_DOWN];
    gboolean was_long = trace->last_turn == DIRECTION_UP && up->last_eap_bytes > MOST_REFUSAL_BYTES;
    gboolean lacks_response = trace->rejected && trace->method && trace->last_turn == DIRECTION_DOWN;
    return (trace->base.gaps || lacks_response) && !has_finished && !was_long;
}

static Failure find_rejection(const EapTrace *trace)
{
    if (diagnosis_is_rejected(trace) && may_hide_refusal(trace))
        return (Failure){FAILURE_REJECTED,
                         "It ended with a reject. The capture lacks what would show whether the server refused the "
                         "client, or only answered the client's own alert or Nak.",
                         "Both sides' logs say why. So may a capture of whole frames, from the start."};
    if (diagnosis_is_rejected(trace))
        return (Failure){
            FAILURE_REJECTED,
            trace->base.gaps & (GAP_ROUNDS | GAP_MIXED | GAP_DIRECTION)
                ? "The server rejected the client."
                : intern_printf("The server rejected the client after %u round trips.", trace->base.round_trips),
            "The server's log says why.", BY_SERVER};
    if (trace->base.outcome != OUTCOME_FAILURE)
        return (Failure){0};
    if (trace->last_turn == DIRECTION_DOWN)
        return (Failure){FAILURE_TIMEOUT,
                         "No answer to the last request was seen, and EAP-Failure came seconds later: the client was "
                         "silent, or frames were lost.",
                         "The supplicant's log says whether the request arrived."};
    return (Failure){FAILURE_REJECTED,
                     "EAP-Failure came seconds after the client's last packet: the server rejected it late, or the "
                     "access point gave up waiting for the server.",
                     "The server's log says whether the request arrived. A capture of RADIUS shows it too."};
}

Failure diagnosis_explain(const EapTrace *trace, const Parties *parties, const Demand *demand, Failure stall)
{
    /* Root causes come first, and their possible effects later. */
    static Failure (*const causes[])(const EapTrace *) = {
        diagnosis_no_common_method, find_malformed,  diagnosis_cut_flight,   find_ack_loop,
        diagnosis_refused_hello,    diagnosis_alert, diagnosis_wrong_answer, find_rejection};
    guint least = 0;
    Limit limit = diagnosis_find_limit(trace, parties, &least);
    if (limit == LIMIT_SERVER_SENDS || (limit != LIMIT_NONE && !diagnosis_is_loop(trace)))
        return explain_limit(parties, limit, least, demand);
    for (gsize i = 0; i < G_N_ELEMENTS(causes); i++) {
        Failure failure = causes[i](trace);
        if (failure.id)
            return failure;
    }
    return stall;
}

Failure diagnosis_verify(const Negotiated *used, const char *group, gboolean resumed)
{
    static const TlsFixes fixes = {
        .version = "Before 1.3 there is no post-quantum key exchange. Allow TLS 1.3 on both sides.",
        .group = "Check Groups in both OpenSSL configurations; FreeRADIUS also needs ecdh_curve = \"\".",
        .not_resumed = "FreeRADIUS needs a cache with a name and a persist_dir; hostapd needs tls_session_lifetime.",
        .resumed = "Set fast_reauth=0 in the supplicant.",
    };
    return tls_verify(used, group, resumed, &fixes);
}
