#include "commands/analyze/printer.h"

#include "base/clock.h"
#include "base/units.h"
#include "commands/analyze/offer_table.h"
#include "output/cell_json.h"
#include "protocols/protocols.h"

struct CellPrinter {
    Document *document;
    gboolean shows_identities;
    Fields fields;    /* of the current cell; every cell has the same paths, those of all dissectors */
    GPtrArray *texts; /* owns the texts that were made for that cell */
    GPtrArray *types; /* of CellType; each has two shapes, since "failure" is null or an object */
    guint64 printed;
    guint64 without_verdict;
    OfferTable offers;
};

/* The total time by side of the capture point. A part that this point cannot set apart is UNMEASURED. */
typedef struct {
    gint64 client_side_ns, ap_ns, server_side_ns;
} TimeSplit;

static TimeSplit split_time(const Observation *observation)
{
    const Trace *trace = observation->flow->trace;
    gboolean has_air = trace->places & 1U << PLACE_AP_AIR, has_backhaul = trace->places & 1U << PLACE_AP_BACKHAUL;
    if (observation->sample.measures[MEASURE_TOTAL_NS] == UNMEASURED || (trace->gaps & ~GAP_CONTENT))
        return (TimeSplit){UNMEASURED, UNMEASURED, UNMEASURED};
    return (TimeSplit){.client_side_ns = trace->times_ns[has_air ? MEASURE_AIR_NS : MEASURE_AP_NS],
                       .ap_ns = has_air && has_backhaul ? trace->times_ns[MEASURE_AP_NS] : UNMEASURED,
                       .server_side_ns = trace->times_ns[has_backhaul ? MEASURE_BACKHAUL_NS : MEASURE_AP_NS]};
}

static void put_sample(Fields *fields, const Observation *observation)
{
    static const struct {
        const char *path;
        Measure measure;
    } measures[] = {{"round_trips", MEASURE_ROUND_TRIPS},
                    {"bytes_up", MEASURE_BYTES_UP},
                    {"bytes_down", MEASURE_BYTES_DOWN},
                    {"flight_bytes.client", MEASURE_CLIENT_FLIGHT_BYTES},
                    {"flight_bytes.server", MEASURE_SERVER_FLIGHT_BYTES},
                    {"per_attempt.retransmissions", MEASURE_RETRANSMISSIONS},
                    {"retransmits", MEASURE_RETRANSMISSIONS},
                    {"per_attempt.link_retries", MEASURE_LINK_RETRIES},
                    {"ms.total.median", MEASURE_TOTAL_NS},
                    {"ms.total.mean", MEASURE_TOTAL_NS},
                    {"ms.total.p95", MEASURE_TOTAL_NS}};
    const Sample *sample = &observation->sample;
    const Negotiated *used = &sample->negotiated;
    fields_put_text(fields, "kind", DATUM_TEXT, observation->flow->dissector->kind);
    fields_put_text(fields, "sig", DATUM_TEXT, used->sig);
    fields_put_text(fields, "kem", DATUM_TEXT, used->kem);
    fields_put_text(fields, "method", DATUM_TEXT, observation->method);
    fields_put_text(fields, "session", DATUM_TEXT,
                    used->resumed == UNMEASURED ? NULL
                    : used->resumed             ? "resumed"
                                                : "full");
    fields_put_number(fields, "completed", DATUM_COUNT, TRUE, !sample->failure.id);
    for (gsize i = 0; i < G_N_ELEMENTS(measures); i++)
        fields_put_number(fields, measures[i].path, measures[i].measure == MEASURE_TOTAL_NS ? DATUM_NS : DATUM_COUNT,
                          TRUE, sample->measures[measures[i].measure]);
    fields_put_text(fields, "negotiated.tls", DATUM_TEXT, used->tls);
    fields_put_text(fields, "negotiated.kem", DATUM_TEXT, used->kem);
    fields_put_text(fields, "negotiated.sig", DATUM_TEXT, used->sig);
    fields_put_number(fields, "negotiated.resumed", DATUM_SWITCH, TRUE, used->resumed);
    fields_put_text(fields, "failure.id", DATUM_TEXT, sample->failure.id);
    fields_put_text(fields, "failure.message", DATUM_TEXT, sample->failure.message);
    fields_put_text(fields, "failure.fix", DATUM_TEXT, sample->failure.fix);
    fields_put_text(fields, "failure.by", DATUM_TEXT, failed_by_names[sample->failure.by]);
}

