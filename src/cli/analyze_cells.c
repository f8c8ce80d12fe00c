#include "cli/analyze_cells.h"

#include "base/clock.h"
#include "report/csv.h"
#include "report/document.h"
#include "report/stencil.h"
#include "report/text.h"

enum { MOST_FIELDS = 80 };

/* A cell's shape depends on its kind, and in JSON on whether its failure is null. */
enum { SHAPE_TLS = 1, SHAPE_FAILED = 2, SHAPE_COUNT = 4 };

/* The fields that differ between cells. Every cell gives the same paths in the same order. */
typedef struct {
    guint count;
    const char *paths[MOST_FIELDS];
    Datum data[MOST_FIELDS];
    GPtrArray *texts; /* owns those that are not interned */
} Fields;

struct CellPrinter {
    Form form;
    gboolean shows_identities;
    guint64 printed;
    Fields fields;
    Stencil *stencils[SHAPE_COUNT];
    json_t *columns; /* CSV's, as a flat object */
    char *header;
};

static void put(Fields *fields, const char *path, gboolean is_known, Datum datum)
{
    g_assert(fields->count < MOST_FIELDS);
    fields->paths[fields->count] = path;
    fields->data[fields->count++] = is_known ? datum : (Datum){DATUM_NULL};
}

static void put_text(Fields *fields, const char *path, const char *text)
{
    put(fields, path, text != NULL, (Datum){DATUM_TEXT, .text = text});
}

static void put_own_text(Fields *fields, const char *path, char *text)
{
    g_ptr_array_add(fields->texts, text);
    put_text(fields, path, text);
}

static void put_figure(Fields *fields, const char *path, DatumType type, gboolean is_known, gint64 number)
{
    put(fields, path, is_known && number != UNMEASURED, (Datum){type, number});
}

static void put_count(Fields *fields, const char *path, gboolean is_known, gint64 number)
{
    put_figure(fields, path, DATUM_COUNT, is_known, number);
}

static const char *capture_point(const Authentication *seen)
{
    static const char *const points[] = {"eapol", "802.11", "radius", "tcp"}, *const both[] = {"eapol+radius",
                                                                                               "802.11+radius"};
    return seen->transport <= TRANSPORT_RADIO && seen->access_requests > 0 ? both[seen->transport]
                                                                           : points[seen->transport];
}

/* A packet that leaves the capture point towards the client is answered by the client's side, and the other way round.
 * UNMEASURED for a part that the capture point cannot set apart. */
static void split_time(const Observation *observation, gint64 *client_side_ns, gint64 *ap_ns, gint64 *server_side_ns)
{
    const Trace *trace = &observation->seen->trace;
    const gint64 *times_ns = trace->times_ns;
    gboolean has_air = trace->places & 1U << PLACE_AP_AIR, has_backhaul = trace->places & 1U << PLACE_AP_BACKHAUL;
    *client_side_ns = *ap_ns = *server_side_ns = UNMEASURED;
    if (observation->sample.measures[MEASURE_TOTAL_NS] == UNMEASURED || (trace->gaps & ~GAP_CONTENT))
        return;
    *client_side_ns = times_ns[has_air ? MEASURE_AIR_NS : MEASURE_AP_NS];
    *server_side_ns = times_ns[has_backhaul ? MEASURE_BACKHAUL_NS : MEASURE_AP_NS];
    if (has_air && has_backhaul)
        *ap_ns = times_ns[MEASURE_AP_NS];
}

static void describe_sample(Fields *fields, const Observation *observation)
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
                    {"per_attempt.link_retries", MEASURE_LINK_RETRIES},
                    {"ms.total.median", MEASURE_TOTAL_NS},
                    {"ms.total.mean", MEASURE_TOTAL_NS},
                    {"ms.total.p95", MEASURE_TOTAL_NS}};
    const Sample *sample = &observation->sample;
    const Negotiated *used = &sample->negotiated;
    put_text(fields, "sig", used->sig);
    put_text(fields, "kem", used->kem);
    put_text(fields, "method", observation->method);
    put_text(fields, "session", used->resumed == UNMEASURED ? NULL : used->resumed ? "resumed" : "full");
    put_count(fields, "completed", TRUE, !sample->failure.id);
    for (gsize i = 0; i < G_N_ELEMENTS(measures); i++)
        put_figure(fields, measures[i].path, measures[i].measure == MEASURE_TOTAL_NS ? DATUM_NS : DATUM_COUNT, TRUE,
                   sample->measures[measures[i].measure]);
    put_text(fields, "negotiated.tls", used->tls);
    put_text(fields, "negotiated.kem", used->kem);
    put_text(fields, "negotiated.sig", used->sig);
    put_figure(fields, "negotiated.resumed", DATUM_SWITCH, TRUE, used->resumed);
    put_text(fields, "failure.id", sample->failure.id);
    put_text(fields, "failure.message", sample->failure.message);
    put_text(fields, "failure.fix", sample->failure.fix);
}

