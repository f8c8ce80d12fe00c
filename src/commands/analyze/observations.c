#include "commands/analyze/observations.h"

#include "base/clock.h"
#include "base/units.h"
#include "commands/analyze/observation_fields.h"
#include "commands/analyze/offer_table.h"
#include "output/cell_json.h"
#include "protocols/protocols.h"

struct CellPrinter {
    Document *document;
    GPtrArray *types; /* of CellType; each has two shapes, since "failure" is null or an object */
    guint64 printed;
    guint64 without_verdict;
    ObservationFields row;
    OfferTable *offers;
};

/* Returns the cell that every command prints for this type, with marks for the values of a captured handshake. */
static json_t *make_shape(const CellPrinter *printer, const CellType *type, gboolean has_failed)
{
    Cell cell = cell_new(type);
    cell.engine = "capture";
    cell.basis = "measured";
    Sample sample = sample_new();
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof sample);
    Summary *summary = summary_new(&cell, g_array_append_val(samples, sample));
    json_t *object = cell_json_new(summary, printer->document->section_of(&cell));
    summary_free(summary);
    for (guint i = 0; i < printer->row.fields.count; i++) {
        const char *path = printer->row.fields.paths[i];
        if ((has_failed || !g_str_has_prefix(path, "failure.")) &&
            (!g_str_equal(path, "retransmits") || json_object_get(object, path)))
            row_template_mark(object, path, i);
    }
    return object;
}

CellPrinter *cell_printer_new(Document *document, gboolean shows_identities)
{
    CellPrinter *printer =
        heap_new(CellPrinter, .document = document, .types = g_ptr_array_new(), .offers = offer_table_new());
    observation_fields_init(&printer->row, document->form != FORM_TEXT, shows_identities);
    for (const Dissector *const *each = protocols_dissectors(); document->form != FORM_TEXT && *each; each++) {
        const CellType *type = (*each)->cell_type;
        if (g_ptr_array_find(printer->types, type, NULL))
            continue;
        g_ptr_array_add(printer->types, (gpointer)type);
        document_add_shape(document, make_shape(printer, type, FALSE));
        document_add_shape(document, make_shape(printer, type, TRUE));
    }
    return printer;
}

void cell_printer_free(CellPrinter *printer)
{
    g_ptr_array_unref(printer->row.texts);
    g_ptr_array_unref(printer->types);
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

/* Where the capture does not show the end, nothing is known to have failed. */
static gboolean lacks_verdict(const Failure *failure)
{
    return g_strcmp0(failure->id, FAILURE_INCOMPLETE) == 0 && failure->by == BY_UNKNOWN;
}

static const char *label(const Failure *failure)
{
    return lacks_verdict(failure) ? "no verdict: incomplete" : failure_label(failure);
}

/* With --identities: whose authentication it is, and what that client offered. */
static void print_client(const Fields *fields, const Offered *offered, GString *out)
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
    const char *method = observation->method_label ? observation->method_label : observation->method;
    const char *kem = observation->key_exchange_label ? observation->key_exchange_label : sample->negotiated.kem;
    Figure texts[6];
    char line[256];
    int used = g_snprintf(
        line, sizeof line, LINE_START, figure(texts[0], (gint64)observation->flow->first_frame, FALSE), or_dash(method),
        or_dash(sample->negotiated.tls), or_dash(kem), figure(texts[1], measures[MEASURE_ROUND_TRIPS], FALSE),
        figure(texts[2], measures[MEASURE_BYTES_UP] + measures[MEASURE_BYTES_DOWN], FALSE));
    used = MIN(used, (int)sizeof line - 1);
    if (sample->failure.id)
        g_snprintf(line + used, sizeof line - (gsize)used, "%s\n", label(&sample->failure));
    else
        g_snprintf(line + used, sizeof line - (gsize)used, LINE_END, figure(texts[3], measures[MEASURE_TOTAL_NS], TRUE),
                   figure(texts[4], client_side_ns, TRUE), figure(texts[5], server_side_ns, TRUE),
                   sample->negotiated.resumed == TRUE ? "resumed" : "ok");
    g_string_append(out, line);
    print_client(&printer->row.fields, &observation->offered, out);
}

gboolean cell_printer_add(CellPrinter *printer, const Observation *observation, GError **error)
{
    observation_describe(observation, &printer->row);
    if (printer->document->form != FORM_TEXT) {
        guint index = 0;
        g_ptr_array_find(printer->types, observation->flow->dissector->cell_type, &index);
        document_stream_cell(printer->document, 2 * index + (observation->sample.failure.id != NULL),
                             printer->row.fields.data);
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
