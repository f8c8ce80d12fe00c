#include "commands/analyze/parts.h"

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

static void describe_tls(Analysis *analysis, const TlsView *tls, Observation *observation)
{
    observation->offered = offer_names_describe(analysis->names, tls);
    observation->sample.negotiated.kem = tls->group ? offer_names_group(analysis->names, tls->group) : NULL;
    observation->sample.negotiated.sig = name_signature(analysis->context->catalog, tls);
    observation->is_classical =
        (tls->group && tls_group_is_classical(tls->group)) || (tls->version && tls->version < TLS_1_3);
}

static void keep_known_measures(const Authentication *seen, gint64 *measures)
{
    const EapTrace *trace = &seen->trace;
    if (seen->transport == TRANSPORT_RADIO)
        measures[MEASURE_LINK_RETRIES] = seen->link_retries;
    if (seen->transport >= TRANSPORT_TCP)
        measures[MEASURE_CLIENT_FLIGHT_BYTES] = measures[MEASURE_SERVER_FLIGHT_BYTES] = UNMEASURED;
    if (seen->transport == TRANSPORT_TCP)
        measures[MEASURE_ROUND_TRIPS] = UNMEASURED;
    if (seen->transport == TRANSPORT_QUIC)
        measures[MEASURE_RETRANSMISSIONS] = UNMEASURED;
    /* Where a gap hides the handshake's end, the counts have run on through the connection's data. */
    if (seen->transport >= TRANSPORT_TCP && trace->base.outcome == OUTCOME_OPEN && (trace->base.gaps & GAP_CONTENT))
        measures[MEASURE_BYTES_UP] = measures[MEASURE_BYTES_DOWN] = measures[MEASURE_RETRANSMISSIONS] = UNMEASURED;
}

static gboolean observe(Authentication *seen, gpointer data, GError **error)
{
    Analysis *analysis = data;
    const EapTrace *trace = &seen->trace;
    Observation observation = {seen, eap_trace_sample(trace), trace->method ? eap_method_name(trace->method) : NULL};
    Sample *sample = &observation.sample;
    describe_tls(analysis, &trace->tls, &observation);
    sample->started_unix_ns = trace->base.started_ns;
    sample->failure = analyze_cause(&analysis->suspects, seen);
    keep_known_measures(seen, sample->measures);
    analysis->totals.authentications++;
    analysis->totals.completed += !sample->failure.id;
    analyze_profile(analysis->profiles, trace, sample);
    analyze_tally(analysis->tallies, &analysis->suspects, &observation);
    fragment_advice_add(&analysis->fragment_advice, seen);
    sample->failure.fix = fragment_advice_word(&analysis->fragment_advice, sample->failure.fix);
    return !analysis->sink || analysis->sink(&observation, analysis->data, error);
}

Analysis *analyze_capture(RunContext *context, const char *const *paths, ObservationSink sink, gpointer data,
                          GError **error)
{
    g_autoptr(Analysis) analysis = g_new(Analysis, 1);
    *analysis = (Analysis){context,
                           sink,
                           data,
                           .suspects = suspects_new(context->software),
                           .tallies = g_array_new(FALSE, FALSE, sizeof(Occurrence)),
                           .profiles = g_array_new(FALSE, FALSE, sizeof(Profile)),
                           .names = offer_names_new(context->catalog)};
    return capture_read_all(paths, observe, analysis, &analysis->totals.capture, error) ? g_steal_pointer(&analysis)
                                                                                        : NULL;
}

void analysis_free(Analysis *analysis)
{
    suspects_clear(&analysis->suspects);
    g_array_unref(analysis->tallies);
    g_array_unref(analysis->profiles);
    offer_names_free(analysis->names);
    g_free(analysis);
}

const AnalysisTotals *analysis_totals(const Analysis *analysis)
{
    return &analysis->totals;
}

void analysis_add_findings(const Analysis *analysis, GArray *findings)
{
    analyze_report(analysis->tallies, &analysis->fragment_advice, &analysis->totals, findings);
}
