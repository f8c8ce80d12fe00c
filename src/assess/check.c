#include "assess/check.h"

#include <math.h>

#include "study/matrix.h"

enum { MOST_CELLS = 10000 };

static void note_oddities(const GPtrArray *chain, const GArray *facts, const char *path, GArray *findings)
{
    for (guint i = 0; i < chain->len; i++) {
        const CertificateFacts *certificate = &g_array_index(facts, CertificateFacts, i);
        if (!certificate->algorithm || !certificate->signer)
            findings_add(
                findings,
                (Finding){"unknown-algorithm", SEVERITY_INFO, path,
                          intern_printf(
                              "pqtoll has no %s for TLS. The certificate's size is exact, but the times leave "
                              "this algorithm out%s.",
                              certificate->algorithm ? certificate->signature_name : certificate->key_name,
                              i == 0 && !certificate->algorithm ? ", and the size of its handshake signature is a guess"
                                                                : ""),
                          "Keep some headroom."});
        if (i == 0 && certificate->is_ca)
            findings_add(findings, (Finding){"no-leaf", SEVERITY_MEDIUM, path,
                                             intern_printf("%s is a CA's certificate, yet it is counted as the leaf.",
                                                           certificate->subject),
                                             "Name the file that holds the server's or the client's own certificate."});
        if (i > 0 && (!chain_issued(chain->pdata[i], chain->pdata[i - 1]) ||
                      X509_cmp(chain->pdata[i], chain->pdata[i - 1]) == 0))
            findings_add(
                findings,
                (Finding){
                    "stray-certificate", SEVERITY_LOW, path,
                    intern_printf("%s is a repeat, or not on the leaf's path. It is counted, since it is in the file.",
                                  certificate->subject),
                    "Take it out of the file."});
    }
}

static GArray *read_chain(const Lab *lab, const Library *library, const char *path, GArray *findings, GError **error)
{
    g_autoptr(GPtrArray) chain = chain_read(library, path, error);
    if (!chain)
        return NULL;
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(CertificateFacts));
    for (guint i = 0; i < chain->len; i++) {
        CertificateFacts certificate = chain_describe(lab->catalog, chain->pdata[i], i == 0);
        g_array_append_val(facts, certificate);
    }
    const char *key = g_array_index(facts, CertificateFacts, 0).key_name;
    if (catalog_find(lab->catalog, ALGORITHM_KEM, key))
        findings_add(
            findings,
            (Finding){"cannot-sign", SEVERITY_HIGH, path,
                      intern_printf(
                          "The leaf's key is %s, which cannot sign. TLS FAILS with it, whatever the sizes say.", key),
                      "Issue the certificate for a signature key, or try one with --sig."});
    note_oddities(chain, facts, path, findings);
    return facts;
}

/* An axis that the user did not name takes every implementation in the table. */
static Request *name_all_implementations(const Lab *lab, const Request *request)
{
    Request *full = request_new(request->command);
    request_merge(full, request);
    for (Role role = ROLE_SERVER; role <= ROLE_SUPPLICANT; role++) {
        g_autoptr(GArray) known = limits_list(lab->limits, role);
        for (guint i = 0; i < known->len; i++)
            request_give(full, options_find(full->command, role_keys[role]),
                         (Given){g_array_index(known, Implementation, i).label, "", SOURCE_GLOBAL});
    }
    return full;
}

static guint count_role(const GArray *chain, const char *role)
{
    guint count = 0;
    for (guint i = 0; i < chain->len; i++)
        count += g_str_equal(g_array_index(chain, CertificateFacts, i).role, role);
    return count;
}

static gboolean share_a_ca(GArray *const chains[SIDE_COUNT])
{
    for (guint i = 0; i < chains[SIDE_SERVER]->len; i++)
        for (guint j = 0; j < chains[SIDE_CLIENT]->len; j++)
            if (g_array_index(chains[SIDE_SERVER], CertificateFacts, i).issuer ==
                g_array_index(chains[SIDE_CLIENT], CertificateFacts, j).issuer)
                return TRUE;
    return FALSE;
}

typedef struct {
    Value client_fragment;
    Value framed_mtu;
    Value path_mtu;
    Value runs;
    Value timeout;
    gboolean roots_are_shared;
} Settings;

