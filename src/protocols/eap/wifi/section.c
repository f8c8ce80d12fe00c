/* How wifi cells are printed. Those that ran on a real radio have a section of their own. */
#include <math.h>
#include <openssl/ssl.h>

#include "base/clock.h"
#include "output/cell_json.h"
#include "output/cell_table.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wire/eap.h"
#include "protocols/tls/wire/tls.h"
#include "store/store.h"

/* As "5 GHz", by the median frequency; NULL where that is not known. */
static const char *name_band(const Summary *summary)
{
    double mhz = summary->measures[MEASURE_FREQUENCY_MHZ].median;
    if (isnan(mhz))
        return NULL;
    return mhz < 1000 ? "900 MHz" : mhz < 2500 ? "2.4 GHz" : mhz < 5925 ? "5 GHz" : mhz < 7200 ? "6 GHz" : "60 GHz";
}

static const char *band(const TableRow *row)
{
    return name_band(row->summary);
}

static const char *name_cell(const TableRow *row)
{
    return intern_printf("%s%s%s", row->summary->cell.kem, *row->conditions ? ", " : "", row->conditions);
}

static const char *server_key(const TableRow *row)
{
    return row->summary->completed > 0 ? row->summary->negotiated.sig : NULL;
}

static const Column radio_columns[] = {
    {"cell", ALIGN_LEFT, .text = name_cell},
    {"server's key", ALIGN_LEFT, .text = server_key},
    {"done", .text = column_done},
    {"trips", MEDIAN(MEASURE_ROUND_TRIPS), .instead = column_failure},
    {"assoc", MEDIAN(MEASURE_ASSOCIATION_NS), IN_MS(1)},
    {"EAP", MEDIAN(MEASURE_TOTAL_NS), IN_MS(1)},
    {"4-way", MEDIAN(MEASURE_FOUR_WAY_NS), IN_MS(1)},
    {"join", MEDIAN(MEASURE_JOIN_NS), IN_MS(1)},
    {"band", .text = band},
    {"dBm", MEDIAN(MEASURE_SIGNAL_DBM)},
    {0},
};

static void introduce_radio(const GPtrArray *summaries G_GNUC_UNUSED, const char *shared, GString *out)
{
    text_paragraph(out, "Basis: measured, on a real radio. %s.", shared);
    text_paragraph(out, "Medians, times in ms. \"join\" is from the start of association to the end of the 4-way "
                        "handshake.");
    g_string_append_c(out, '\n');
}

static void add_radio(const Summary *summary, json_t *cell)
{
    static const Field radio_fields[] = {
        {"frequency_mhz", AS_MEDIAN, MEASURE_FREQUENCY_MHZ},
        {"signal_dbm", AS_MEDIAN, MEASURE_SIGNAL_DBM},
        {"ms.association", AS_TIME, MEASURE_ASSOCIATION_NS},
        {"ms.four_way", AS_TIME, MEASURE_FOUR_WAY_NS},
        {"ms.join", AS_TIME, MEASURE_JOIN_NS},
        {0},
    };
    if (!summary->cell.own[AXIS_SSID].text)
        return;
    json_set_at(cell, "band", json_text(name_band(summary)));
    cell_json_add(radio_fields, summary, cell);
}

static const Field fields[] = {
    {.add = cell_json_add_handshake},
    {.add = add_radio},
    {"per_attempt.collisions", AS_MEAN, MEASURE_COLLISIONS},
    {.add = cell_json_add_intervals},
    {0},
};

/* Indexes into a message of the sequence chart. */
enum { NAME = 1, BYTES, FIRST_TIME };

/* What one direction has under way. */
typedef struct {
    json_t *message; /* borrowed */
    Place place;     /* where that was last seen */
    gboolean in_flight;
} Lane;

static const char *name_flight(Cursor data)
{
    guint8 record = cursor_u8(&data);
    cursor_take(&data, TLS_RECORD_HEADER_BYTES - 1);
    guint8 type = cursor_u8(&data);
    if (record == TLS_HANDSHAKE && (type == SSL3_MT_CLIENT_HELLO || type == SSL3_MT_SERVER_HELLO))
        return type == SSL3_MT_CLIENT_HELLO ? "ClientHello" : "ServerHello flight";
    return record == TLS_ALERT ? "TLS alert" : "TLS records";
}

static const char *name_packet(const Eap *eap, Lane *lane)
{
    EapTlsFragment fragment;
    if (eap->code >= EAP_SUCCESS)
        return eap->code == EAP_SUCCESS ? "Success" : "Failure";
    if (eap->type == EAP_IDENTITY || eap->type == EAP_NAK)
        return eap->type == EAP_NAK ? "Nak" : "Identity";
    if (!eap_carries_tls(eap->type) || !eap_tls_read_fragment(eap->data, &fragment))
        return "EAP";
    if (fragment.data.size == 0)
        return fragment.flags & EAP_TLS_START ? "Start" : "Ack";
    gboolean continues = lane->in_flight;
    lane->in_flight = (fragment.flags & EAP_TLS_MORE) != 0;
    return continues ? "fragment" : name_flight(fragment.data);
}

/* Returns whether this is the outcome, with which the time of an authentication ends. */
static gboolean describe(const Event *event, Lane *lane)
{
    Eapol eapol;
    Eap eap;
    if (!eapol_read(event->packet, &eapol))
        return FALSE;
    gboolean is_eap = eapol.type == EAPOL_EAP && eap_read(eapol.body, &eap);
    json_array_set_new(lane->message, NAME, json_string(is_eap ? name_packet(&eap, lane) : "EAPOL"));
    json_array_set_new(lane->message, BYTES, is_eap ? json_integer(eap.length) : json_null());
    return is_eap && eap.code >= EAP_SUCCESS;
}

/* Reads the attempt that is stored with the cell. Returns an array with [direction, name, EAP bytes, time at each Place
 * in µs or null] for each message, in order of time. */
static json_t *sequence_read(const Summary *summary, GError **error)
{
    g_autoptr(GArray) events = store_read_trace(summary->source, summary->id);
    if (!database_check(summary->source, error))
        return NULL;
    json_t *messages = json_array();
    Lane lanes[DIRECTION_COUNT] = {0};
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        Lane *lane = &lanes[event->direction];
        int step = event->direction == DIRECTION_UP ? 1 : -1;
        if (!lane->message || (int)event->place != (int)lane->place + step) {
            lane->message = json_pack("[isnnnnn]", event->direction, "packet");
            json_array_append_new(messages, lane->message);
        }
        lanes[direction_opposite(event->direction)].message = NULL;
        lane->place = event->place;
        json_array_set_new(lane->message, FIRST_TIME + event->place, json_integer(event->time_ns / NS_PER_US));
        if (event->place == PLACE_AP_AIR && describe(event, lane))
            break;
    }
    return messages;
}

static const Section *choose(const Cell *cell)
{
    static const Section radio_section = {
        .columns = radio_columns, .introduce = introduce_radio, .fields = fields, .read_sequence = sequence_read};
    return cell->own[AXIS_SSID].text ? &radio_section : &wifi_section;
}

const Section wifi_section = {
    .columns = party_columns,
    .repeats_headings = TRUE,
    .grouping = GROUP_BY_CONDITIONS,
    .introduce = party_columns_introduce,
    .fields = fields,
    .read_sequence = sequence_read,
    .choose = choose,
};
