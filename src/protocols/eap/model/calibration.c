#include "protocols/eap/model/calibration.h"

#include <jansson.h>
#include <math.h>

#include "protocols/eap/model/fitting.h"
#include "protocols/eap/model/network.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/contention.h"
#include "record/statistics.h"
#include "store/store.h"

#define MILLION 1e6

/* In millionths. The access point does no public-key work, so its time shows what waking a daemon costs on that
 * machine. */
static GArray *list_scales(const Software *software, const Results *results)
{
    GArray *scales = array_new(gint64);
    for (guint i = 0; i < results->summaries->len; i++) {
        const Summary *summary = results->summaries->pdata[i];
        double round_ns = summary->measures[MEASURE_AP_NS].median / summary->measures[MEASURE_ROUND_TRIPS].median;
        double air_ns =
            fmax(summary->measures[MEASURE_AIR_NS].median / summary->measures[MEASURE_ROUND_TRIPS].median, 0);
        double usual_ns = (double)network_usual_ap_round_ns(software, air_ns, summary->cell.backhaul_ns);
        if (summary->cell.type == &wifi_cell_type && g_str_equal(summary->cell.engine, testbed_engine.name) &&
            !contention_is_present(&summary->cell) && summary->completed > 0 && !summary_is_disturbed(summary) &&
            round_ns > 0)
            array_add(scales, gint64, llround(MILLION * round_ns / usual_ns));
    }
    return scales;
}

gboolean calibration_apply(const Options *whole, RunContext *context, GError **error)
{
    const char *path = options_text(whole, "calibration");
    if (!path)
        return TRUE;
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    if (!collection_read((const char *[]){path, NULL}, (const CellType *const[]){&wifi_cell_type, NULL}, databases,
                         results, error))
        return FALSE;
    g_autoptr(GArray) scales = list_scales(context->software, results);
    if (scales->len == 0)
        return error_input(
            error,
            "--calibration: %s has no undisturbed, completed authentication of a lone client on the testbed. Make "
            "some with: pqtoll wifi --db FILE",
            path);
    double scale = statistics_describe((gint64 *)scales->data, scales->len).median / MILLION;
    if (!fitting_is_scale(scale))
        return error_input(error,
                           "--calibration: the access point in %s took %g times the usual time, which the model cannot "
                           "be fitted to. Measure again on a quiet machine.",
                           path, scale);
    fitting_ensure(context);
    fitting_set(context, (Fit){g_intern_static_string("calibration"), scale, scale, fitting_get(context).crypto_scale});
    json_object_set_new(context->provenance, "handling_scale", json_figure(scale));
    /* The probes' fit differs from run to run, so only a calibration sets a run apart. */
    g_string_append_printf(context->digest_suffix, "%.3f", scale);
    return TRUE;
}
