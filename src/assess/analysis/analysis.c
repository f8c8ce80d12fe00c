#include "assess/analysis/parts.h"

typedef struct {
    const char *name;
    const char *family; /* NULL where it is not known */
} Group;

static void add_group(Analysis *analysis, guint code_point, Group group)
{
    g_hash_table_insert(analysis->groups, GUINT_TO_POINTER(code_point), g_memdup2(&group, sizeof group));
}

static Group find_group(Analysis *analysis, guint16 code_point)
{
    const Group *known = g_hash_table_lookup(analysis->groups, GUINT_TO_POINTER(code_point));
    if (known)
        return *known;
    const Algorithm *kem = catalog_find_code(analysis->lab->catalog, ALGORITHM_KEM, code_point);
    Group group = {catalog_group_name(analysis->lab->catalog, code_point), kem ? kem->family : NULL};
    add_group(analysis, code_point, group);
    return group;
}

static gboolean is_classical(Group group)
{
    return g_strcmp0(group.family, "classical") == 0;
}

static const char *list_groups(Analysis *analysis, const TlsGroups *groups, GString *list, const char **pq_offer)
{
    g_string_truncate(list, 0);
    for (guint i = 0; i < groups->count; i++) {
        Group group = find_group(analysis, groups->codes[i]);
        g_string_append(g_string_append(list, i > 0 ? " " : ""), group.name);
        if (!*pq_offer && group.family && !is_classical(group))
            *pq_offer = group.name;
    }
    return list->str;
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

static void describe_tls(Analysis *analysis, const TlsView *tls, Observation *observation)
{
    if (tls->client_hello_bytes > 0) {
        observation->key_shares = list_groups(analysis, &tls->key_shares, analysis->key_shares, &observation->pq_offer);
        observation->offered = list_groups(analysis, &tls->supported_groups, analysis->offered, &observation->pq_offer);
    }
    Group group = tls->group ? find_group(analysis, tls->group) : (Group){0};
    observation->sample.negotiated.kem = group.name;
    observation->sample.negotiated.sig = name_signature(analysis->lab->catalog, tls);
    observation->is_classical = is_classical(group) || (tls->version && tls->version < TLS_1_3);
}

static gboolean observe(Authentication *seen, gpointer data, GError **error)
{
    Analysis *analysis = data;
    const Trace *trace = &seen->trace;
    Observation observation = {seen, trace_sample(trace), trace->method ? eap_method_name(trace->method) : NULL};
    Sample *sample = &observation.sample;
    describe_tls(analysis, &trace->tls, &observation);
    sample->started_unix_ns = trace->started_ns;
    sample->failure = analyze_cause(&analysis->suspects, seen);
    if (seen->transport == TRANSPORT_RADIO)
        sample->measures[MEASURE_LINK_RETRIES] = seen->link_retries;
    if (seen->transport == TRANSPORT_TCP)
        sample->measures[MEASURE_ROUND_TRIPS] = sample->measures[MEASURE_CLIENT_FLIGHT_BYTES] =
            sample->measures[MEASURE_SERVER_FLIGHT_BYTES] = UNMEASURED;
    /* Where a gap hides the handshake's end, the counts have run on through the connection's data. */
    if (seen->transport == TRANSPORT_TCP && trace->outcome == OUTCOME_OPEN && (trace->gaps & GAP_CONTENT))
        sample->measures[MEASURE_BYTES_UP] = sample->measures[MEASURE_BYTES_DOWN] =
            sample->measures[MEASURE_RETRANSMISSIONS] = UNMEASURED;
    analysis->totals.authentications++;
    analysis->totals.completed += !sample->failure.id;
    analyze_profile(analysis->profiles, trace, sample);
    analyze_tally(analysis->tallies, &analysis->suspects, &observation);
    return !analysis->sink || analysis->sink(&observation, analysis->data, error);
}

Analysis *analyze_capture(Lab *lab, const char *const *paths, ObservationSink sink, gpointer data, GError **error)
{
    g_autoptr(Analysis) analysis = g_new(Analysis, 1);
    *analysis = (Analysis){lab,
                           sink,
                           data,
                           .suspects = suspects_new(lab->limits),
                           .tallies = g_array_new(FALSE, FALSE, sizeof(Occurrence)),
                           .profiles = g_array_new(FALSE, FALSE, sizeof(Profile)),
                           .groups = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .offered = g_string_new(NULL),
                           .key_shares = g_string_new(NULL)};
    g_autoptr(Table) groups = table_load("data/groups.csv");
    for (guint row = 0; row < groups->rows; row++)
        add_group(analysis, (guint)table_number(groups, row, "code_point"),
                  (Group){table_text(groups, row, "name"), table_text(groups, row, "family")});
    return capture_read_all(paths, observe, analysis, &analysis->totals.capture, error) ? g_steal_pointer(&analysis)
                                                                                        : NULL;
}

void analysis_free(Analysis *analysis)
{
    suspects_clear(&analysis->suspects);
    g_array_unref(analysis->tallies);
    g_array_unref(analysis->profiles);
    g_hash_table_unref(analysis->groups);
    g_string_free(analysis->offered, TRUE);
    g_string_free(analysis->key_shares, TRUE);
    g_free(analysis);
}

const AnalysisTotals *analysis_totals(const Analysis *analysis)
{
    return &analysis->totals;
}

void analysis_add_findings(const Analysis *analysis, GArray *findings)
{
    analyze_report(analysis->tallies, &analysis->totals, findings);
}
