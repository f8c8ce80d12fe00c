/* A capture's findings. Each kind is counted and worded once, so that they do not grow with the capture. */
#include "base/units.h"
#include "commands/analyze/parts.h"
#include "protocols/eap/dissector/diagnosis.h"

#define WHOLE_FRAMES                                                                                                   \
    "Capture whole frames (tcpdump -s 0), and filter on hosts, since a filter on ports drops IP fragments."

/* Past this, cases with one id are counted together. */
enum { MOST_KINDS = 64 };

typedef struct {
    GArray *tallies;
    const Observation *observation;
    const char *message; /* where set, cases with another are of another kind */
    FailedBy by;
} Counter;

/* Counts the case. For the first of its kind, gives the finding to fill in. */
static Finding *count(Counter counter, const char *id, Severity severity, const char *fix)
{
    for (guint i = 0; i < counter.tallies->len; i++) {
        Occurrence *tally = &g_array_index(counter.tallies, Occurrence, i);
        gboolean is_alike = tally->first.fix == fix && tally->by == counter.by &&
                            (!counter.message || tally->first.message == counter.message);
        if (g_str_equal(tally->first.id, id) && (is_alike || counter.tallies->len >= MOST_KINDS)) {
            tally->count++;
            return NULL;
        }
    }
    Occurrence tally = {{id, severity, .fix = fix}, counter.observation->seen->first_frame, 1, counter.by};
    g_array_append_val(counter.tallies, tally);
    return &g_array_index(counter.tallies, Occurrence, counter.tallies->len - 1).first;
}

/* The message's arguments are evaluated for the first case only. */
#define NOTE(counter, id, severity, fix, ...)                                                                          \
    do {                                                                                                               \
        Finding *first = count(counter, id, severity, fix);                                                            \
        if (first)                                                                                                     \
            first->message = intern_printf(__VA_ARGS__);                                                               \
    } while (0)

/* A list of groups with ML-KEM stops the daemons on OpenSSL 3.0, so the advice leaves the groups to the library. */
#define ALLOW_HYBRID                                                                                                   \
    "FreeRADIUS needs tls_max_version = \"1.3\" and ecdh_curve = \"\", which are safe on any OpenSSL 3. "
#define HAS_HYBRID "OpenSSL has X25519MLKEM768 from version 3.5, among its default groups."
#define ON_SERVER "Allow TLS 1.3 and the group on the server. "
#define ON_BOTH "Allow TLS 1.3 and a post-quantum group on both sides. "
#define ON_CLIENTS                                                                                                     \
    "These clients offer no post-quantum group, so no change on the server alone helps. Update them, and allow TLS "   \
    "1.3 on both sides. "

static gboolean offers_only_key_transport(const TlsOffer *offer)
{
    enum { RENEGOTIATION_SUITE = 0x00ff, FALLBACK_SUITE = 0x5600 };
    for (guint i = 0; i < offer->cipher_count; i++)
        if (!tls_cipher_transports_key(offer->ciphers[i]) && offer->ciphers[i] != RENEGOTIATION_SUITE &&
            offer->ciphers[i] != FALLBACK_SUITE)
            return FALSE;
    return offer->cipher_count > 0 && !offer->is_longer;
}

static void note_old_tls(Counter counter)
{
    const TlsView *tls = &counter.observation->seen->trace.tls;
    if (tls->version && tls_cipher_transports_key(tls->cipher))
        NOTE(counter, "rsa-key-transport", SEVERITY_HIGH,
             offers_only_key_transport(&tls->offer)
                 ? "These clients offer nothing else, so update them first. Then add :!kRSA to the server's cipher "
                   "list, which locks out any that remain."
                 : "Add :!kRSA to the server's cipher list, as in FreeRADIUS's cipher_list = \"DEFAULT:!kRSA\". That "
                   "locks out clients that offer nothing else.",
             "The cipher suite 0x%04x uses RSA key transport. Whoever breaks or steals the server's key once can "
             "decrypt every recorded session that used it.",
             tls->cipher);
    if (tls->legacy_renegotiation)
        NOTE(counter, "no-secure-renegotiation", SEVERITY_HIGH, "Update the server's TLS library.", "%s",
             "The ServerHello lacks the renegotiation_info extension (RFC 5746). Below TLS 1.3, clients on OpenSSL 3 "
             "refuse such a server.");
}

