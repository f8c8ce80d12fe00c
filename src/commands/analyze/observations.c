#include "commands/analyze/observations.h"

#include "base/clock.h"
#include "base/units.h"
#include "commands/analyze/observation_fields.h"
#include "commands/analyze/offer_table.h"
#include "output/cell_json.h"
#include "protocols/eap/scenarios.h"
#include "protocols/tls/scenario.h"

/* A cell's shape depends on its kind, and in JSON on whether its failure is null. */
enum { SHAPE_TLS = 1, SHAPE_FAILED = 2, SHAPE_COUNT = 4 };

struct CellPrinter {
    Document *document;
    gboolean shows_identities;
    guint64 printed;
    guint64 without_verdict;
    ObservationFields fields;
    OfferTable *offers;
};

static void describe(CellPrinter *printer, const Observation *observation)
{
    observation_describe(observation, printer->document->form != FORM_TEXT, printer->shows_identities,
                         &printer->fields);
}

/* The cell that every command prints, so that a capture's cannot drift from it. */
static json_t *make_shape(const CellPrinter *printer, guint shape)
{
    Cell cell = cell_new(shape & SHAPE_TLS ? &tls_cell_type : &wifi_cell_type);
    cell.engine = "capture";
    cell.basis = "measured";
    Sample sample = sample_new();
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof sample);
    Summary *summary = summary_new(&cell, g_array_append_val(samples, sample));
    json_t *object = cell_json_new(summary, printer->document->section_of(&cell));
    summary_free(summary);
    for (guint i = 0; i < printer->fields.count; i++) {
        const char *path = printer->fields.paths[i];
        if (((shape & SHAPE_FAILED) || !g_str_has_prefix(path, "failure.")) &&
            ((shape & SHAPE_TLS) || !g_str_equal(path, "retransmits")))
            row_template_mark(object, path, i);
    }
    return object;
}

CellPrinter *cell_printer_new(Document *document, gboolean shows_identities)
{
    CellPrinter *printer = g_new(CellPrinter, 1);
    *printer = (CellPrinter){document, shows_identities, .fields.texts = g_ptr_array_new_with_free_func(g_free),
                             .offers = offer_table_new()};
    describe(printer, &(Observation){&(Authentication){.trace = eap_trace_new(PLACE_AP_AIR)}, sample_new()});
    for (guint shape = 0; document->form != FORM_TEXT && shape < SHAPE_COUNT; shape++)
        document_add_shape(document, make_shape(printer, shape));
    return printer;
}

void cell_printer_free(CellPrinter *printer)
{
    g_ptr_array_unref(printer->fields.texts);
    offer_table_free(printer->offers);
    g_free(printer);
}

/* Fits 80 columns. A failure has no times, so its id takes their place. */
#define LINE_START "%6s %-6s %-3s %-18s %5s %6s "
#define LINE_END "%7s %6s %6s %s\n"

typedef char Figure[24];

