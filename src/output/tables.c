#include "output/tables.h"

#include <math.h>

#include "base/clock.h"
#include "base/units.h"
#include "output/energy_table.h"
#include "output/text.h"
#include "protocols/eap/load/table.h"
#include "protocols/eap/radio/table.h"
#include "protocols/eap/scenarios.h"
#include "protocols/tls/testbed/table.h"
#include "record/groups.h"
#include "speed/speed.h"

/* More cells than this with one message are counted, not named. */
enum { MOST_SUBJECTS = 6 };

enum { LEAST_FOR_INTERVAL = 6 };

static const char *explain_basis(const char *basis)
{
    if (g_str_equal(basis, "emulated"))
        return "emulated (real programs, links by model)";
    return g_str_equal(basis, "modelled") ? "modelled (computed, at least in part)" : basis;
}

/* As "2.6x 2.2-3.1". */
static const char *describe_ratio(const Summary *summary)
{
    double ratio = summary_over_baseline(summary);
    Interval interval = summary_over_baseline_interval(summary);
    if (summary_is_disturbed(summary))
        return "disturbed";
    if (summary->cell.baseline || isnan(ratio))
        return summary->cell.baseline ? "base" : "-";
    if (isnan(interval.low))
        return intern_printf("%sx", text_figure(ratio, 1));
    return intern_printf("%sx %s-%s", text_figure(ratio, 1), text_figure(floor(interval.low * 10) / 10, 1),
                         text_figure(ceil(interval.high * 10) / 10, 1));
}

/* As "71-79%". */
static const char *describe_completion(const Summary *summary)
{
    Interval interval = summary_completion_interval(summary);
    return intern_printf("%.0f-%.0f%%", floor(interval.low * 100), ceil(interval.high * 100));
}

static void add_handshake(Grid *grid, const Summary *summary)
{
    const Distribution *measures = summary->measures, *total = &measures[MEASURE_TOTAL_NS];
    const char *suite = summary_suite(summary);
    const char *done = intern_printf("%u/%u", summary->completed, summary->attempts);
    if (summary->completed == 0) {
        grid_add(grid, suite, done, summary->failure.id ? failure_label(&summary->failure) : "not run", NULL);
        return;
    }
    const char *over = describe_ratio(summary);
    if (summary->completed < summary->attempts)
        done = intern_printf("%s %s", done, describe_completion(summary));
    if (g_str_equal(summary->cell.kind, "tls")) {
        tls_table_add_row(grid, summary, suite, done, over);
        return;
    }
    grid_add(grid, suite, done, text_figure(measures[MEASURE_ROUND_TRIPS].median, 0),
             text_figure((measures[MEASURE_BYTES_UP].median + measures[MEASURE_BYTES_DOWN].median) / 1000, 1),
             text_ms(total->median),
             isnan(total->ci_low) ? "-" : intern_printf("%s-%s", text_ms(total->ci_low), text_ms(total->ci_high)), over,
             text_ms(measures[MEASURE_CLIENT_NS].mean), text_ms(measures[MEASURE_AIR_NS].mean),
             text_ms(measures[MEASURE_AP_NS].mean), text_ms(measures[MEASURE_BACKHAUL_NS].mean),
             text_ms(measures[MEASURE_SERVER_NS].mean), NULL);
}

/* No interval is wider than the range, which holds the true median with a chance of 1 - 2^(1-n). */
static void note_short_intervals(const GPtrArray *summaries, GString *out)
{
    gboolean any = FALSE;
    for (guint i = 0; i < summaries->len; i++) {
        guint completed = ((const Summary *)summaries->pdata[i])->completed;
        any |= completed > 1 && completed < LEAST_FOR_INTERVAL;
    }
    if (any)
        g_string_append(out, "With fewer than six attempts an interval is only their range, and less sure than 95%.\n");
}

/* A row without a failure has no interval of its own, so the least sure of them stands for all. */
static void note_other_intervals(const GPtrArray *summaries, GString *out)
{
    const Summary *fewest = NULL;
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        if (summary->attempts > 0 && summary->completed == summary->attempts &&
            (!fewest || summary->attempts < fewest->attempts))
            fewest = summary;
    }
    text_wrap(out, "", 0,
              intern_printf("After a ratio, and after \"done\" where some failed, is its 95%% interval.%s",
                            fewest ? intern_printf(" %u of %u means %s.", fewest->completed, fewest->attempts,
                                                   describe_completion(fewest))
                                   : ""));
}

