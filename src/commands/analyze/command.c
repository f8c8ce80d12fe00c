#include "commands/analyze/command.h"

#include <math.h>

#include "commands/analyze/analysis.h"
#include "commands/analyze/observation_forecasts.h"
#include "commands/analyze/observations.h"
#include "protocols/eap/model/forecast.h"
#include "protocols/eap/scenarios.h"

static gboolean print_cell(const Observation *observation, gpointer printer, GError **error)
{
    return cell_printer_add(printer, observation, error);
}

static json_t *describe_totals(const AnalysisTotals *totals)
{
    const CaptureTotals *capture = &totals->capture;
    const struct {
        const char *name;
        guint64 count;
    } counts[] = {
        {"files", capture->files},
        {"files_passed_over", capture->other_files},
        {"frames", capture->frames},
        {"duplicate_frames", capture->duplicate_frames},
        {"unopened_frames", capture->unopened_frames},
        {"cut_frames", capture->cut_frames},
        {"authentications", totals->authentications},
        {"completed", totals->completed},
    };
    json_t *object = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set_new(object, counts[i].name, json_integer((json_int_t)counts[i].count));
    const Fields *own = &totals->conclusion.totals;
    for (guint i = 0; i < own->count; i++)
        json_object_set_new(object, own->paths[i], json_integer(own->data[i].number));
    json_object_set_new(object, "incomplete_datagrams", json_integer((json_int_t)capture->incomplete_datagrams));
    json_t *unopened = json_object();
    for (guint i = 0; i < capture->unopened_kinds; i++)
        json_object_set_new(unopened, capture->unopened[i].name, json_integer((json_int_t)capture->unopened[i].frames));
    json_object_set_new(object, "unopened", unopened);
    return object;
}

static void add_ending(Document *document, CellPrinter *printer, const AnalysisTotals *totals)
{
    json_set_at(document->fields, "capture", describe_totals(totals));
    if (document->form != FORM_TEXT)
        return;
    cell_printer_finish(printer, &totals->capture, totals->completed);
    if (totals->authentications > 0 && document->results->summaries->len > 0)
        g_string_append_c(document_text(document), '\n');
    observation_forecasts_add(document);
}

/* An array of Cell, each checked, so that a mistake is refused before anything is printed. */
static GArray *make_what_ifs(const AnalyzeSettings *settings, RunContext *context, GError **error)
{
    const GArray *suites = settings->what_ifs;
    g_autoptr(GArray) cells = array_new(Cell);
    for (guint i = 0; i + 1 < suites->len; i += 2) {
        Cell cell = forecast_cell(g_array_index(suites, Value, i).text, g_array_index(suites, Value, i + 1).text);
        cell.own[AXIS_SERVER].text = settings->server;
        cell.own[AXIS_SUPPLICANT].text = settings->supplicant;
        cell.intermediates = isnan(settings->intermediates) ? 0 : settings->intermediates;
        cell.send_root = settings->send_root == 1;
        g_autoptr(Forecast) forecast = forecast_new(context, &cell, error);
        if (!forecast)
            return NULL;
        cell.intermediates = settings->intermediates;
        cell.send_root = settings->send_root;
        g_array_append_val(cells, cell);
    }
    return g_steal_pointer(&cells);
}

int command_analyze(RunContext *context, const AnalyzeSettings *settings, GError **error)
{
    g_autoptr(GArray) what_ifs = make_what_ifs(settings, context, error);
    if (!what_ifs)
        return ERROR_INPUT;
    g_autoptr(Document) document = output_new(&settings->output);
    g_autoptr(CellPrinter) printer = cell_printer_new(document, settings->identities);
    g_autoptr(Analysis) analysis = analyze_capture(context, settings->paths, print_cell, printer, error);
    if (!analysis)
        return ERROR_INPUT;
    Results *results = document->results;
    const AnalysisTotals *totals = analysis_totals(analysis);
    if (totals->capture.other_files > 0)
        output_note(&settings->output, "Files that are empty or no capture were passed over: %u, as %s",
                    totals->capture.other_files, totals->capture.other_file);
    findings_add_all(results->findings, totals->conclusion.findings);
    findings_add_all(results->findings, context->catalog->findings);
    for (guint i = 0; i < what_ifs->len; i++)
        if (!analysis_what_if(analysis, g_array_index(what_ifs, Cell, i), results, error))
            return ERROR_FAULT;
    results_finish(results);
    add_ending(document, printer, totals);
    if (!document_write(document, error))
        return ERROR_FAULT;
    /* CSV has no place for findings. */
    for (guint i = 0; document->form == FORM_CSV && i < results->findings->len; i++) {
        const Finding *finding = &g_array_index(results->findings, Finding, i);
        output_note(&settings->output, "%s: %s: %s", finding->id, finding->subject, finding->message);
    }
    gboolean has_failures = totals->completed < totals->authentications;
    return has_failures && settings->output.strict ? EXIT_STRICT : output_status(&settings->output, results);
}
