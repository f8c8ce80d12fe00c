/* Findings about the EAP and RADIUS in a capture. */
#include "base/units.h"
#include "protocols/eap/dissector/diagnosis.h"
#include "protocols/eap/dissector/session.h"

/* A list of groups with ML-KEM stops the daemons on OpenSSL 3.0, so the advice leaves the groups to the library. */
#define ALLOW_HYBRID                                                                                                   \
    "FreeRADIUS needs tls_max_version = \"1.3\" and ecdh_curve = \"\", which are safe on any OpenSSL 3. "

static void note_sizes(const EapSession *session, FindingCounter *counter)
{
    /* wpa_supplicant's own default is 8 bytes over hostapd's Framed-MTU. */
    enum { USUAL_EXCESS_BYTES = 16 };
    const EapSide *up = &session->trace.sides[DIRECTION_UP], *down = &session->trace.sides[DIRECTION_DOWN];
    guint largest = MAX(up->largest_radius_bytes, down->largest_radius_bytes);
    guint room = fragments_room(session);
    if (session->fragmented > 0 || largest > room)
        COUNT_FINDING(counter, "ip-fragmentation", SEVERITY_MEDIUM, fragments_fix,
                      "An %s of %s bytes %s; %s has room for %s. Some clouds and firewalls drop IP fragments.",
                      largest == up->largest_radius_bytes ? "Access-Request" : "Access-Challenge",
                      units_grouped(largest),
                      session->reordered    ? "was reassembled from IP fragments that came out of order"
                      : session->fragmented ? "came as IP fragments"
                                            : "came whole here",
                      room < fragments_ethernet_room(session) ? "the path" : "an MTU of 1,500", units_grouped(room));
    if (session->framed_mtu > 0 && up->largest_eap_bytes > session->framed_mtu + USUAL_EXCESS_BYTES)
        COUNT_FINDING(
            counter, "framed-mtu", SEVERITY_LOW, "To shrink the client's packets, set fragment_size in its supplicant.",
            "Framed-MTU %s binds only the server, whose EAP packets reach %s bytes; the client's reach %s. It says "
            "nothing of the RADIUS path's MTU.",
            units_grouped(session->framed_mtu), units_grouped(down->largest_eap_bytes),
            units_grouped(up->largest_eap_bytes));
    if (session->trace.tls.hello_fragments > 1 && !session->trace.base.gaps)
        COUNT_FINDING(
            counter, "hello-fragmented", SEVERITY_INFO, "Nothing need be done where large Access-Requests get through.",
            "A ClientHello of %s bytes took %u EAP fragments; each after the first costs one more round trip.",
            units_grouped(session->trace.tls.client_hello_bytes), session->trace.tls.hello_fragments);
}

static void note_success(const Observation *observation, FindingCounter *counter)
{
    const EapTrace *trace = observation->flow->state;
    gint64 round_trips = observation->sample.measures[MEASURE_ROUND_TRIPS];
    const char *programs = round_trips > 0 ? eap_list_refusing_programs(observation, (guint)round_trips) : NULL;
    if (programs)
        COUNT_FINDING(counter, FAILURE_TOO_MANY_ROUNDS, SEVERITY_MEDIUM,
                      "Raise the fragment size, or shorten the chains.",
                      "It succeeded here, but %u round trips fail on %s.", (guint)round_trips, programs);
    if (trace->malformed) {
        Failure failure = diagnosis_malformed(trace);
        COUNT_FINDING(counter, failure.id, SEVERITY_MEDIUM, failure.fix, "%s", failure.message);
    }
}

void eap_add_findings(Observation *observation, FindingCounter *counter)
{
    const EapSession *session = observation->flow->state;
    FragmentAdvice *advice = &((EapShared *)observation->flow->shared)->fragment_advice;
    Failure *failure = &observation->sample.failure;
    if (!failure->id)
        note_success(observation, counter);
    tls_add_findings_with(observation, HYBRID_FIXES(ALLOW_HYBRID), counter);
    note_sizes(session, counter);
    /* The cell's fix has the sizes that are known so far. The finding's gets them at the capture's end. */
    fragment_advice_add(advice, session);
    if (failure->fix == fragments_fix)
        failure->fix = fragment_advice_word(advice);
}

static const char *count_unauthenticated(const EapTotals *totals)
{
    guint64 requests = totals->unauthenticated[DIRECTION_UP], replies = totals->unauthenticated[DIRECTION_DOWN];
    const char *up = intern_printf("%s of %s Access-Requests", units_grouped((gint64)requests),
                                   units_grouped((gint64)totals->access_requests));
    const char *down = intern_printf("%s %s", units_grouped((gint64)replies), replies == 1 ? "reply" : "replies");
    return intern_printf("%s%s%s %s", requests ? up : "", requests && replies ? " and " : "", replies ? down : "",
                         requests + replies == 1 ? "has" : "have");
}

static void put_totals(const EapTotals *totals, Fields *fields)
{
    const guint64 *unauthenticated = totals->unauthenticated;
    fields_put_number(fields, "access_requests", DATUM_COUNT, TRUE, totals->access_requests);
    fields_put_number(fields, "requests_without_eap", DATUM_COUNT, TRUE, totals->requests_without_eap);
    fields_put_number(fields, "requests_without_message_authenticator", DATUM_COUNT, TRUE,
                      unauthenticated[DIRECTION_UP]);
    fields_put_number(fields, "replies_without_message_authenticator", DATUM_COUNT, TRUE,
                      unauthenticated[DIRECTION_DOWN]);
    fields_put_number(fields, "unanswered_identity_requests", DATUM_COUNT, TRUE, totals->unanswered_identities);
    fields_put_number(fields, "keys_without_eap", DATUM_COUNT, TRUE, totals->keyed_without_eap);
}

void eap_conclude(void *shared, Conclusion *conclusion)
{
    const EapTotals *totals = &((EapShared *)shared)->totals;
    finding_counter_replace_fix(conclusion->counter, fragments_fix,
                                fragment_advice_word(&((EapShared *)shared)->fragment_advice));
    put_totals(totals, &conclusion->totals);
    if (totals->unauthenticated[DIRECTION_UP] + totals->unauthenticated[DIRECTION_DOWN] > 0)
        conclusion_add(
            conclusion, "no-message-authenticator", SEVERITY_CRITICAL,
            intern_printf("%s no Message-Authenticator. Someone on the path can "
                          "then forge an Access-Accept (BlastRADIUS, CVE-2024-3596), without any quantum computer.",
                          count_unauthenticated(totals)),
            "Update the access points and the server (FreeRADIUS to 3.0.27 or 3.2.5 at least). Then set "
            "require_message_authenticator = yes in each client section, which locks out those that do not send it; "
            "older versions ignore it elsewhere. Or use RadSec.");
    if (totals->keyed_without_eap > 0)
        conclusion_add(
            conclusion, "keys-without-eap", SEVERITY_INFO,
            intern_printf("4-way handshakes with no EAP before them: %s. They used a cached PMK (PMKSA) or a "
                          "passphrase, or renewed keys.",
                          units_grouped((gint64)totals->keyed_without_eap)),
            "Nothing: they take no round trip to the server, and have no cell.");
    conclusion->explains_absence |= totals->keyed_without_eap > 0;
    if (totals->requests_without_eap > 0)
        g_string_append_printf(conclusion->near_misses, " Access-Requests without EAP: %s.",
                               units_grouped((gint64)totals->requests_without_eap));
    if (totals->unanswered_identities > 0)
        g_string_append_printf(conclusion->near_misses, " Identity requests without an answer: %s.",
                               units_grouped((gint64)totals->unanswered_identities));
}
