#include "output/document.h"

#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "protocols/eap/radio/table.h"
#include "protocols/eap/scenarios.h"
#include "protocols/tls/scenario.h"

enum { SCHEMA = 1 };

static json_t *in_ms(double ns)
{
    return json_figure(rint(ns) / NS_PER_MS);
}

static json_t *describe_time(const Distribution *time)
{
    return json_pack("{so so so so so so so}", "median", in_ms(time->median), "mean", in_ms(time->mean), "p95",
                     in_ms(time->p95), "p99", in_ms(time->p99), "max", in_ms(time->most), "ci_low", in_ms(time->ci_low),
                     "ci_high", in_ms(time->ci_high));
}

static json_t *median_count(const Summary *summary, Measure measure)
{
    return json_figure(round(summary->measures[measure].median));
}

static json_t *mean_count(const Summary *summary, Measure measure)
{
    return json_figure(round(summary->measures[measure].mean * 1000) / 1000);
}

static json_t *share(double value)
{
    return json_figure(round(value * 1e4) / 1e4);
}

static json_t *describe_intervals(const Summary *summary)
{
    Interval completion = summary_completion_interval(summary), ratio = summary_over_baseline_interval(summary);
    return json_pack("{s{so so so} so so}", "completion", "rate",
                     share(summary->attempts ? (double)summary->completed / summary->attempts : NAN), "ci_low",
                     share(completion.low), "ci_high", share(completion.high), "over_baseline_ci_low", share(ratio.low),
                     "over_baseline_ci_high", share(ratio.high));
}

static json_t *describe_handshake(const Summary *summary)
{
    const Negotiated *used = &summary->negotiated;
    const Distribution *measures = summary->measures;
    return json_pack("{so so so s{so so so so} s{so so} s{so so so} so s{so so so} so so}", "round_trips",
                     median_count(summary, MEASURE_ROUND_TRIPS), "bytes_up", median_count(summary, MEASURE_BYTES_UP),
                     "bytes_down", median_count(summary, MEASURE_BYTES_DOWN), "negotiated", "tls", json_text(used->tls),
                     "kem", json_text(used->kem), "sig", json_text(used->sig), "resumed",
                     used->resumed == UNMEASURED ? json_null() : json_boolean(used->resumed), "flight_bytes", "client",
                     median_count(summary, MEASURE_CLIENT_FLIGHT_BYTES), "server",
                     median_count(summary, MEASURE_SERVER_FLIGHT_BYTES), "cpu_ms", "client",
                     in_ms(measures[MEASURE_CLIENT_CPU_NS].mean), "ap", in_ms(measures[MEASURE_AP_CPU_NS].mean),
                     "server", in_ms(measures[MEASURE_SERVER_CPU_NS].mean), "over_baseline",
                     share(summary_over_baseline(summary)), "per_attempt", "link_retries",
                     mean_count(summary, MEASURE_LINK_RETRIES), "frames_lost", mean_count(summary, MEASURE_FRAMES_LOST),
                     "retransmissions", mean_count(summary, MEASURE_RETRANSMISSIONS), "relay_late_us",
                     json_figure(rint(measures[MEASURE_RELAY_LATE_MEDIAN_NS].median) / NS_PER_US), "priming_ms",
                     in_ms(measures[MEASURE_PRIMING_NS].mean));
}

static json_t *describe_rate(const Summary *summary)
{
    return json_pack("{so so so so}", "offered_per_second", json_figure(summary->cell.arrivals), "per_second",
                     json_figure(round(summary_per_second(summary) * 1000) / 1000), "wall_s",
                     json_figure(rint(summary_span_s(summary) * 1e6) / 1e6), "retransmits",
                     json_figure(summary->sums[MEASURE_RETRANSMISSIONS]));
}

static void add_tls(const Summary *summary, json_t *cell, json_t *times)
{
    const Distribution *measures = summary->measures;
    json_t *messages = json_object();
    for (Measure measure = MEASURE_CLIENT_HELLO_BYTES; measure <= MEASURE_FRAMING_BYTES; measure++) {
        g_autofree char *name = g_strndup(measure_name(&tls_cell_type, measure),
                                          strlen(measure_name(&tls_cell_type, measure)) - strlen("_bytes"));
        json_object_set_new(messages, name, median_count(summary, measure));
    }
    json_object_update_new(cell, json_pack("{so s{so so} so}", "rtt_ms", in_ms(measures[MEASURE_RTT_NS].median),
                                           "memory_bytes", "client", median_count(summary, MEASURE_CLIENT_MEMORY_BYTES),
                                           "server", median_count(summary, MEASURE_SERVER_MEMORY_BYTES),
                                           "bytes_by_message", messages));
    json_object_set_new(times, "connect", describe_time(&measures[MEASURE_CONNECT_NS]));
    json_object_set_new(times, "handshake", describe_time(&measures[MEASURE_HANDSHAKE_NS]));
    json_object_set_new(times, "last_byte", describe_time(&measures[MEASURE_LAST_BYTE_NS]));
}