/* text_figure would intern a text for every cell. */
static const char *figure(Figure text, gint64 number, gboolean is_time)
{
    if (number < 0)
        return "-";
    if (is_time)
        snprintf(text, sizeof(Figure), "%" G_GINT64_FORMAT ".%d", (number + 50000) / NS_PER_MS,
                 (int)((number + 50000) / 100000 % 10));
    else
        snprintf(text, sizeof(Figure), "%" G_GINT64_FORMAT, number);
    return text;
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static const char *name_method(const Observation *observation)
{
    static const char *const transports[] = {"(TCP)", "(DTLS)", "(QUIC)"};
    Transport transport = observation->seen->transport;
    return transport >= TRANSPORT_TCP ? transports[transport - TRANSPORT_TCP] : or_dash(observation->method);
}

/* Where the capture does not show the end, nothing is known to have failed. */
static gboolean lacks_verdict(const Failure *failure)
{
    return g_strcmp0(failure->id, FAILURE_INCOMPLETE) == 0 && failure->by == BY_UNKNOWN;
}

static const char *label(const Failure *failure)
{
    return lacks_verdict(failure) ? "no verdict: incomplete" : failure_label(failure);
}

static const char *name_key_exchange(const Observation *observation)
{
    const TlsView *tls = &observation->seen->trace.tls;
    return tls->version && tls_cipher_transports_key(tls->cipher) ? "RSA key transport"
                                                                  : or_dash(observation->sample.negotiated.kem);
}

/* With --identities: whose authentication it is, and what that client offered. */
static void print_client(const ObservationFields *fields, const Offered *offered, GString *out)
{
    if (fields->count == 0)
        return;
    for (guint i = 0; i < fields->count; i++)
        g_string_append_printf(out, "%s%s", i == 0 ? "         " : " ", or_dash(fields->data[i].text));
    if (offered->versions)
        g_string_append_printf(out, "\n         TLS %s; PQ group %s; PQ signature %s", offered->versions,
                               offered->pq_group ? offered->pq_group : "none",
                               offered->pq_signature ? offered->pq_signature : "none");
    g_string_append_c(out, '\n');
}

static void print_line(const CellPrinter *printer, const Observation *observation, GString *out)
{
    const Sample *sample = &observation->sample;
    const gint64 *measures = sample->measures;
    gint64 client_side_ns = 0, ap_ns = 0, server_side_ns = 0;
    observation_split_time(observation, &client_side_ns, &ap_ns, &server_side_ns);
    Figure texts[6];
    char line[256];
    int used =
        g_snprintf(line, sizeof line, LINE_START, figure(texts[0], (gint64)observation->seen->first_frame, FALSE),
                   name_method(observation), or_dash(sample->negotiated.tls), name_key_exchange(observation),
                   figure(texts[1], measures[MEASURE_ROUND_TRIPS], FALSE),
                   figure(texts[2], measures[MEASURE_BYTES_UP] + measures[MEASURE_BYTES_DOWN], FALSE));
    used = MIN(used, (int)sizeof line - 1);
    if (sample->failure.id)
        g_snprintf(line + used, sizeof line - (gsize)used, "%s\n", label(&sample->failure));
    else
        g_snprintf(line + used, sizeof line - (gsize)used, LINE_END, figure(texts[3], measures[MEASURE_TOTAL_NS], TRUE),
                   figure(texts[4], client_side_ns, TRUE), figure(texts[5], server_side_ns, TRUE),
                   sample->negotiated.resumed == TRUE ? "resumed" : "ok");
    g_string_append(out, line);
    print_client(&printer->fields, &observation->offered, out);
}

gboolean cell_printer_add(CellPrinter *printer, const Observation *observation, GError **error)
{
    guint shape = (observation->seen->transport >= TRANSPORT_TCP ? SHAPE_TLS : 0) |
                  (observation->sample.failure.id ? SHAPE_FAILED : 0);
    describe(printer, observation);
    if (printer->document->form != FORM_TEXT) {
        document_stream_cell(printer->document, shape, printer->fields.data);
        return document_flush(printer->document, error);
    }
    GString *out = document_text(printer->document);
    if (printer->printed++ == 0)
        g_string_append_printf(
            out,
            "Basis: measured. Times in ms: in all, then on each side of the capture point.\n\n" LINE_START LINE_END,
            "frame", "method", "TLS", "key exchange", "trips", "bytes", "total", "client", "server", "result");
    print_line(printer, observation, out);
    printer->without_verdict += lacks_verdict(&observation->sample.failure);
    offer_table_add(printer->offers, observation);
    return document_flush(printer->document, error);
}

void cell_printer_finish(CellPrinter *printer, const CaptureTotals *totals, guint64 completed)
{
    if (printer->printed == 0 && totals->unopened_frames == 0)
        return;
    const char *frames = intern_printf("%s frames%s", units_grouped((gint64)totals->frames),
                                       totals->files > 1 ? intern_printf(" of %u files", totals->files) : "");
    const char *unopened = units_grouped((gint64)totals->unopened_frames), *wrappings = capture_list_unopened(totals);
    offer_table_print(printer->offers, printer->document);
    GString *out = document_text(printer->document);
    if (printer->printed == 0)
        g_string_append_printf(out, "No authentication could be read: %s of %s could not be opened (%s).\n", unopened,
                               frames, wrappings);
    else
        g_string_append_printf(out, "\n%s of %s authentications completed, in %s%s.\n",
                               units_grouped((gint64)completed), units_grouped((gint64)printer->printed), frames,
                               wrappings ? intern_printf("; %s frames could not be opened (%s)", unopened, wrappings)
                                         : "");
    if (printer->without_verdict > 0)
        g_string_append_printf(out, "For %s of the rest, the capture shows neither success nor failure.\n",
                               units_grouped((gint64)printer->without_verdict));
}
