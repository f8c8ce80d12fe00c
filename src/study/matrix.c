#include "study/matrix.h"

#include <math.h>

#include "base/names.h"
#include "engine/device_delay.h"
#include "protocols/eap/radio/options.h"
#include "speed/speed.h"
#include "study/own_pki.h"

/* Options that say the same thing in another way. The one from the stronger source wins; equals are an error. */
static const char *const rivals[][2] = {
    {"suites", "sig"},
    {"suites", "kem"},
    {"snr", "signal"},
    {"resume", "session"},
    {"pki", "sig"},
    {"pki", "suites"},
    {"server-chain", "suites"},
    {"client-chain", "suites"},
    {"pki", "ca-sig"},
    {"pki", "intermediates"},
    {"pki", "send-root"},
    {"server-chain", "sig"},
    {"server-chain", "ca-sig"},
    {"server-chain", "intermediates"},
    {"server-chain", "send-root"},
    {"client-chain", "sig"},
    {"client-chain", "ca-sig"},
    {"client-chain", "intermediates"},
    {"client-chain", "send-root"},
};

/* For check, --sig reissues the user's chains. */
static gboolean are_rivals(const Request *request, gsize pair)
{
    return !g_str_equal(request->command, "check") || !g_str_equal(rivals[pair][1], "sig");
}

static gboolean check_rivals(const Request *request, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++) {
        if (!are_rivals(request, i))
            continue;
        Given first = request_given(request, rivals[i][0]), second = request_given(request, rivals[i][1]);
        /* The user's certificates cannot be changed in part. */
        gboolean is_whole = options_find("run", rivals[i][0])->type == OPTION_PATH;
        if (first.source != SOURCE_DEFAULT &&
            (first.source == second.source || (is_whole && second.source > first.source)))
            return error_input(error, "%s: %s and %s exclude each other. Give one of them.", second.origin,
                               rivals[i][0], rivals[i][1]);
    }
    return TRUE;
}

static gboolean is_overruled(const Request *request, const char *name)
{
    /* A target has the certificate that it has. */
    if (g_str_equal(name, "sig") && request_given(request, "target").text &&
        request_given(request, name).source == SOURCE_DEFAULT)
        return TRUE;
    if (radio_options_are_given(request) && !radio_options_include(name))
        return TRUE;
    if (g_str_equal(name, "p99"))
        return !request_switch(request, "find-capacity");
    /* Likewise a RADIUS server, which picks the key exchange too unless one is asked for. */
    if (g_str_equal(request->command, "load") && request_given(request, "target").text &&
        (names_list_has("sig ca-sig intermediates send-root server", name) ||
         (g_str_equal(name, "kem") && request_given(request, name).source == SOURCE_DEFAULT)))
        return TRUE;
    if (g_str_equal(name, "snr"))
        return request_given(request, "signal").source > request_given(request, name).source;
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (are_rivals(request, i) && g_str_equal(name, rivals[i][1]) &&
            request_given(request, rivals[i][0]).source > request_given(request, name).source)
            return TRUE;
    return FALSE;
}

static GArray *axis_values(const Request *request, Lab *lab, const Axis *axis, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(axis->name), "_", '-');
    const Option *option = options_find(request->command, name);
    if (!option || !(option->flags & OPTION_LIST) || is_overruled(request, name))
        return g_array_new(FALSE, FALSE, sizeof(Value));
    return request_values(request, lab, name, error);
}

gboolean matrix_count(const Request *request, Lab *lab, double *count, GError **error)
{
    g_autoptr(GArray) suites = check_rivals(request, error) ? request_values(request, lab, "suites", error) : NULL;
    if (!suites)
        return FALSE;
    *count = MAX(suites->len / 2, 1);
    for (const Axis *axis = cell_axes; axis->name; axis++) {
        g_autoptr(GArray) values = axis_values(request, lab, axis, error);
        if (!values)
            return FALSE;
        *count *= MAX(values->len, 1);
    }
    return TRUE;
}

static GArray *cells_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Cell));
}

static GArray *multiply(const GArray *cells, const Axis *axis, const GArray *values)
{
    GArray *product = cells_new();
    for (guint i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i);
        for (guint j = 0; j < MAX(values->len, 1); j++) {
            if (values->len > 0)
                cell_set(&cell, axis, g_array_index(values, Value, j));
            g_array_append_val(product, cell);
        }
    }
    return product;
}

static GArray *seed_with_suites(const Request *request, Lab *lab, Cell cell, GError **error)
{
    g_autoptr(GArray) suites = request_values(request, lab, "suites", error);
    if (!suites || !own_pki_apply(request, lab, &cell, error))
        return NULL;
    GArray *cells = cells_new();
    for (guint i = 0; i < MAX(suites->len, 1); i += 2) {
        if (suites->len > 0) {
            cell.sig = cell.pki ? cell.sig : g_array_index(suites, Value, i).text;
            cell.kem = g_array_index(suites, Value, i + 1).text;
        }
        g_array_append_val(cells, cell);
    }
    return cells;
}

