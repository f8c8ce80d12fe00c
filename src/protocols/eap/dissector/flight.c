/* The causes in which a side's TLS flight is cut, or is not the answer that was due. */
#include "base/units.h"
#include "protocols/eap/dissector/diagnosis.h"

Failure diagnosis_describe_cut(const EapTrace *trace, Direction direction, FlightCut cut)
{
    const EapSide *side = &trace->sides[direction];
    FailedBy by = failed_by_sender(direction);
    const char *place = cut == CUT_SHORT_OF_LENGTH
                            ? intern_printf("short of the %s that it states", units_grouped(side->stated_bytes))
                            : tls_describe_cut(cut);
    const char *message = intern_printf("The %s's flight ends at %s bytes, %s.", failed_by_names[by],
                                        units_grouped(side->seen_bytes), place);
    return (Failure){FAILURE_FLIGHT_CUT, message, TLS_CUT_FIX, by};
}

/* TLS data in answer, other than an alert, proves that the flight arrived whole. */
Failure diagnosis_cut_flight(const EapTrace *trace)
{
    Direction alerter = DIRECTION_UP, direction = trace->tls.speaker;
    if (diagnosis_find_alert(trace, &alerter) && trace->sides[direction_opposite(alerter)].cut != CUT_NONE)
        direction = direction_opposite(alerter);
    const EapSide *side = &trace->sides[direction];
    if (side->cut == CUT_NONE || trace->tls.missed[direction] || trace->tls.missed[direction_opposite(direction)])
        return (Failure){0};
    return diagnosis_describe_cut(trace, direction, side->cut);
}

/* Most TLS 1.3 servers give each message a record, so that Finished, with a hash of 32 or 48 bytes, ends the flight. */
static gboolean may_lack_records(const TlsView *tls)
{
    return tls->version == TLS_1_3 && tls->data_records[DIRECTION_DOWN] > 1 &&
           !tls_view_ends_with(tls, DIRECTION_DOWN, 4 + 32) && !tls_view_ends_with(tls, DIRECTION_DOWN, 4 + 48);
}

static Failure find_empty_answer(const EapTrace *trace)
{
    const TlsView *tls = &trace->tls;
    if (trace->tls.speaker == DIRECTION_UP && tls->client_hello && !tls->version)
        return (Failure){FAILURE_MALFORMED, "The server answered a whole ClientHello with no TLS data.",
                         "The server's log says why.", BY_SERVER};
    gboolean has_answered = tls->encrypted[DIRECTION_UP] || tls->data_records[DIRECTION_UP] > 0;
    if (trace->tls.speaker == DIRECTION_UP || has_answered || !(tls->version || tls->hello_retry))
        return (Failure){0};
    if (may_lack_records(tls))
        return (Failure){FAILURE_MALFORMED,
                         "The client answered the server's flight with no TLS data. Either it gave up without an "
                         "alert, or the server cut the flight between two encrypted records.",
                         "The client's log says whether it waited for more."};
    return (Failure){FAILURE_MALFORMED,
                     "The client answered the server's whole flight with no TLS data, where its own flight or an alert "
                     "was due.",
                     "The client's log says why. Check that it trusts the server's certificate, and update it.",
                     BY_CLIENT};
}

Failure diagnosis_wrong_answer(const EapTrace *trace)
{
    const TlsView *tls = &trace->tls;
    const EapSide *side = &trace->sides[trace->tls.speaker];
    FailedBy by = failed_by_sender(trace->tls.speaker);
    if (trace->tls.missed[DIRECTION_UP] || trace->tls.missed[DIRECTION_DOWN])
        return (Failure){0};
    if (side->stated_bytes > 0 && side->seen_bytes > side->stated_bytes)
        return (Failure){FAILURE_MALFORMED,
                         intern_printf("The %s's flight is longer than the %s bytes that it states.",
                                       failed_by_names[by], units_grouped(side->stated_bytes)),
                         "Update that program. RFC 5216 section 3.1 defines the length.", by};
    Failure other = tls_explain_other_answer(tls, trace->base.gaps, FAILURE_MALFORMED, "The server's log says why.");
    if (other.id)
        return other;
    if (tls->partial[DIRECTION_UP] || tls->partial[DIRECTION_DOWN] || side->unfinished || trace->empty_packets == 0)
        return (Failure){0};
    return find_empty_answer(trace);
}