static void describe_place(Fields *fields, const Observation *observation)
{
    static const char *const gap_names[] = {"start", "content", "sizes", "rounds", "mixed"};
    const Authentication *seen = observation->seen;
    gint64 client_side_ns = 0, ap_ns = 0, server_side_ns = 0;
    split_time(observation, &client_side_ns, &ap_ns, &server_side_ns);
    put_text(fields, "capture_point", capture_point(seen));
    put_count(fields, "first_frame", TRUE, (gint64)seen->first_frame);
    put_count(fields, "last_frame", TRUE, (gint64)seen->last_frame);
    put_figure(fields, "started_unix_ms", DATUM_NS, TRUE, seen->trace.started_ns);
    put_figure(fields, "duration_ms", DATUM_NS, TRUE, seen->trace.times_ns[MEASURE_TOTAL_NS]);
    put_figure(fields, "split_ms.client_side", DATUM_NS, TRUE, client_side_ns);
    put_figure(fields, "split_ms.ap", DATUM_NS, TRUE, ap_ns);
    put_figure(fields, "split_ms.server_side", DATUM_NS, TRUE, server_side_ns);
    GString *gaps = seen->trace.gaps ? g_string_new(NULL) : NULL;
    for (gsize i = 0; gaps && i < G_N_ELEMENTS(gap_names); i++)
        if (seen->trace.gaps >> i & 1)
            g_string_append(g_string_append(gaps, gaps->len ? " " : ""), gap_names[i]);
    put(fields, "gaps", TRUE, (Datum){DATUM_LIST, .text = gaps ? gaps->str : ""});
    if (gaps)
        g_ptr_array_add(fields->texts, g_string_free(gaps, FALSE));
}

static void describe_packets(Fields *fields, const Observation *observation)
{
    const Authentication *seen = observation->seen;
    const Trace *trace = &seen->trace;
    const TlsView *tls = &trace->tls;
    const TraceSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    gboolean is_sized =
        seen->transport != TRANSPORT_TCP && observation->sample.measures[MEASURE_BYTES_UP] != UNMEASURED;
    gboolean has_radius = seen->access_requests > 0, is_whole = !trace->gaps;
    put(fields, "offered.groups", observation->offered != NULL, (Datum){DATUM_LIST, .text = observation->offered});
    put(fields, "offered.key_shares", observation->key_shares != NULL,
        (Datum){DATUM_LIST, .text = observation->key_shares});
    put_figure(fields, "hello_retry", DATUM_SWITCH, tls->version || tls->hello_retry, tls->hello_retry);
    put_count(fields, "cipher_suite", tls->version, tls->cipher);
    put_count(fields, "client_hello.bytes", tls->client_hello_bytes > 0, tls->client_hello_bytes);
    put_count(fields, "client_hello.fragments", is_sized && trace->hello_fragments > 0, trace->hello_fragments);
    /* RFC 9190 section 2.5. */
    put_figure(fields, "success_byte", DATUM_SWITCH, trace->method == EAP_TLS && tls->version == TLS_1_3 && is_whole,
               tls_view_ends_with(tls, DIRECTION_DOWN, 1));
    put_count(fields, "eap_requests", is_sized, down->eap_packets);
    put_count(fields, "fragments.client", is_sized, up->most_fragments);
    put_count(fields, "fragments.server", is_sized, down->most_fragments);
    put_count(fields, "largest_eap_bytes.client", is_sized, up->largest_eap_bytes);
    put_count(fields, "largest_eap_bytes.server", is_sized, down->largest_eap_bytes);
    put_count(fields, "radius.requests", has_radius, seen->access_requests);
    put_count(fields, "radius.retransmissions", has_radius, seen->radius_retransmissions);
    put_count(fields, "radius.largest_request_bytes", has_radius, up->largest_radius_bytes);
    put_count(fields, "radius.largest_reply_bytes", down->largest_radius_bytes > 0, down->largest_radius_bytes);
    put_count(fields, "radius.ip_fragmented", has_radius, seen->fragmented);
    put_count(fields, "radius.without_message_authenticator", has_radius && is_whole, seen->unauthenticated);
    put_count(fields, "radius.framed_mtu", seen->framed_mtu > 0, seen->framed_mtu);
}

static char *mac_text(guint64 mac)
{
    GString *text = mac ? g_string_new(NULL) : NULL;
    for (int shift = 40; text && shift >= 0; shift -= 8)
        g_string_append_printf(text, "%02x%s", (guint)(mac >> shift & 0xff), shift > 0 ? ":" : "");
    return text ? g_string_free(text, FALSE) : NULL;
}

static void describe_identities(Fields *fields, const Authentication *seen)
{
    put_own_text(fields, "identity", seen->identity ? text_harmless(seen->identity) : NULL);
    put_own_text(fields, "client_mac", mac_text(seen->client_mac));
    put_own_text(fields, "from_address", seen->ip_version ? packet_address_text(seen->client_address) : NULL);
    put_own_text(fields, "to_address", seen->ip_version ? packet_address_text(seen->server_address) : NULL);
}

