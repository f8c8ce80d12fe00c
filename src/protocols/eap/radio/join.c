#include "protocols/eap/radio/join.h"

#include <poll.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "net/port.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/wifi.h"

#define SEARCH_TIMEOUT_NS (60 * NS_PER_S)

/* For the access point to remove the station's state. */
enum { REST_US = 300000 };

enum { MOST_EMPTY_SCANS = 3, POLL_MS = 100, MOST_MESSAGE_BYTES = 1 << 18 };

/* What has been seen of one join. Times are 0 until they are known. */
typedef struct {
    Join *join;
    RunContext *context;
    Station *station;
    guint8 *buffer;
    guint empty_scans;
    gint64 began_ns;
    gint64 associated_ns;
    gint64 first_key_ns;
    gint64 last_key_ns; /* that the client sent */
    gboolean connected;
    const char *signature;
    Failure complaint;  /* about TLS */
    const char *ending; /* the event that ended it without a connection */
} JoinState;

void join_clear(Join *join)
{
    eap_trace_clear(&join->trace);
    g_clear_pointer(&join->events, g_array_unref);
}

/* The packets count as seen at the access point, like those of any capture from the air. */
static void read_frames(JoinState *state)
{
    gint64 time_ns = 0;
    for (gssize size;
         (size = port_receive(state->station->frames, FALSE, state->buffer, MOST_MESSAGE_BYTES, &time_ns)) >= 0;) {
        Cursor frame = cursor_over(state->buffer, (gsize)size);
        cursor_take(&frame, MAC_BYTES);
        Cursor source = cursor_take(&frame, MAC_BYTES);
        Eapol eapol;
        if (cursor_u16(&frame) != ETHERTYPE_EAPOL || !eapol_read(frame, &eapol))
            continue;
        gboolean is_own = memcmp(source.data, state->station->interface.mac, MAC_BYTES) == 0;
        Event event = {time_ns, PLACE_AP_AIR, is_own ? DIRECTION_UP : DIRECTION_DOWN, frame};
        eap_trace_add(&state->join->trace, &event);
        event_log_add(state->join->events, &event);
        if (eapol.type == EAPOL_KEY && is_own)
            state->last_key_ns = time_ns;
        else if (eapol.type == EAPOL_KEY && !state->first_key_ns)
            state->first_key_ns = time_ns;
    }
}

static void read_certificate(JoinState *state, const char *hex)
{
    long size = 0;
    guint8 *bytes = OPENSSL_hexstr2buf(hex, &size);
    g_autoptr(GBytes) der = g_bytes_new(bytes, bytes ? (gsize)size : 0);
    OPENSSL_free(bytes);
    g_autoptr(GPtrArray) chain = chain_parse(state->station->library, der, "the server's certificate", NULL);
    if (chain)
        state->signature = chain_describe(state->context->catalog, chain->pdata[0], TRUE).key_name;
}

/* The last text in single quotes, which is an event's cause. */
static const char *last_quoted(const char *event, const char *name)
{
    const char *start = g_strrstr(event, name);
    start = start ? start + strlen(name) : "no cause given";
    return intern_printf("%.*s", (int)strcspn(start, "'"), start);
}

static void read_event(JoinState *state, const char *event, gint64 time_ns)
{
    static const char *const endings[] = {"CTRL-EVENT-EAP-FAILURE", "CTRL-EVENT-DISCONNECTED",
                                          "CTRL-EVENT-ASSOC-REJECT", "CTRL-EVENT-AUTH-REJECT"};
    if (!state->began_ns &&
        (g_str_has_prefix(event, "SME: Trying to authenticate") || g_str_has_prefix(event, "Trying to associate")))
        state->began_ns = time_ns;
    else if (g_str_has_prefix(event, "Associated with"))
        state->associated_ns = time_ns;
    else if (g_str_has_prefix(event, "CTRL-EVENT-EAP-PEER-CERT depth=0 ") && strstr(event, "' cert="))
        read_certificate(state, g_strrstr(event, "' cert=") + strlen("' cert="));
    else if (g_str_has_prefix(event, "CTRL-EVENT-EAP-TLS-CERT-ERROR"))
        state->complaint =
            (Failure){FAILURE_UNTRUSTED,
                      intern_printf("The server's certificate did not verify: %s.", last_quoted(event, "err='")),
                      "Check --ca and --server-name. No credentials were sent.", BY_CLIENT};
    else if (g_str_has_prefix(event, "CTRL-EVENT-EAP-STATUS") && strstr(event, "TLS alert") && !state->complaint.id)
        state->complaint =
            (Failure){FAILURE_TLS_ALERT,
                      intern_printf("The supplicant reports a TLS alert: %s.", last_quoted(event, "parameter='")),
                      TLS_ALERT_FIX, strstr(event, "remote TLS alert") ? BY_SERVER : BY_CLIENT};
    state->connected |= g_str_has_prefix(event, "CTRL-EVENT-CONNECTED");
    state->empty_scans += (guint)g_str_has_prefix(event, "CTRL-EVENT-NETWORK-NOT-FOUND");
    for (gsize i = 0; state->began_ns && !state->ending && i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_prefix(event, endings[i]))
            state->ending = g_intern_string(event);
}

