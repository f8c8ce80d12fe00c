#include "commands/analyze/observations.h"

#include "base/clock.h"
#include "base/units.h"
#include "commands/analyze/observation_fields.h"
#include "commands/analyze/offer_table.h"
#include "output/csv.h"
#include "output/document.h"
#include "protocols/eap/scenarios.h"
#include "protocols/tls/scenario.h"

/* A cell's shape depends on its kind, and in JSON on whether its failure is null. */
enum { SHAPE_TLS = 1, SHAPE_FAILED = 2, SHAPE_COUNT = 4 };

struct CellPrinter {
    Form form;
    gboolean shows_identities;
    guint64 printed;
    guint64 without_verdict;
    ObservationFields fields;
    RowTemplate *templates[SHAPE_COUNT];
    json_t *columns; /* CSV's, as a flat object */
    char *header;
    OfferTable *offers;
};

static void describe(CellPrinter *printer, const Observation *observation)
{
    observation_describe(observation, printer->form != FORM_TEXT, printer->shows_identities, &printer->fields);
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
    json_t *object = document_cell(summary);
    summary_free(summary);
    for (guint i = 0; i < printer->fields.count; i++) {
        const char *path = printer->fields.paths[i];
        if (((shape & SHAPE_FAILED) || !g_str_has_prefix(path, "failure.")) &&
            ((shape & SHAPE_TLS) || !g_str_equal(path, "retransmits")))
            row_template_mark(object, path, i);
    }
    return object;
}

static char *print_json(const json_t *cell)
{
    return json_dumps(cell, JSON_REAL_PRECISION(15));
}

/* The row, without the header, in the printer's columns. */
static char *print_row(const CellPrinter *printer, const json_t *cell)
{
    g_autoptr(json_t) row = json_copy(printer->columns);
    g_autoptr(json_t) flat = csv_flatten(cell);
    json_object_update_existing(row, flat);
    g_autoptr(json_t) rows = json_pack("[O]", row);
    g_autoptr(GString) text = g_string_new(NULL);
    csv_print_objects(rows, text);
    return g_strdup(strchr(text->str, '\n') + 1);
}

static void choose_columns(CellPrinter *printer)
{
    printer->columns = json_object();
    for (guint shape = SHAPE_FAILED; shape < SHAPE_COUNT; shape++) {
        g_autoptr(json_t) cell = make_shape(printer, shape);
        json_object_update_missing_new(printer->columns, csv_flatten(cell));
    }
    g_autoptr(GString) header = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (printer->columns, name, value) {
        g_string_append_printf(header, "%s%s", header->len ? "," : "", name);
        json_object_set_new(printer->columns, name, json_null());
    }
    printer->header = g_strconcat(header->str, "\n", NULL);
}

CellPrinter *cell_printer_new(Form form, gboolean shows_identities)
{
    CellPrinter *printer = g_new(CellPrinter, 1);
    *printer = (CellPrinter){form, shows_identities, .fields.texts = g_ptr_array_new_with_free_func(g_free),
                             .offers = offer_table_new()};
    describe(printer, &(Observation){&(Authentication){.trace = eap_trace_new(PLACE_AP_AIR)}, sample_new()});
    if (form == FORM_CSV)
        choose_columns(printer);
    for (guint shape = 0; form != FORM_TEXT && shape < SHAPE_COUNT; shape++) {
        g_autoptr(json_t) cell = make_shape(printer, shape);
        g_autofree char *printed = form == FORM_CSV ? print_row(printer, cell) : print_json(cell);
        printer->templates[shape] = row_template_new(printed, form == FORM_CSV);
    }
    return printer;
}

void cell_printer_free(CellPrinter *printer)
{
    for (guint shape = 0; shape < SHAPE_COUNT; shape++)
        g_clear_pointer(&printer->templates[shape], row_template_free);
    g_ptr_array_unref(printer->fields.texts);
    json_decref(printer->columns);
    g_free(printer->header);
    offer_table_free(printer->offers);
    g_free(printer);
}

/* Fits 80 columns. A failure has no times, so its id takes their place. */
#define LINE_START "%6s %-6s %-3s %-18s %5s %6s "
#define LINE_END "%7s %6s %6s %s\n"

static void begin_cell(CellPrinter *printer, GString *out)
{
    if (printer->form == FORM_JSON)
        g_string_append(out, printer->printed > 0 ? ",\n  " : "\n  ");
    else if (printer->printed == 0 && printer->form == FORM_CSV)
        g_string_append(out, printer->header);
    else if (printer->printed == 0)
        g_string_append_printf(
            out,
            "Basis: measured. Times in ms: in all, then on each side of the capture point.\n\n" LINE_START LINE_END,
            "frame", "method", "TLS", "key exchange", "trips", "bytes", "total", "client", "server", "result");
    printer->printed++;
}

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

void cell_printer_add(CellPrinter *printer, const Observation *observation, GString *out)
{
    guint shape = (observation->seen->transport >= TRANSPORT_TCP ? SHAPE_TLS : 0) |
                  (observation->sample.failure.id ? SHAPE_FAILED : 0);
    begin_cell(printer, out);
    describe(printer, observation);
    if (printer->form != FORM_TEXT) {
        row_template_fill(printer->templates[shape], printer->fields.data, out);
        return;
    }
    print_line(printer, observation, out);
    printer->without_verdict += lacks_verdict(&observation->sample.failure);
    offer_table_add(printer->offers, observation);
}

void cell_printer_finish(CellPrinter *printer, const CaptureTotals *totals, guint64 completed, GString *out)
{
    if (printer->printed == 0 && totals->unopened_frames == 0)
        return;
    const char *frames = intern_printf("%s frames%s", units_grouped((gint64)totals->frames),
                                       totals->files > 1 ? intern_printf(" of %u files", totals->files) : "");
    const char *unopened = units_grouped((gint64)totals->unopened_frames), *wrappings = capture_list_unopened(totals);
    offer_table_print(printer->offers, out);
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

void cell_printer_add_summary(CellPrinter *printer, const Summary *summary, GString *out)
{
    g_autoptr(json_t) cell = document_cell(summary);
    g_autofree char *printed = printer->form == FORM_CSV ? print_row(printer, cell) : print_json(cell);
    begin_cell(printer, out);
    g_string_append(out, printed);
}
