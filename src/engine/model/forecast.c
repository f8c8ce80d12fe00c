#include "engine/model/forecast.h"

#include <math.h>

Cell forecast_cell(const char *sig, const char *kem)
{
    Cell cell = cell_new("wifi");
    cell.sig = cell.ca_sig = g_intern_string(sig);
    cell.kem = g_intern_string(kem);
    cell.intermediates = cell.send_root = cell.backhaul_ns = 0;
    cell.method = g_intern_static_string("tls");
    cell.session = g_intern_static_string("full");
    cell.server = g_intern_static_string("freeradius");
    cell.link = g_intern_static_string("wifi-5");
    cell.signal = g_intern_static_string("good");
    return cell;
}

static void find_chains(Forecast *forecast)
{
    const Cell *cell = &forecast->cell;
    const Pki *own = cell->pki ? g_hash_table_lookup(forecast->lab->pkis, cell->pki) : NULL;
    PkiShape shape = lab_shape(forecast->lab, cell);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (own || (shape.sig && shape.ca_sig))
            forecast->chains[side] = own ? g_array_copy(own->sides[side].sent) : outline_chain(&shape, side);
}

Forecast *forecast_new(Lab *lab, const Cell *cell, GError **error)
{
    Cell completed = *cell;
    Parties parties;
    completed.engine = model_engine.name;
    if (!model_engine.complete(lab, &completed, error) || !network_find_parties(lab, &completed, &parties, error))
        return NULL;
    Forecast *forecast = g_new(Forecast, 1);
    *forecast = (Forecast){lab,
                           completed,
                           {0},
                           FALSE,
                           catalog_find(lab->catalog, ALGORITHM_KEM, cell->kem),
                           network_new(lab, &completed, &parties)};
    find_chains(forecast);
    return forecast;
}

Forecast *forecast_copy(const Forecast *forecast)
{
    Forecast *copy = g_memdup2(forecast, sizeof *forecast);
    for (Side side = 0; side < SIDE_COUNT; side++)
        copy->chains[side] = g_array_copy(forecast->chains[side]);
    return copy;
}

void forecast_set_chain(Forecast *forecast, Side side, GArray *chain)
{
    g_clear_pointer(&forecast->chains[side], g_array_unref);
    forecast->chains[side] = chain;
}

void forecast_free(Forecast *forecast)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast_set_chain(forecast, side, NULL);
    g_free(forecast);
}

Script *forecast_script(const Forecast *forecast)
{
    return outline_script(forecast->lab->endings, forecast->chains, forecast->kem, method_find(forecast->cell.method),
                          wifi_is_resumed(&forecast->cell), forecast->network.dialect);
}

Demand forecast_demand(const Forecast *forecast, guint *fragments)
{
    g_autoptr(Script) script = forecast_script(forecast);
    return walk_demand(script, &forecast->network, fragments);
}

Summary *forecast_run(const Forecast *forecast, guint runs)
{
    g_autoptr(Script) script = forecast_script(forecast);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (gboolean is_stopped = FALSE; samples->len < runs && !is_stopped;) {
        Sample sample = walk_run(forecast->lab, script, &forecast->network, random, NULL);
        is_stopped = failure_is_limit(&sample.failure);
        g_array_append_val(samples, sample);
    }
    return summary_new(&forecast->cell, samples);
}