static void put_place(Fields *fields, const Observation *observation, GPtrArray *texts)
{
    static const char *const gap_names[] = {"start", "content", "sizes", "rounds", "mixed", "direction"};
    const Flow *flow = observation->flow;
    TimeSplit split = split_time(observation);
    fields_put_text(fields, "capture_point", DATUM_TEXT, observation->capture_point);
    fields_put_number(fields, "first_frame", DATUM_COUNT, TRUE, (gint64)flow->first_frame);
    fields_put_number(fields, "last_frame", DATUM_COUNT, TRUE, (gint64)flow->last_frame);
    fields_put_text(fields, "file", DATUM_TEXT, flow->file);
    fields_put_number(fields, "frame_in_file", DATUM_COUNT, flow->file != NULL, (gint64)flow->frame_in_file);
    fields_put_number(fields, "hops", DATUM_COUNT, observation->hops > 0, observation->hops);
    fields_put_number(fields, "started_unix_ms", DATUM_NS, TRUE, flow->trace->started_ns);
    fields_put_number(fields, "duration_ms", DATUM_NS, TRUE, flow->trace->times_ns[MEASURE_TOTAL_NS]);
    fields_put_number(fields, "split_ms.client_side", DATUM_NS, TRUE, split.client_side_ns);
    fields_put_number(fields, "split_ms.ap", DATUM_NS, TRUE, split.ap_ns);
    fields_put_number(fields, "split_ms.server_side", DATUM_NS, TRUE, split.server_side_ns);
    GString *gaps = flow->trace->gaps ? g_string_new(NULL) : NULL;
    for (gsize i = 0; gaps && i < G_N_ELEMENTS(gap_names); i++)
        if (flow->trace->gaps >> i & 1)
            list_append(gaps, " ", gap_names[i]);
    fields_put_text(fields, "gaps", DATUM_LIST, gaps ? gaps->str : "");
    if (gaps)
        g_ptr_array_add(texts, g_string_free(gaps, FALSE));
}

static void put_offer(Fields *fields, const Offered *offered)
{
    fields_put_text(fields, "offered.groups", DATUM_LIST, offered->groups);
    fields_put_text(fields, "offered.key_shares", DATUM_LIST, offered->key_shares);
    fields_put_text(fields, "offered.versions", DATUM_LIST, offered->versions);
    fields_put_text(fields, "offered.ciphers", DATUM_LIST, offered->ciphers);
    fields_put_text(fields, "offered.signatures", DATUM_LIST, offered->signatures);
}

static char *mac_text(guint64 mac)
{
    GString *text = g_string_new(NULL);
    for (int shift = 40; shift >= 0; shift -= 8)
        g_string_append_printf(text, "%02x%s", (guint)(mac >> shift & 0xff), shift > 0 ? ":" : "");
    return g_string_free(text, FALSE);
}

static void put_own_text(CellPrinter *printer, const char *path, char *text)
{
    g_ptr_array_add(printer->texts, text);
    fields_put_text(&printer->fields, path, DATUM_TEXT, text);
}

static void put_identities(CellPrinter *printer, const Observation *observation)
{
    const Flow *flow = observation->flow;
    put_own_text(printer, "identity", observation->identity ? text_harmless(observation->identity) : NULL);
    put_own_text(printer, "client_mac", observation->client_mac ? mac_text(observation->client_mac) : NULL);
    put_own_text(printer, "from_address", flow->ip_version ? packet_address_text(flow->client_address) : NULL);
    put_own_text(printer, "to_address", flow->ip_version ? packet_address_text(flow->server_address) : NULL);
}

/* The text form needs only the identities. */
static void put_cell(CellPrinter *printer, const Observation *observation)
{
    fields_reset(&printer->fields);
    g_ptr_array_set_size(printer->texts, 0);
    if (printer->document->form != FORM_TEXT) {
        put_sample(&printer->fields, observation);
        put_place(&printer->fields, observation, printer->texts);
        put_offer(&printer->fields, &observation->offered);
        if (observation->flow->dissector->put_fields)
            observation->flow->dissector->put_fields(observation, &printer->fields);
    }
    if (printer->shows_identities)
        put_identities(printer, observation);
}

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
    for (guint i = 0; i < printer->fields.count; i++) {
        const char *path = printer->fields.paths[i];
        if ((has_failed || !g_str_has_prefix(path, "failure.")) &&
            (!g_str_equal(path, "retransmits") || json_object_get(object, path)))
            row_template_mark(object, path, i);
    }
    return object;
}