static const char *advise_hybrid(const Authentication *seen)
{
    const TlsView *tls = &seen->trace.tls;
    gboolean is_eap = seen->transport < TRANSPORT_TCP;
    if (seen->transport == TRANSPORT_DTLS && tls->version < TLS_1_3)
        return "Post-quantum groups need DTLS 1.3 on both sides, or TLS 1.3 in its place.";
    if (tls->client_hello_bytes > 0 && !tls->offer.is_longer)
        return is_eap ? ON_CLIENTS ALLOW_HYBRID HAS_HYBRID : ON_CLIENTS HAS_HYBRID;
    return is_eap ? ON_BOTH ALLOW_HYBRID HAS_HYBRID : ON_BOTH HAS_HYBRID;
}

static void note_key_exchange(Counter counter)
{
    const Observation *observation = counter.observation;
    const TlsView *tls = &observation->seen->trace.tls;
    const Negotiated *used = &observation->sample.negotiated;
    gboolean is_eap = observation->seen->transport < TRANSPORT_TCP;
    if (observation->is_classical && observation->offered.pq_group)
        NOTE(counter, FAILURE_DOWNGRADE, SEVERITY_HIGH,
             is_eap ? ON_SERVER ALLOW_HYBRID HAS_HYBRID : ON_SERVER HAS_HYBRID,
             "The client offered %s, but the server selected %s in TLS %s%s.", observation->offered.pq_group,
             used->kem ? used->kem : "a classical key exchange", used->tls,
             tls->hello_retry ? ", after a HelloRetryRequest" : "");
    else if (observation->is_classical)
        NOTE(counter, "classical-key-exchange", SEVERITY_MEDIUM, advise_hybrid(observation->seen),
             "TLS %s with %s: a recording of it can be decrypted by a future quantum computer.", used->tls,
             used->kem ? used->kem : "a classical key exchange");
}

static void note_sizes(Counter counter)
{
    /* wpa_supplicant's own default is 8 bytes over hostapd's Framed-MTU. */
    enum { USUAL_EXCESS_BYTES = 16 };
    const Authentication *seen = counter.observation->seen;
    const EapSide *up = &seen->trace.sides[DIRECTION_UP], *down = &seen->trace.sides[DIRECTION_DOWN];
    guint largest = MAX(up->largest_radius_bytes, down->largest_radius_bytes);
    guint room = fragments_room(seen);
    if (seen->fragmented > 0 || largest > room)
        NOTE(counter, "ip-fragmentation", SEVERITY_MEDIUM, fragments_fix,
             "An %s of %s bytes %s; %s has room for %s. Some clouds and firewalls drop IP fragments.",
             largest == up->largest_radius_bytes ? "Access-Request" : "Access-Challenge", units_grouped(largest),
             seen->reordered    ? "was reassembled from IP fragments that came out of order"
             : seen->fragmented ? "came as IP fragments"
                                : "came whole here",
             room < fragments_ethernet_room(seen) ? "the path" : "an MTU of 1,500", units_grouped(room));
    if (seen->framed_mtu > 0 && up->largest_eap_bytes > seen->framed_mtu + USUAL_EXCESS_BYTES)
        NOTE(counter, "framed-mtu", SEVERITY_LOW,
             "To shrink the client's packets, set fragment_size in its supplicant.",
             "Framed-MTU %s binds only the server, whose EAP packets reach %s bytes; the client's reach %s. It says "
             "nothing of the RADIUS path's MTU.",
             units_grouped(seen->framed_mtu), units_grouped(down->largest_eap_bytes),
             units_grouped(up->largest_eap_bytes));
    if (seen->transport < TRANSPORT_TCP && seen->trace.tls.hello_fragments > 1 && !seen->trace.base.gaps)
        NOTE(counter, "hello-fragmented", SEVERITY_INFO,
             "Nothing need be done where large Access-Requests get through.",
             "A ClientHello of %s bytes took %u EAP fragments; each after the first costs one more round trip.",
             units_grouped(seen->trace.tls.client_hello_bytes), seen->trace.tls.hello_fragments);
}