static void print_handshakes(const GPtrArray *summaries, GString *out)
{
    const char *varying = results_varying_axes(summaries);
    const Cell *first = &((const Summary *)summaries->pdata[0])->cell;
    g_autofree char *shared = cell_labels_except(first, AXIS_CONDITION, varying);
    text_wrap(out, "", 0, intern_printf("Basis: %s. %s%s", explain_basis(first->basis), shared, *shared ? "." : ""));
    gboolean is_tls = g_str_equal(first->kind, "tls");
    text_wrap(out, "", 0,
              is_tls
                  ? tls_table_legend
                  : "Times in ms: the median with its 95% interval and over the baseline's, then each party's mean.");
    note_other_intervals(summaries, out);
    if (is_tls)
        tls_table_note_devices(summaries, out);
    else
        note_short_intervals(summaries, out);
    g_autoptr(Groups) groups = results_by_conditions(summaries);
    g_autoptr(Grid) grid = grid_new(is_tls ? "lrrrrrrrrrr" : "lrrrrrrrrrrr");
    for (guint i = 0; i < groups->all->len; i++) {
        const GPtrArray *group = groups->all->pdata[i];
        g_autofree char *conditions = cell_labels(&((const Summary *)group->pdata[0])->cell, AXIS_CONDITION, varying);
        grid_add(grid, "", NULL);
        if (*conditions)
            grid_add(grid, intern_printf("== %s", conditions), NULL);
        if (is_tls)
            tls_table_add_heading(grid, &((const Summary *)group->pdata[0])->cell);
        else
            grid_add(grid, "signature/key exchange", "done", "trips", "kB", "median", "interval", "over", "client",
                     "air", "ap", "backh", "server", NULL);
        for (guint j = 0; j < group->len; j++)
            add_handshake(grid, group->pdata[j]);
    }
    grid_print(grid, out);
}

static const char *in_us(double ns)
{
    return text_figure(ns / NS_PER_US, 1);
}

static void print_operations(const GPtrArray *summaries, GString *out)
{
    text_wrap(out, "", 0,
              "Basis: measured. Times in µs; \"over\" is the median over the first provider's. Memory in KiB.");
    note_short_intervals(summaries, out);
    g_string_append_c(out, '\n');
    g_autoptr(Grid) grid = grid_new("lllrrrrrrr");
    grid_add(grid, "algorithm", "operation", "provider", "runs", "median", "interval", "p95", "p99", "over", "memory",
             NULL);
    const Summary *first = NULL;
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        const Cell *cell = &summary->cell;
        const Distribution *total = &summary->measures[MEASURE_TOTAL_NS];
        if (!first || first->cell.own[AXIS_ALGORITHM].text != cell->own[AXIS_ALGORITHM].text ||
            first->cell.own[AXIS_OPERATION].text != cell->own[AXIS_OPERATION].text)
            first = summary;
        grid_add(grid, cell->own[AXIS_ALGORITHM].text, cell->own[AXIS_OPERATION].text,
                 cell->own[AXIS_IMPLEMENTATION].text, units_grouped(summary->completed), in_us(total->median),
                 isnan(total->ci_low) ? "-" : intern_printf("%s-%s", in_us(total->ci_low), in_us(total->ci_high)),
                 in_us(total->p95), in_us(total->p99),
                 summary_is_disturbed(summary) ? "disturbed"
                 : first == summary || summary_is_disturbed(first)
                     ? ""
                     : intern_printf("%sx", text_figure(total->median / first->measures[MEASURE_TOTAL_NS].median, 2)),
                 text_figure(summary->measures[MEASURE_PEAK_MEMORY_BYTES].median / 1024, 0), NULL);
    }
    grid_print(grid, out);
}

static int run_number(const json_t *run, const char *name)
{
    return (int)json_integer_value(json_object_get(run, name));
}