static void add_radio(const Summary *summary, json_t *cell, json_t *times)
{
    json_object_update_new(cell, json_pack("{so so so}", "band", json_text(radio_table_band(summary)), "frequency_mhz",
                                           median_count(summary, MEASURE_FREQUENCY_MHZ), "signal_dbm",
                                           median_count(summary, MEASURE_SIGNAL_DBM)));
    json_object_set_new(times, "association", describe_time(&summary->measures[MEASURE_ASSOCIATION_NS]));
    json_object_set_new(times, "four_way", describe_time(&summary->measures[MEASURE_FOUR_WAY_NS]));
    json_object_set_new(times, "join", describe_time(&summary->measures[MEASURE_JOIN_NS]));
}

json_t *document_cell(const Summary *summary)
{
    gboolean is_operation = g_str_equal(summary->cell.kind, "speed");
    json_t *cell = cell_to_json(&summary->cell), *times = json_object();
    json_object_update_new(
        cell, json_pack("{so sI sI sI sb}", "run", summary->run ? json_integer(summary->run) : json_null(), "planned",
                        (json_int_t)summary->planned, "attempts", (json_int_t)summary->attempts, "completed",
                        (json_int_t)summary->completed, "stopped_early", summary->stopped_early));
    json_object_update_new(
        cell, is_operation ? json_pack("{so}", "peak_memory_bytes", median_count(summary, MEASURE_PEAK_MEMORY_BYTES))
                           : describe_handshake(summary));
    for (Measure measure = 0; measure < (is_operation ? MEASURE_TOTAL_NS + 1 : MEASURE_TIME_COUNT); measure++)
        json_object_set_new(times, time_names[measure], describe_time(&summary->measures[measure]));
    if (names_list_has("tls load", summary->cell.kind))
        json_object_update_new(cell, describe_rate(summary));
    if (g_str_equal(summary->cell.kind, "tls"))
        add_tls(summary, cell, times);
    if (summary->cell.type == &wifi_cell_type && summary->cell.own[AXIS_SSID].text)
        add_radio(summary, cell, times);
    json_t *per_attempt = json_object_get(cell, "per_attempt");
    if (per_attempt && g_str_equal(summary->cell.kind, "wifi"))
        json_object_set_new(per_attempt, "collisions", mean_count(summary, MEASURE_COLLISIONS));
    if (!is_operation)
        json_object_update_new(cell, describe_intervals(summary));
    if (summary->fit.source)
        json_object_set_new(cell, "fit", fit_to_json(&summary->fit));
    json_object_set_new(cell, "disturbed", json_boolean(summary_is_disturbed(summary)));
    json_object_set_new(cell, "retaken", json_figure(summary->sums[MEASURE_RETAKES]));
    json_object_set_new(cell, "ms", times);
    json_object_set_new(cell, "energy_mj", energy_to_json(&summary->energy));
    json_object_set_new(cell, "thermal", energy_thermal_to_json(summary->windows));
    const Failure *failure = &summary->failure;
    json_object_set_new(cell, "failure",
                        failure->id ? json_pack("{so so so so}", "id", json_text(failure->id), "message",
                                                json_text(failure->message), "fix", json_text(failure->fix), "by",
                                                json_text(failed_by_names[failure->by]))
                                    : json_null());
    json_object_update_missing(cell, summary->details);
    return cell;
}

json_t *document_new(const Results *results)
{
    json_t *cells = json_array(), *findings = json_array();
    for (guint i = 0; i < results->summaries->len; i++)
        json_array_append_new(cells, document_cell(results->summaries->pdata[i]));
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = &g_array_index(results->findings, Finding, i);
        json_array_append_new(findings,
                              json_pack("{so ss so so so}", "id", json_text(finding->id), "severity",
                                        severity_names[finding->severity], "subject", json_text(finding->subject),
                                        "message", json_text(finding->message), "fix", json_text(finding->fix)));
    }
    return json_pack("{si so so sO}", "schema", SCHEMA, "cells", cells, "findings", findings, "runs", results->runs);
}

void document_spread_provenance(json_t *document)
{
    static const char *const names[] = {"host", "cpu", "started", "seed", "pqtoll", "openssl"};
    const json_t *cells = json_object_get(document, "cells"), *runs = json_object_get(document, "runs");
    for (gsize i = 0; i < json_array_size(cells); i++) {
        json_t *cell = json_array_get(cells, i);
        const json_t *run = json_array_get(runs, (gsize)json_integer_value(json_object_get(cell, "run")) - 1);
        for (gsize j = 0; j < G_N_ELEMENTS(names); j++)
            if (json_object_get(run, names[j]))
                json_object_set(cell, names[j], json_object_get(run, names[j]));
    }
}

char *document_to_text(const json_t *document)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    return g_strconcat(text, "\n", NULL);
}
