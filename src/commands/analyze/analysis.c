#include "commands/analyze/parts.h"
#include "protocols/eap/dissector/dissector.h"
#include "protocols/protocols.h"

static Failure explain(const Observation *observation)
{
    const Flow *flow = observation->flow;
    if (flow->trace->outcome == OUTCOME_SUCCESS)
        return (Failure){0};
    if (flow->trace->gaps & GAP_DIRECTION)
        return (Failure){FAILURE_INCOMPLETE, "The capture holds one direction only, so how it ended is not known.",
                         "Capture both directions."};
    return flow->dissector->explain(observation);
}

static gboolean observe(const Flow *flow, gpointer data, GError **error)
{
    Analysis *analysis = data;
    Observation observation = {.flow = flow,
                               .catalog = analysis->context->catalog,
                               .software = analysis->context->software,
                               .sample = trace_sample(flow->trace)};
    observation.sample.started_unix_ns = flow->trace->started_ns;
    observation.sample.failure = explain(&observation);
    flow->dissector->describe(&observation);
    analysis->totals.authentications++;
    analysis->totals.completed += !observation.sample.failure.id;
    analyze_count(&observation, &analysis->counter);
    /* --what-if forecasts EAP only. */
    if (flow->dissector == &eap_dissector)
        analyze_profile(analysis->profiles, flow->state, &observation.sample);
    return !analysis->sink || analysis->sink(&observation, analysis->data, error);
}

Analysis *analyze_capture(RunContext *context, const char *const *paths, ObservationSink sink, gpointer data,
                          GError **error)
{
    g_autoptr(Analysis) analysis = g_new(Analysis, 1);
    *analysis = (Analysis){.context = context,
                           .sink = sink,
                           .data = data,
                           .totals.conclusion = {.counter = &analysis->counter,
                                                 .findings = findings_new(),
                                                 .near_misses = g_string_new(NULL)},
                           .counter = finding_counter_new(),
                           .profiles = array_new(Profile)};
    g_autoptr(Capture) capture = capture_new(protocols_dissectors(), observe, analysis);
    if (!capture_read(capture, paths, error))
        return NULL;
    analysis->totals.capture = *capture_totals(capture);
    analyze_conclude(analysis, capture);
    return g_steal_pointer(&analysis);
}

void analysis_free(Analysis *analysis)
{
    g_array_unref(analysis->totals.conclusion.findings);
    g_string_free(analysis->totals.conclusion.near_misses, TRUE);
    finding_counter_clear(&analysis->counter);
    g_array_unref(analysis->profiles);
    g_free(analysis);
}

const AnalysisTotals *analysis_totals(const Analysis *analysis)
{
    return &analysis->totals;
}