static void note_gaps(Counter counter)
{
    TraceGap gaps = counter.observation->seen->trace.base.gaps;
    if (gaps & GAP_DIRECTION)
        NOTE(counter, "capture-gaps", SEVERITY_LOW,
             "Mirror both directions of the port, and filter with \"host\", not \"src\" or \"dst\".", "%s",
             "The capture holds one direction only, so what the other side sent is not known.");
    else if (gaps & GAP_MIXED)
        NOTE(
            counter, "capture-gaps", SEVERITY_LOW, WHOLE_FRAMES, "%s",
            "The packets were cut before the attributes that tell clients apart, so these cells may mix several. Their "
            "round trips, bytes and times are not known.");
    else if (gaps & GAP_START)
        NOTE(counter, "capture-gaps", SEVERITY_LOW, "Start the capture before the client connects.", "%s",
             "The capture lacks its start, so its total time is not known.");
    else if (gaps & GAP_CONTENT)
        NOTE(counter, "capture-gaps", SEVERITY_LOW, WHOLE_FRAMES " What is left out is null.", "%s",
             "The capture lacks the ends of some packets, so groups, version, resumption or sizes may not be known.");
    else if (gaps)
        NOTE(counter, "capture-gaps", SEVERITY_LOW, "Capture closer to the access point, or on its wired side.",
             "The capture missed packets, so its bytes%s are not known.", gaps & GAP_ROUNDS ? " and round trips" : "");
}

static void note_success(Counter counter, const Suspects *suspects)
{
    const EapTrace *trace = &counter.observation->seen->trace;
    gint64 round_trips = counter.observation->sample.measures[MEASURE_ROUND_TRIPS];
    const char *stoppers = round_trips > 0 ? analyze_who_stops(suspects, (guint)round_trips) : NULL;
    if (stoppers)
        NOTE(counter, FAILURE_TOO_MANY_ROUNDS, SEVERITY_MEDIUM, "Raise the fragment size, or shorten the chains.",
             "It succeeded here, but %u round trips fail on %s.", (guint)round_trips, stoppers);
    if (trace->malformed) {
        Failure failure = diagnosis_malformed(trace);
        NOTE(counter, failure.id, SEVERITY_MEDIUM, failure.fix, "%s", failure.message);
    }
}

void analyze_tally(GArray *tallies, const Suspects *suspects, const Observation *observation)
{
    Counter counter = {tallies, observation};
    const Failure *failure = &observation->sample.failure;
    /* The others' messages differ only in their numbers. */
    gboolean has_one_cause = failure_is_limit(failure) || g_strcmp0(failure->id, FAILURE_REJECTED) == 0 ||
                             g_strcmp0(failure->id, FAILURE_FLIGHT_CUT) == 0;
    Counter by_cause = {tallies, observation, has_one_cause ? NULL : failure->message, failure->by};
    if (observation->seen->ending == ENDING_CAP)
        NOTE(counter, "too-many-sessions", SEVERITY_MEDIUM, "Split the capture by access point or by client.",
             "More than %s sessions, or %d MiB of their unfinished hellos and segments, were open at once. The longest "
             "silent were given up.",
             units_grouped(CAPTURE_MOST_SESSIONS), CAPTURE_MOST_HELD_BYTES >> 20);
    else if (failure->id)
        NOTE(by_cause, failure->id, g_str_equal(failure->id, FAILURE_INCOMPLETE) ? SEVERITY_MEDIUM : SEVERITY_HIGH,
             failure->fix, "%s", failure->message);
    else
        note_success(counter, suspects);
    note_key_exchange(counter);
    note_old_tls(counter);
    note_sizes(counter);
    note_gaps(counter);
}

static const char *grouped(guint64 number)
{
    return units_grouped((gint64)number);
}

static void add(GArray *findings, const char *id, Severity severity, const char *message, const char *fix)
{
    findings_add(findings, (Finding){id, severity, "the capture", message, fix});
}

static void report_file(const CaptureTotals *totals, GArray *findings)
{
    if (totals->damage)
        add(findings, "capture-cut-off", SEVERITY_LOW,
            totals->files > 1 ? intern_printf("Not all could be read: %s.", totals->damage)
                              : intern_printf("It could be read only up to frame %s: %s. What came after is not known.",
                                              grouped(totals->frames), totals->damage),
            "Stop the capturing program before copying the file.");
    if (totals->cut_frames > 0)
        add(findings, "snap-length", SEVERITY_LOW,
            intern_printf("A snap length of %s bytes cut %s of %s frames.", grouped(totals->snap_bytes),
                          grouped(totals->cut_frames), grouped(totals->frames)),
            WHOLE_FRAMES);
    if (totals->incomplete_datagrams > 0)
        add(findings, "incomplete-datagrams", SEVERITY_LOW,
            intern_printf("Datagrams that lack an IP fragment: %s. The network or the capture lost it.",
                          grouped(totals->incomplete_datagrams)),
            WHOLE_FRAMES);
}