void tables_print_run(const json_t *run, GString *out)
{
    const json_t *generators = json_object_get(run, "generators");
    const char *started = results_run_text(run, "started"), *host = results_run_text(run, "host");
    if (generators) {
        text_wrap(out, "", 0,
                  intern_printf("%zu generators as one, %s, on %s.", json_array_size(generators), started, host));
        return;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Run %d of %s, ", run_number(run, "id_in_database"), results_run_text(run, "database"));
    if (run_number(run, "shard"))
        g_string_append_printf(line, "shard %d/%d, ", run_number(run, "shard"), run_number(run, "shards"));
    g_string_append_printf(line, "%s, on %s (%s): OpenSSL %s", started, host, results_run_text(run, "cpu"),
                           results_run_text(run, "openssl"));
    const char *name = NULL;
    json_t *daemon = NULL;
    json_object_foreach (json_object_get(run, "daemons"), name, daemon)
        g_string_append_printf(line, ", %s %s", name, results_run_text(daemon, "version"));
    text_wrap(out, "", 0, g_string_append_c(line, '.')->str);
}

void tables_print_cells(const Results *results, GString *out)
{
    g_autoptr(Groups) tables = groups_new();
    for (guint i = 0; i < results->summaries->len; i++) {
        Summary *summary = results->summaries->pdata[i];
        groups_add(tables,
                   g_strdup_printf("%" G_GINT64_FORMAT " %s %s", summary->run, summary->cell.kind, summary->cell.basis),
                   summary);
    }
    gint64 last_run = 0;
    for (guint i = 0; i < tables->all->len; i++) {
        const GPtrArray *table = tables->all->pdata[i];
        const Summary *first = table->pdata[0];
        g_string_append(out, i > 0 ? "\n" : "");
        if (first->run != last_run)
            tables_print_run(results_run(results, first), out);
        last_run = first->run;
        if (g_str_equal(first->cell.kind, "load"))
            load_table_print(table, out);
        else if (first->cell.type == &wifi_cell_type && first->cell.own[AXIS_SSID].text)
            radio_table_print(table, out);
        else
            (g_str_equal(first->cell.kind, "speed") ? print_operations : print_handshakes)(table, out);
        energy_table_print(table, out);
    }
}

static gboolean say_the_same(const Finding *a, const Finding *b)
{
    return a->id == b->id && a->severity == b->severity && a->message == b->message && a->fix == b->fix;
}

/* Where a subject's last part starts, as "apple" does in "ML-DSA-87/X25519, hostapd, apple (modelled)". */
static gsize last_part(const char *subject)
{
    const char *comma = g_strrstr(subject, ", ");
    return comma ? (gsize)(comma + 2 - subject) : 0;
}

/* Says once what the subjects start and end with. */
static char *join_subjects(const GPtrArray *subjects)
{
    const char *first = subjects->pdata[0], *bracket = g_strrstr(first, " (");
    const char *ending = bracket ? bracket : "";
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < MIN(subjects->len, MOST_SUBJECTS); i++) {
        const char *subject = subjects->pdata[i], *before = i > 0 ? subjects->pdata[i - 1] : NULL;
        gsize start = last_part(subject);
        gboolean goes_on = before && last_part(before) == start && strncmp(before, subject, start) == 0;
        if (*ending && g_str_has_suffix(joined->str, ending) && g_str_has_suffix(subject, ending))
            g_string_truncate(joined, joined->len - strlen(ending));
        g_string_append_printf(joined, "%s%s", !before ? "" : goes_on ? " | " : "; ", subject + (goes_on ? start : 0));
    }
    if (subjects->len > MOST_SUBJECTS)
        g_string_append_printf(joined, " and %u more", subjects->len - MOST_SUBJECTS);
    return g_string_free(joined, FALSE);
}

void tables_print_findings(const GArray *findings, GString *out)
{
    const Finding *all = (const Finding *)findings->data;
    g_autofree gboolean *printed = g_new0(gboolean, findings->len);
    for (guint i = 0; i < findings->len; i++) {
        if (printed[i])
            continue;
        g_string_append(out, out->len ? "\n" : "");
        g_autoptr(GPtrArray) subjects = g_ptr_array_new();
        for (guint j = i; j < findings->len; j++) {
            if (!say_the_same(&all[i], &all[j]))
                continue;
            printed[j] = TRUE;
            g_ptr_array_add(subjects, (gpointer)all[j].subject);
        }
        g_autofree char *subject = join_subjects(subjects);
        text_wrap(out, "", 4, intern_printf("[%s] %s: %s", severity_names[all[i].severity], all[i].id, subject));
        text_wrap(out, "    ", 4, all[i].message);
        text_wrap(out, "    Fix: ", 9, all[i].fix);
    }
}