static Forecast *foresee(Lab *lab, Cell cell, GArray *const chains[SIDE_COUNT], const Settings *settings,
                         GError **error)
{
    const Algorithm *sig = catalog_find(lab->catalog, ALGORITHM_SIGNATURE, cell.sig);
    const CertificateFacts *leaf = &g_array_index(chains[SIDE_SERVER], CertificateFacts, 0);
    const char *client_sig = g_array_index(chains[SIDE_CLIENT], CertificateFacts, 0).key_name;
    cell.sig = sig ? sig->name : leaf->key_name;
    cell.ca_sig = sig ? sig->name : leaf->signer ? leaf->signer->name : leaf->signature_name;
    cell.client_sig = sig || g_str_equal(client_sig, cell.sig) ? NULL : client_sig;
    cell.intermediates = count_role(chains[SIDE_SERVER], "intermediate");
    cell.send_root = count_role(chains[SIDE_SERVER], "root") > 0;
    Forecast *forecast = forecast_new(lab, &cell, error);
    if (!forecast)
        return NULL;
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast_set_chain(forecast, side, sig ? outline_reissue(chains[side], sig) : g_array_copy(chains[side]));
    Network *network = &forecast->network;
    network->timeout_ns = isnan(settings->timeout.number) ? network->timeout_ns : (gint64)settings->timeout.number;
    forecast->roots_are_shared = settings->roots_are_shared;
    if (!isnan(settings->client_fragment.number))
        network->fragmenters[DIRECTION_UP] = (Fragmenter){(guint)settings->client_fragment.number};
    if (!isnan(settings->framed_mtu.number))
        network->framed_mtu = (guint)settings->framed_mtu.number;
    network_refragment(network, method_find(cell.method));
    return forecast;
}

static GArray *make_cells(Lab *lab, const Request *request, GError **error)
{
    g_autoptr(Request) full = name_all_implementations(lab, request);
    double count = 0;
    if (!matrix_count(full, lab, &count, error))
        return NULL;
    if (count <= MOST_CELLS)
        return matrix_multiply(full, lab, forecast_cell(NULL, NULL), error);
    (void)error_input(error, "that makes %.0f cells, over check's limit of %d. Shorten the lists.", count, MOST_CELLS);
    return NULL;
}

gboolean check_chains(Lab *lab, const Request *request, GArray *const given[SIDE_COUNT], Results *results,
                      GError **error)
{
    GArray *const chains[SIDE_COUNT] = {given[SIDE_SERVER],
                                        given[SIDE_CLIENT] ? given[SIDE_CLIENT] : given[SIDE_SERVER]};
    Settings settings = {.roots_are_shared = given[SIDE_CLIENT] && share_a_ca(chains)};
    g_autoptr(GArray) cells = make_cells(lab, request, error);
    if (!cells || !request_value(request, NULL, "client-fragment", &settings.client_fragment, error) ||
        !request_value(request, NULL, "framed-mtu", &settings.framed_mtu, error) ||
        !request_value(request, NULL, "radius-mtu", &settings.path_mtu, error) ||
        !request_value(request, NULL, "runs", &settings.runs, error) ||
        !request_value(request, NULL, "timeout", &settings.timeout, error))
        return FALSE;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++) {
        g_autoptr(Forecast) forecast = foresee(lab, g_array_index(cells, Cell, i), chains, &settings, error);
        if (!forecast)
            return FALSE;
        if (g_hash_table_add(seen, cell_key(&forecast->cell, AXIS_ANY)))
            verdict_add(forecast, (guint)settings.runs.number, (guint)settings.path_mtu.number, results);
        if (!given[SIDE_CLIENT] && method_find(forecast->cell.method) == METHOD_TLS)
            findings_add(results->findings,
                         (Finding){"client-chain-assumed", SEVERITY_INFO, "EAP-TLS",
                                   "The client's chain is taken to be as large as the server's.",
                                   "Name it with --client-chain FILE, or a method without one with --method."});
    }
    findings_add(results->findings,
                 (Finding){"sizes-only", SEVERITY_INFO, "these verdicts",
                           "They go by sizes. Whether a program supports the algorithms is another matter: the Linux "
                           "daemons need OpenSSL 3.5 and TLS 1.3 turned on.",
                           "Try the real daemons with pqtoll wifi, and each kind of client on a test network."});
    findings_add_all(results->findings, lab->catalog->findings);
    findings_add_all(results->findings, lab->findings);
    return TRUE;
}

gboolean check_run(Lab *lab, const Request *request, Results *results, json_t *certificates, GError **error)
{
    const char *server_path = request_path(request, "server-chain"),
               *client_path = request_path(request, "client-chain");
    if (!server_path)
        return error_input(error, "check needs the server's certificates: --server-chain FILE");
    g_autoptr(Library) library = library_new(lab->catalog->algorithms, error);
    g_autoptr(GArray) server = library ? read_chain(lab, library, server_path, results->findings, error) : NULL;
    g_autoptr(GArray) client =
        server && client_path ? read_chain(lab, library, client_path, results->findings, error) : NULL;
    if (!server || (client_path && !client))
        return FALSE;
    pki_append_json(certificates, SIDE_SERVER, server, TRUE);
    if (client)
        pki_append_json(certificates, SIDE_CLIENT, client, TRUE);
    return check_chains(lab, request, (GArray *const[]){server, client}, results, error);
}