static const char *count_unauthenticated(const CaptureTotals *totals)
{
    guint64 requests = totals->unauthenticated[DIRECTION_UP], replies = totals->unauthenticated[DIRECTION_DOWN];
    const char *up = intern_printf("%s of %s Access-Requests", grouped(requests), grouped(totals->access_requests));
    const char *down = intern_printf("%s %s", grouped(replies), replies == 1 ? "reply" : "replies");
    return intern_printf("%s%s%s %s", requests ? up : "", requests && replies ? " and " : "", replies ? down : "",
                         requests + replies == 1 ? "has" : "have");
}

static void report_traffic(const AnalysisTotals *analysis, GArray *findings)
{
    const CaptureTotals *totals = &analysis->capture;
    if (totals->unauthenticated[DIRECTION_UP] + totals->unauthenticated[DIRECTION_DOWN] > 0)
        add(findings, "no-message-authenticator", SEVERITY_CRITICAL,
            intern_printf("%s no Message-Authenticator. Someone on the path can "
                          "then forge an Access-Accept (BlastRADIUS, CVE-2024-3596), without any quantum computer.",
                          count_unauthenticated(totals)),
            "Update the access points and the server (FreeRADIUS to 3.0.27 or 3.2.5 at least). Then set "
            "require_message_authenticator = yes in each client section, which locks out those that do not send it; "
            "older versions ignore it elsewhere. Or use RadSec.");
    if (totals->keyed_without_eap > 0)
        add(findings, "keys-without-eap", SEVERITY_INFO,
            intern_printf("4-way handshakes with no EAP before them: %s. They used a cached PMK (PMKSA) or a "
                          "passphrase, or renewed keys.",
                          grouped(totals->keyed_without_eap)),
            "Nothing: they take no round trip to the server, and have no cell.");
    if (totals->unopened_frames > 0)
        add(findings, "unopened-frames", analysis->authentications > 0 ? SEVERITY_LOW : SEVERITY_MEDIUM,
            intern_printf("%s of %s frames could not be opened, and may hold authentications: %s.",
                          grouped(totals->unopened_frames), grouped(totals->frames), capture_list_unopened(totals)),
            "Capture where the traffic is not wrapped or encrypted: at the RADIUS server, or on the wired side of the "
            "controller or tunnel end.");
    /* Unopened frames may hide one, unless the capture shows that its clients got their keys without EAP. */
    if (analysis->authentications == 0 && (totals->unopened_frames == 0 || totals->keyed_without_eap > 0))
        add(findings, "no-authentication", SEVERITY_INFO,
            intern_printf("Its %s %sframes hold no authentication by EAP or TLS.%s%s",
                          grouped(totals->frames - totals->unopened_frames), totals->unopened_frames ? "readable " : "",
                          totals->requests_without_eap ? intern_printf(" Access-Requests without EAP: %s.",
                                                                       grouped(totals->requests_without_eap))
                                                       : "",
                          totals->unanswered_identities ? intern_printf(" Identity requests without an answer: %s.",
                                                                        grouped(totals->unanswered_identities))
                                                        : ""),
            "Capture while a client connects, on the access point's port or at the RADIUS server.");
}

void analyze_report(const GArray *tallies, const FragmentAdvice *advice, const AnalysisTotals *totals, GArray *findings)
{
    for (guint i = 0; i < tallies->len; i++) {
        const Occurrence *tally = &g_array_index(tallies, Occurrence, i);
        Finding finding = tally->first;
        finding.fix = fragment_advice_word(advice, finding.fix);
        finding.subject =
            intern_printf("%s of %s authentications, %sat frame %" G_GUINT64_FORMAT, grouped(tally->count),
                          grouped(totals->authentications), tally->count > 1 ? "as " : "", tally->frame);
        findings_add(findings, finding);
    }
    report_file(&totals->capture, findings);
    report_traffic(totals, findings);
    findings_sort(findings);
}
