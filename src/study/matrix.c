#include "study/matrix.h"

#include <math.h>

#include "base/names.h"
#include "protocols/eap/radio/options.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/wifi.h"
#include "protocols/protocols.h"
#include "protocols/tls/device_delay.h"
#include "protocols/tls/own_pki.h"
#include "speed/speed.h"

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

static gboolean check_rivals(const Options *options, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++) {
        Given first = options_given(options, rivals[i][0]), second = options_given(options, rivals[i][1]);
        /* The user's certificates cannot be changed in part. */
        gboolean is_whole = first.text && option_find(options->table, rivals[i][0])->type == OPTION_PATH;
        if (first.source != SOURCE_DEFAULT &&
            (first.source == second.source || (is_whole && second.source > first.source)))
            return error_input(error, "%s: %s and %s exclude each other. Give one of them.", second.origin,
                               rivals[i][0], rivals[i][1]);
    }
    return TRUE;
}

static gboolean is_overruled(const Options *options, const char *name)
{
    /* A target has the certificate that it has. */
    if (g_str_equal(name, "sig") && options_given(options, "target").text &&
        options_given(options, name).source == SOURCE_DEFAULT)
        return TRUE;
    if (radio_options_are_given(options) && !radio_options_include(name))
        return TRUE;
    if (g_str_equal(name, "p99"))
        return !options_switch(options, "find-capacity");
    /* Likewise a RADIUS server, which picks the key exchange too unless one is asked for. */
    if (g_str_equal(options->command, "load") && options_given(options, "target").text &&
        (names_list_has("sig ca-sig intermediates send-root server", name) ||
         (g_str_equal(name, "kem") && options_given(options, name).source == SOURCE_DEFAULT)))
        return TRUE;
    if (g_str_equal(name, "snr"))
        return options_given(options, "signal").source > options_given(options, name).source;
    for (gsize i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (g_str_equal(name, rivals[i][1]) &&
            options_given(options, rivals[i][0]).source > options_given(options, name).source)
            return TRUE;
    return FALSE;
}

static GArray *axis_values(const Options *options, const Axis *axis)
{
    g_autofree char *name = g_strdelimit(g_strdup(axis->name), "_", '-');
    const Option *option = option_find(options->table, name);
    if (!option || !(option->flags & OPTION_LIST) || is_overruled(options, name))
        return g_array_new(FALSE, FALSE, sizeof(Value));
    return g_array_ref((GArray *)options_values(options, name));
}

gboolean matrix_count(const Scenario *scenario, const Options *options, double *count, GError **error)
{
    if (!check_rivals(options, error))
        return FALSE;
    *count = MAX(options_values(options, "suites")->len / 2, 1);
    for (const Axis *axis = scenario->type->axes; axis->name; axis++) {
        g_autoptr(GArray) values = axis_values(options, axis);
        *count *= MAX(values->len, 1);
    }
    return TRUE;
}

static GArray *cells_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Cell));
}

GArray *matrix_multiply_axis(const GArray *cells, const Axis *axis, const GArray *values)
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

static GArray *seed_with_suites(const Options *options, RunContext *context, Cell cell, GError **error)
{
    const GArray *suites = options_values(options, "suites");
    OwnPkiFiles own = own_pki_read(options);
    if (!own_pki_apply(&own, context, &cell, error))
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
static GArray *add_baselines(const Options *options, const GArray *cells)
{
    g_autoptr(GArray) suite = g_array_copy((GArray *)options_values(options, "baseline"));
    /* Small devices do not use RSA. */
    for (guint i = 0; i < cells->len && options_given(options, "baseline").source == SOURCE_DEFAULT; i++)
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
static GArray *multiply_by_axes(const Options *options, GArray *cells)
{
    for (const Axis *axis = cells ? g_array_index(cells, Cell, 0).type->axes : NULL; cells && axis->name; axis++) {
        g_autoptr(GArray) values = axis_values(options, axis);
        g_autoptr(GArray) before = cells;
        cells = matrix_multiply_axis(before, axis, values);
    }
    return cells;
}

static GArray *matrix_multiply(const Options *options, Cell cell)
{
    return multiply_by_axes(options, g_array_append_vals(cells_new(), &cell, 1));
}

static GArray *expand_handshakes(const Options *options, RunContext *context, Cell blank, GError **error)
{
    if (radio_options_are_given(options)) {
        blank.via = options_text(options, "via");
        /* A network's name may hold anything, spaces and quotes at its ends too. */
        Given ssid = options_given(options, "ssid");
        blank.own[AXIS_SSID].text = ssid.source == SOURCE_FLAG ? ssid.text : options_text(options, "ssid");
        return matrix_multiply(options, blank);
    }
    if (g_str_equal(blank.kind, "load") && options_given(options, "target").text)
        return matrix_multiply(options, blank);
    g_autoptr(GArray) cells = multiply_by_axes(options, seed_with_suites(options, context, blank, error));
    return cells ? add_baselines(options, cells) : NULL;
}

static GArray *expand_operations(const Options *options, RunContext *context, Cell blank, GError **error)
{
    static const char *const names[] = {[ALGORITHM_SIGNATURE] = "sig", [ALGORITHM_KEM] = "kem"};
    g_autoptr(GArray) cells = cells_new();
    g_autoptr(Options) defaults = options_new("wifi", protocols_scenarios()[0]->options);
    if (!options_check(defaults, context->catalog, context->links, error))
        return NULL;
    gboolean names_any = options_given(options, "sig").text || options_given(options, "kem").text;
    for (AlgorithmKind kind = ALGORITHM_SIGNATURE; kind <= ALGORITHM_KEM; kind++) {
        const GArray *values = options_values(names_any ? options : defaults, names[kind]);
        for (guint i = 0; i < values->len; i++)
            if (!speed_add_cells(context, catalog_find(context->catalog, kind, g_array_index(values, Value, i).text),
                                 blank, cells, error))
                return NULL;
    }
    return g_steal_pointer(&cells);
}

GArray *matrix_expand(const Scenario *scenario, const Options *options, RunContext *context, const Engine *engine,
                      GError **error)
{
    Cell blank = cell_new(scenario->type);
    blank.engine = engine->name;
    g_autoptr(GArray) cells =
        (engine == &speed_engine ? expand_operations : expand_handshakes)(options, context, blank, error);
    for (guint i = 0; cells && i < cells->len; i++) {
        Cell *cell = &g_array_index(cells, Cell, i);
        if (!engine->complete(context, cell, error) ||
            !(scenario == &wifi_scenario ? wifi_complete_device : device_delay_complete)(context, cell, error)) {
            if (options->origin && error && (*error)->code == ERROR_INPUT)
                g_prefix_error(error, "%s: ", options->origin);
            return NULL;
        }
    }
    return g_steal_pointer(&cells);
}