/* Every cell brings its own, so the plan drops most of them as repeats. */
static GArray *add_baselines(const Request *request, Lab *lab, const GArray *cells, GError **error)
{
    g_autoptr(GArray) suite = request_values(request, lab, "baseline", error);
    if (!suite)
        return NULL;
    /* Small devices do not use RSA. */
    for (guint i = 0; i < cells->len && request_given(request, "baseline").source == SOURCE_DEFAULT; i++)
        if (g_array_index(cells, Cell, i).device && suite->len > 0)
            g_array_index(suite, Value, 0).text = g_intern_static_string("ECDSA-P256");
    GArray *all = cells_new();
    for (guint i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i), baseline = cell;
        if (suite->len > 0) {
            baseline.sig = baseline.ca_sig = g_array_index(suite, Value, 0).text;
            baseline.kem = g_array_index(suite, Value, 1).text;
            baseline.pki = baseline.client_sig = NULL;
            if (cell.target) {
                baseline = cell;
                baseline.kem = g_array_index(suite, Value, 1).text;
            }
            baseline.baseline = TRUE;
            g_array_append_val(all, baseline);
        }
        cell.ca_sig = cell.ca_sig ? cell.ca_sig : cell.sig;
        g_array_append_val(all, cell);
    }
    return all;
}

/* Takes the cells over. */
static GArray *multiply_by_axes(const Request *request, Lab *lab, GArray *cells, GError **error)
{
    for (const Axis *axis = cell_axes; cells && axis->name; axis++) {
        g_autoptr(GArray) values = axis_values(request, lab, axis, error);
        g_autoptr(GArray) before = cells;
        cells = values ? multiply(before, axis, values) : NULL;
    }
    return cells;
}

GArray *matrix_multiply(const Request *request, Lab *lab, Cell cell, GError **error)
{
    return multiply_by_axes(request, lab, g_array_append_vals(cells_new(), &cell, 1), error);
}

static GArray *expand_handshakes(const Request *request, Lab *lab, Cell blank, GError **error)
{
    if (radio_options_are_given(request)) {
        blank.via = request_path(request, "via");
        /* A network's name may hold anything, spaces and quotes at its ends too. */
        Given ssid = request_given(request, "ssid");
        blank.ssid = ssid.source == SOURCE_FLAG ? ssid.text : request_path(request, "ssid");
        return matrix_multiply(request, lab, blank, error);
    }
    if (g_str_equal(blank.kind, "load") && request_given(request, "target").text)
        return matrix_multiply(request, lab, blank, error);
    g_autoptr(GArray) cells = multiply_by_axes(request, lab, seed_with_suites(request, lab, blank, error), error);
    return cells ? add_baselines(request, lab, cells, error) : NULL;
}

static GArray *expand_operations(const Request *request, Lab *lab, Cell blank, GError **error)
{
    static const char *const names[] = {[ALGORITHM_SIGNATURE] = "sig", [ALGORITHM_KEM] = "kem"};
    g_autoptr(GArray) cells = cells_new();
    g_autoptr(Request) defaults = request_new("wifi");
    gboolean names_any = request_given(request, "sig").text || request_given(request, "kem").text;
    for (AlgorithmKind kind = ALGORITHM_SIGNATURE; kind <= ALGORITHM_KEM; kind++) {
        g_autoptr(GArray) values = request_values(names_any ? request : defaults, lab, names[kind], error);
        if (!values)
            return NULL;
        for (guint i = 0; i < values->len; i++)
            if (!speed_add_cells(lab, catalog_find(lab->catalog, kind, g_array_index(values, Value, i).text), blank,
                                 cells, error))
                return NULL;
    }
    return g_steal_pointer(&cells);
}

GArray *matrix_expand(const Request *request, Lab *lab, const Engine *engine, GError **error)
{
    Cell blank = cell_new(engine->kind);
    blank.engine = engine->name;
    g_autoptr(GArray) cells =
        (engine == &speed_engine ? expand_operations : expand_handshakes)(request, lab, blank, error);
    for (guint i = 0; cells && i < cells->len; i++) {
        Cell *cell = &g_array_index(cells, Cell, i);
        if (!engine->complete(lab, cell, error) || !stretch_complete(lab, cell, error)) {
            if (request->origin && error && (*error)->code == ERROR_INPUT)
                g_prefix_error(error, "%s: ", request->origin);
            return NULL;
        }
    }
    return g_steal_pointer(&cells);
}