/* An event is its level, as <3>, and a text. */
static void read_events(JoinState *state)
{
    gint64 time_ns = 0;
    for (gssize size;
         (size = port_receive(state->station->events, FALSE, state->buffer, MOST_MESSAGE_BYTES, &time_ns)) >= 0;) {
        state->buffer[size] = '\0';
        const char *level_end = strchr((const char *)state->buffer, '>');
        read_event(state, level_end ? level_end + 1 : "", time_ns);
    }
}

static gboolean follow(JoinState *state, const Job *job, GError **error)
{
    Station *station = state->station;
    gint64 asked_ns = clock_now_ns();
    while (!state->connected && !state->ending) {
        gint64 progress_ns = MAX(MAX(state->began_ns, state->associated_ns), state->join->trace.base.progress_ns);
        if (state->began_ns && clock_now_ns() > progress_ns + job->timeout_ns)
            break;
        if (!state->began_ns &&
            (state->empty_scans >= MOST_EMPTY_SCANS || clock_now_ns() > asked_ns + SEARCH_TIMEOUT_NS))
            return error_fault(error, "%s found no WPA-Enterprise network \"%s\". Check --ssid, and the signal.",
                               job->cell.via, job->cell.own[AXIS_SSID].text);
        struct pollfd ports[] = {{station->events, POLLIN}, {station->frames, POLLIN}};
        poll(ports, G_N_ELEMENTS(ports), POLL_MS);
        read_events(state);
        read_frames(state);
        if (!interrupt_check(error) || !child_check(station->child, error))
            return FALSE;
    }
    return TRUE;
}

static Failure explain(const JoinState *state, const Job *job)
{
    const EapTrace *trace = &state->join->trace;
    const char *phase = !state->associated_ns                                           ? "association"
                        : trace->base.outcome == OUTCOME_SUCCESS || state->first_key_ns ? "the 4-way handshake"
                                                                                        : "EAP";
    g_autofree char *timeout = units_format_duration((double)job->timeout_ns);
    Failure stall = {FAILURE_TIMEOUT, intern_printf("No progress for %s in %s.", timeout, phase),
                     "Check the signal and the access point's way to its server, or raise --timeout."};
    if (state->ending)
        stall = (Failure){FAILURE_INCOMPLETE, intern_printf("It ended in %s: %s", phase, state->ending),
                          "The access point's log says why; --keep DIR saves the supplicant's."};
    /* Only the supplicant's limits are known. */
    Parties parties = {0};
    if (!parties_choose(&parties, state->context->software, ROLE_SUPPLICANT, job->cell.own[AXIS_SUPPLICANT].text, NULL))
        return stall;
    if (state->complaint.id && !diagnosis_refused_hello(trace).id)
        return state->complaint;
    return diagnosis_explain(trace, &parties, NULL, stall);
}

static gint64 span_ns(gint64 from_ns, gint64 to_ns)
{
    return from_ns && to_ns >= from_ns ? to_ns - from_ns : UNMEASURED;
}

static void measure(const JoinState *state, Sample *sample)
{
    gint64 *measures = sample->measures, signal_dbm = station_ask(state->station, "SIGNAL_POLL", "RSSI", 0);
    sample->negotiated.sig = state->signature;
    if (!state->join->trace.base.started)
        measures[MEASURE_TOTAL_NS] = 0;
    measures[MEASURE_ASSOCIATION_NS] = span_ns(state->began_ns, state->associated_ns);
    measures[MEASURE_FOUR_WAY_NS] = span_ns(state->first_key_ns, state->last_key_ns);
    measures[MEASURE_JOIN_NS] = span_ns(state->began_ns, state->last_key_ns);
    measures[MEASURE_FREQUENCY_MHZ] = station_ask(state->station, "STATUS", "freq", UNMEASURED);
    /* A driver that does not know says 0, or -9999. */
    measures[MEASURE_SIGNAL_DBM] = signal_dbm < 0 && signal_dbm > G_MININT8 ? signal_dbm : UNMEASURED;
}

gboolean join_run(Join *join, RunContext *context, const Job *job, Station *station, GError **error)
{
    g_autofree guint8 *buffer = g_malloc(MOST_MESSAGE_BYTES + 1);
    JoinState state = {join, context, station, buffer};
    /* Discards what has arrived since the last join. */
    gint64 time_ns = 0;
    while (port_receive(station->events, FALSE, buffer, 1, &time_ns) >= 0 ||
           port_receive(station->frames, FALSE, buffer, 1, &time_ns) >= 0)
        continue;
    join_clear(join);
    *join = (Join){eap_trace_new(PLACE_AP_AIR), event_log_new()};
    if (!station_command(station, "ENABLE_NETWORK 0", error) || !station_command(station, "RECONNECT", error) ||
        !follow(&state, job, error))
        return FALSE;
    join->sample = wifi_sample(context, &join->trace);
    if (join->events->len > 0)
        join->sample.started_unix_ns =
            g_array_index(join->events, Event, 0).time_ns - clock_now_ns() + clock_read_ns(CLOCK_REALTIME);
    if (state.connected)
        measure(&state, &join->sample);
    else
        join->sample.failure = explain(&state, job);
    if (!station_command(station, "DISCONNECT", error))
        return FALSE;
    g_usleep(REST_US);
    return TRUE;
}