CellPrinter *cell_printer_new(Document *document, gboolean shows_identities)
{
    CellPrinter *printer = heap_new(CellPrinter, .document = document, .shows_identities = shows_identities,
                                    .texts = g_ptr_array_new_with_free_func(g_free), .types = g_ptr_array_new());
    /* A blank handshake of each protocol lists the paths. */
    for (const Dissector *const *each = protocols_dissectors(); *each; each++) {
        g_autofree void *state = g_malloc0((*each)->state_size);
        put_cell(printer, &(Observation){.flow = &(Flow){.dissector = *each, .state = state}, .sample = sample_new()});
        if (!g_ptr_array_find(printer->types, (*each)->cell_type, NULL))
            g_ptr_array_add(printer->types, (gpointer)(*each)->cell_type);
    }
    for (guint i = 0; document->form != FORM_TEXT && i < printer->types->len; i++) {
        document_add_shape(document, make_shape(printer, printer->types->pdata[i], FALSE));
        document_add_shape(document, make_shape(printer, printer->types->pdata[i], TRUE));
    }
    return printer;
}

void cell_printer_free(CellPrinter *printer)
{
    g_ptr_array_unref(printer->texts);
    g_ptr_array_unref(printer->types);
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
    TimeSplit split = split_time(observation);
    const char *method = observation->method ? observation->method : observation->flow->dissector->label;
    const char *kem = observation->key_exchange_label ? observation->key_exchange_label : sample->negotiated.kem;
    Figure texts[6];
    char line[256];
    int used = g_snprintf(
        line, sizeof line, LINE_START, figure(texts[0], (gint64)observation->flow->first_frame, FALSE), or_dash(method),
        or_dash(sample->negotiated.tls), or_dash(kem), figure(texts[1], measures[MEASURE_ROUND_TRIPS], FALSE),
        figure(texts[2], measures[MEASURE_BYTES_UP] + measures[MEASURE_BYTES_DOWN], FALSE));
    used = MIN(used, (int)sizeof line - 1);
    if (sample->failure.id)
        g_snprintf(line + used, sizeof line - (gsize)used, "%s\n",
                   lacks_verdict(&sample->failure) ? "no verdict: incomplete" : failure_label(&sample->failure));
    else
        g_snprintf(line + used, sizeof line - (gsize)used, LINE_END, figure(texts[3], measures[MEASURE_TOTAL_NS], TRUE),
                   figure(texts[4], split.client_side_ns, TRUE), figure(texts[5], split.server_side_ns, TRUE),
                   sample->negotiated.resumed == TRUE ? "resumed" : "ok");
    g_string_append(out, line);
    print_client(&printer->fields, &observation->offered, out);
}

gboolean cell_printer_add(const Observation *observation, gpointer data, GError **error)
{
    CellPrinter *printer = data;
    put_cell(printer, observation);
    if (printer->document->form != FORM_TEXT) {
        guint index = 0;
        g_ptr_array_find(printer->types, observation->flow->dissector->cell_type, &index);
        document_stream_cell(printer->document, 2 * index + (observation->sample.failure.id != NULL),
                             printer->fields.data);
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
    offer_table_add(&printer->offers, observation);
    return document_flush(printer->document, error);
}

void cell_printer_finish(CellPrinter *printer, const Analysis *analysis)
{
    const CaptureTotals *totals = &analysis->capture;
    if (printer->printed == 0 && totals->unopened_frames == 0)
        return;
    const char *frames = intern_printf("%s frames%s", units_grouped((gint64)totals->frames),
                                       totals->files > 1 ? intern_printf(" of %u files", totals->files) : "");
    const char *unopened = units_grouped((gint64)totals->unopened_frames), *wrappings = capture_list_unopened(totals);
    offer_table_print(&printer->offers, printer->document);
    GString *out = document_text(printer->document);
    if (printer->printed == 0)
        g_string_append_printf(out, "No authentication could be read: %s of %s could not be opened (%s).\n", unopened,
                               frames, wrappings);
    else
        g_string_append_printf(
            out, "\n%s of %s authentications completed, in %s%s.\n", units_grouped((gint64)analysis->completed),
            units_grouped((gint64)printer->printed), frames,
            wrappings ? intern_printf("; %s frames could not be opened (%s)", unopened, wrappings) : "");
    if (printer->without_verdict > 0)
        g_string_append_printf(out, "For %s of the rest, the capture shows neither success nor failure.\n",
                               units_grouped((gint64)printer->without_verdict));
}
