#include "commands/check/check.h"

#include <math.h>

#include "commands/check/own_chains.h"
#include "protocols/eap/scenarios.h"
#include "study/matrix.h"

enum { MOST_CELLS = 10000 };

/* An axis that the user did not name takes every implementation in the table. */
static Options *name_all_implementations(const RunContext *context, const Options *options)
{
    Options *full = options_new(options->command);
    options_merge(full, options);
    for (Role role = ROLE_SERVER; role <= ROLE_SUPPLICANT; role++) {
        g_autoptr(GArray) known = software_list(context->software, role_keys[role]);
        for (guint i = 0; i < known->len; i++)
            options_give(full, option_find(full->command, role_keys[role]),
                         (Given){g_array_index(known, Implementation, i).label, "", SOURCE_GLOBAL});
    }
    return full;
}

typedef struct {
    Value client_fragment;
    Value framed_mtu;
    Value path_mtu;
    Value runs;
    Value timeout;
} Settings;

static Forecast *foresee(RunContext *context, Cell cell, const OwnChains *own, const Settings *settings, GError **error)
{
    const Algorithm *sig = catalog_find(context->catalog, ALGORITHM_SIGNATURE, cell.sig);
    const CertificateFacts *leaf = &g_array_index(own->chains[SIDE_SERVER], CertificateFacts, 0);
    const char *client_sig = g_array_index(own->chains[SIDE_CLIENT], CertificateFacts, 0).key_name;
    cell.sig = sig ? sig->name : leaf->key_name;
    cell.ca_sig = sig ? sig->name : leaf->signer ? leaf->signer->name : leaf->signature_name;
    cell.client_sig = sig || g_str_equal(client_sig, cell.sig) ? NULL : client_sig;
    own_chains_shape_cell(own, &cell);
    Forecast *forecast = forecast_new(context, &cell, error);
    if (!forecast)
        return NULL;
    own_chains_apply(own, sig, sig, forecast);
    Network *network = &forecast->network;
    network->timeout_ns = isnan(settings->timeout.number) ? network->timeout_ns : (gint64)settings->timeout.number;
    if (!isnan(settings->client_fragment.number))
        network->fragmenters[DIRECTION_UP] = (Fragmenter){(guint)settings->client_fragment.number};
    if (!isnan(settings->framed_mtu.number))
        network->framed_mtu = (guint)settings->framed_mtu.number;
    network_refragment(network, method_find(cell.own[AXIS_METHOD].text));
    return forecast;
}

/* Where only the key exchange needs the TLS 1.3 that a program lacks, it gets in with TLS 1.2 and a classical one. */
static void fall_back(Forecast *forecast)
{
    const Algorithm *asked = forecast->kem;
    if (!forecast_negotiation(forecast).refusal.id)
        return;
    forecast->kem = catalog_find(forecast->context->catalog, ALGORITHM_KEM, "P-256");
    if (forecast_negotiation(forecast).refusal.id)
        forecast->kem = asked;
    forecast->cell.kem = forecast->kem->name;
}

static GArray *make_cells(RunContext *context, const Options *options, GError **error)
{
    g_autoptr(Options) full = name_all_implementations(context, options);
    double count = 0;
    if (!matrix_count(&wifi_scenario, full, context, &count, error))
        return NULL;
    if (count <= MOST_CELLS)
        return matrix_multiply(full, context, forecast_cell(NULL, NULL), error);
    (void)error_input(error, "that makes %.0f cells, over check's limit of %d. Shorten the lists.", count, MOST_CELLS);
    return NULL;
}

static gboolean judge(RunContext *context, const Options *options, const OwnChains *own, gboolean is_live,
                      Results *results, GError **error)
{
    Settings settings = {0};
    gboolean may_fall_back = is_live || options_given(options, "kem").source == SOURCE_DEFAULT;
    g_autoptr(GArray) cells = make_cells(context, options, error);
    if (!cells || !options_value(options, NULL, "client-fragment", &settings.client_fragment, error) ||
        !options_value(options, NULL, "framed-mtu", &settings.framed_mtu, error) ||
        !options_value(options, NULL, "radius-mtu", &settings.path_mtu, error) ||
        !options_value(options, NULL, "runs", &settings.runs, error) ||
        !options_value(options, NULL, "timeout", &settings.timeout, error))
        return FALSE;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++) {
        g_autoptr(Forecast) forecast = foresee(context, g_array_index(cells, Cell, i), own, &settings, error);
        if (!forecast)
            return FALSE;
        /* A running server has shown that it is none that would refuse its own suite. */
        if (is_live && forecast_negotiation(forecast).refusal.by == BY_SERVER)
            continue;
        if (may_fall_back)
            fall_back(forecast);
        if (g_hash_table_add(seen, cell_key(&forecast->cell, AXIS_ANY)))
            verdict_add(forecast, (guint)settings.runs.number, (guint)settings.path_mtu.number, results);
        if (own->is_client_assumed && method_find(forecast->cell.own[AXIS_METHOD].text) == METHOD_TLS)
            findings_add(results->findings,
                         (Finding){"client-chain-assumed", SEVERITY_INFO, "EAP-TLS",
                                   "The client's chain is taken to be as large as the server's.",
                                   "Name it with --client-chain FILE, or a method without one with --method."});
    }
    findings_add(results->findings,
                 (Finding){"sizes-only", SEVERITY_INFO, "these verdicts",
                           "They go by sizes, timers and the TLS versions that each program can have. Post-quantum "
                           "algorithms need TLS 1.3 turned on, and the Linux daemons on OpenSSL 3.5.",
                           "Try the real daemons with pqtoll wifi, and each kind of client on a test network."});
    findings_add_all(results->findings, context->catalog->findings);
    findings_add_all(results->findings, context->findings);
    return TRUE;
}

gboolean check_chains(RunContext *context, const Options *options, GArray *const chains[SIDE_COUNT], Results *results,
                      GError **error)
{
    g_autoptr(OwnChains) own = own_chains_as_sent(chains);
    return judge(context, options, own, TRUE, results, error);
}

gboolean check_run(RunContext *context, const Options *options, Results *results, json_t *certificates, GError **error)
{
    g_autoptr(OwnChains) own = own_chains_read(context, options, results->findings, error);
    if (!own)
        return FALSE;
    own_chains_append_json(own, certificates);
    return judge(context, options, own, FALSE, results, error);
}
