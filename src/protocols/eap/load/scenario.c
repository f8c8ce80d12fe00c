#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/units.h"
#include "protocols/eap/load/capacity.h"
#include "protocols/eap/load/target_options.h"
#include "protocols/eap/load/timetable.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/wifi.h"
#include "protocols/tls/group.h"
#include "protocols/tls/own_pki.h"

#define DEFAULT_STEP_NS (6 * NS_PER_S)

#define OWN_SERVER_OPTIONS "sig suites ca-sig intermediates send-root server baseline keep server-key"
#define TARGET_OPTIONS                                                                                                 \
    "secret-file password-file user identity ca server-name radsec-chain radsec-key radsec-ca radsec-name"

/* A target has its own certificates, and picks the key exchange too unless one is asked for. */
static gboolean ignores(const Options *options, const char *name)
{
    if (g_str_equal(name, "p99"))
        return !options_switch(options, "find-capacity");
    return options_is_given(options, "target") &&
           (names_list_has(OWN_SERVER_OPTIONS, name) || (g_str_equal(name, "kem") && !options_is_given(options, name)));
}

static gboolean add_cells(const Options *options, RunContext *context, Cell blank, GArray *cells, GError **error)
{
    return options_is_given(options, "target") ? g_array_append_val(cells, blank) != NULL
                                               : own_pki_add_cell(options, context, blank, cells, error);
}

/* Sets the job's runs where --duration or --find-capacity decides how long it lasts. */
static gboolean limit_runs(const Options *options, Job *job, GError **error)
{
    Cell *cell = &job->cell;
    double most = options_is_given(options, "runs") ? job->runs : option_find(options->table, "runs")->most;
    if (isnan(cell->own[AXIS_P99].number) && isnan(cell->duration_ns))
        return TRUE;
    if (!isnan(cell->own[AXIS_P99].number)) {
        cell->duration_ns = isnan(cell->duration_ns) ? DEFAULT_STEP_NS : cell->duration_ns;
        job->runs = (guint)fmin(most, CAPACITY_MOST_RUNS);
        return (isnan(cell->arrivals) && job->runs >= 100) ||
               error_input(error, "--find-capacity chooses the arrivals itself, and needs --runs of 100 or more");
    }
    double offered = fmax(round(cell->arrivals * cell->duration_ns / NS_PER_S), 1);
    job->runs = (guint)(isnan(cell->arrivals) ? most : fmin(offered, most));
    return offered <= most || options_is_given(options, "runs") ||
           error_input(error, "--arrivals for that --duration make over %s attempts", units_grouped((gint64)most));
}

static gboolean read_settings(const Options *options, RunContext *context, Job *job, GError **error)
{
    const Cell *cell = &job->cell;
    TargetSettings settings;
    if (cell->target ? !options_refuse(options, OWN_SERVER_OPTIONS, "pqtoll's own server, not for a target", error)
                     : !options_refuse(options, TARGET_OPTIONS, "a target: add --target", error))
        return FALSE;
    if (!options_switch(options, "find-capacity") && options_given(options, "p99").source > SOURCE_GLOBAL)
        return error_input(error, "%s: p99 needs --find-capacity", options_given(options, "p99").origin);
    if (!limit_runs(options, job, error) || !target_options_read(options, context, &settings, error))
        return FALSE;
    settings.address = cell->target;
    settings.is_radsec = wifi_uses_radsec(cell);
    settings.fragment = wifi_fragment(cell);
    return target_options_give_job(context, &settings, job, error);
}

const Scenario load_scenario = {
    .type = &load_cell_type,
    .summary = "Measure the capacity of a RADIUS server",
    .options = load_options,
    .position = 4,
    .engines = (const Engine *const[]){&live_engine, NULL},
    .section = &load_section,
    .rivals = own_pki_rivals,
    .ignores = ignores,
    .add_cells = add_cells,
    .read_settings = read_settings,
    .schedule = timetable_apply,
    .find_fault = group_find_fault,
};