static void describe(CellPrinter *printer, const Observation *observation)
{
    Fields *fields = &printer->fields;
    fields->count = 0;
    g_ptr_array_set_size(fields->texts, 0);
    if (printer->form != FORM_TEXT) {
        describe_sample(fields, observation);
        describe_place(fields, observation);
        describe_packets(fields, observation);
    }
    if (printer->shows_identities)
        describe_identities(fields, observation->seen);
}

/* The cell that every command prints, so that a capture's cannot drift from it. */
static json_t *make_shape(const CellPrinter *printer, guint shape)
{
    Cell cell = cell_new(shape & SHAPE_TLS ? "tls" : "wifi");
    cell.engine = "capture";
    cell.basis = "measured";
    Sample sample = sample_new();
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof sample);
    Summary *summary = summary_new(&cell, g_array_append_val(samples, sample));
    json_t *object = document_cell(summary);
    summary_free(summary);
    for (guint i = 0; i < printer->fields.count; i++)
        if ((shape & SHAPE_FAILED) || !g_str_has_prefix(printer->fields.paths[i], "failure."))
            stencil_mark(object, printer->fields.paths[i], i);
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
    *printer = (CellPrinter){form, shows_identities, .fields.texts = g_ptr_array_new_with_free_func(g_free)};
    describe(printer, &(Observation){&(Authentication){.trace = trace_new(PLACE_AP_AIR)}, sample_new()});
    if (form == FORM_CSV)
        choose_columns(printer);
    for (guint shape = 0; form != FORM_TEXT && shape < SHAPE_COUNT; shape++) {
        g_autoptr(json_t) cell = make_shape(printer, shape);
        g_autofree char *printed = form == FORM_CSV ? print_row(printer, cell) : print_json(cell);
        printer->stencils[shape] = stencil_new(printed, form == FORM_CSV);
    }
    return printer;
}

void cell_printer_free(CellPrinter *printer)
{
    for (guint shape = 0; shape < SHAPE_COUNT; shape++)
        g_clear_pointer(&printer->stencils[shape], stencil_free);
    g_ptr_array_unref(printer->fields.texts);
    json_decref(printer->columns);
    g_free(printer->header);
    g_free(printer);
}

#define LINE "%8s %-6s %-4s %-22s %5s %7s %8s %8s %8s  %s\n"

static void begin_cell(CellPrinter *printer, GString *out)
{
    if (printer->form == FORM_JSON)
        g_string_append(out, printer->printed > 0 ? ",\n  " : "\n  ");
    else if (printer->printed == 0 && printer->form == FORM_CSV)
        g_string_append(out, printer->header);
    else if (printer->printed == 0)
        g_string_append_printf(out,
                               "Basis: measured. Times in ms: the total, then the client's and the server's side of "
                               "the capture point.\n\n" LINE,
                               "frame", "method", "TLS", "key exchange", "trips", "bytes", "total", "client", "server",
                               "result");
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

static void print_line(const CellPrinter *printer, const Observation *observation, GString *out)
{
    const Sample *sample = &observation->sample;
    const gint64 *measures = sample->measures;
    gint64 client_side_ns = 0, ap_ns = 0, server_side_ns = 0;
    split_time(observation, &client_side_ns, &ap_ns, &server_side_ns);
    Figure texts[6];
    char line[256];
    g_snprintf(line, sizeof line, LINE, figure(texts[0], (gint64)observation->seen->first_frame, FALSE),
               observation->seen->transport == TRANSPORT_TCP ? "(TCP)" : or_dash(observation->method),
               or_dash(sample->negotiated.tls), or_dash(sample->negotiated.kem),
               figure(texts[1], measures[MEASURE_ROUND_TRIPS], FALSE),
               figure(texts[2], measures[MEASURE_BYTES_UP] + measures[MEASURE_BYTES_DOWN], FALSE),
               figure(texts[3], measures[MEASURE_TOTAL_NS], TRUE), figure(texts[4], client_side_ns, TRUE),
               figure(texts[5], server_side_ns, TRUE),
               sample->failure.id                   ? sample->failure.id
               : sample->negotiated.resumed == TRUE ? "ok, resumed"
                                                    : "ok");
    g_string_append(out, line);
    const Fields *fields = &printer->fields;
    for (guint i = 0; i < fields->count; i++)
        g_string_append_printf(out, "%s%s%s", i == 0 ? "         " : " ", or_dash(fields->data[i].text),
                               i + 1 == fields->count ? "\n" : "");
}

void cell_printer_add(CellPrinter *printer, const Observation *observation, GString *out)
{
    guint shape = (observation->seen->transport == TRANSPORT_TCP ? SHAPE_TLS : 0) |
                  (observation->sample.failure.id ? SHAPE_FAILED : 0);
    begin_cell(printer, out);
    describe(printer, observation);
    if (printer->form == FORM_TEXT)
        print_line(printer, observation, out);
    else
        stencil_fill(printer->stencils[shape], printer->fields.data, out);
}

void cell_printer_add_summary(CellPrinter *printer, const Summary *summary, GString *out)
{
    g_autoptr(json_t) cell = document_cell(summary);
    g_autofree char *printed = printer->form == FORM_CSV ? print_row(printer, cell) : print_json(cell);
    begin_cell(printer, out);
    g_string_append(out, printed);
}
