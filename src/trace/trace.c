#include "trace/trace.h"

#include "wire/radius.h"

/* Enough for any hello; the rest of a flight is only counted. */
enum { MOST_KEPT_FLIGHT_BYTES = 32768 };

/* Who has the packet after an event. The wait for a lost frame's retransmission is therefore the air's. */
static const Measure holders[PLACE_COUNT][DIRECTION_COUNT] = {
    [PLACE_CLIENT] = {MEASURE_AIR_NS, MEASURE_CLIENT_NS},
    [PLACE_AP_AIR] = {MEASURE_AP_NS, MEASURE_AIR_NS},
    [PLACE_AP_BACKHAUL] = {MEASURE_BACKHAUL_NS, MEASURE_AP_NS},
    [PLACE_SERVER] = {MEASURE_SERVER_NS, MEASURE_BACKHAUL_NS},
};

Trace trace_new(Place vantage)
{
    return (Trace){.vantage = vantage, .request_id = -1};
}

void trace_clear(Trace *trace)
{
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        g_clear_pointer(&trace->sides[direction].data, g_byte_array_unref);
}

static void add_fragment(Trace *trace, Direction direction, const EapTlsFragment *fragment)
{
    TraceSide *side = &trace->sides[direction];
    trace->empty_packets = fragment->data.size == 0 ? trace->empty_packets + 1 : 0;
    if (fragment->data.size == 0)
        return;
    if (!side->unfinished) {
        side->data = side->data ? g_byte_array_set_size(side->data, 0) : g_byte_array_new();
        side->stated_bytes = fragment->total_length;
        side->seen_bytes = 0;
    }
    if (side->data->len < MOST_KEPT_FLIGHT_BYTES)
        put_bytes(side->data, fragment->data);
    side->seen_bytes += (guint)fragment->data.size;
    side->largest_flight_bytes = MAX(side->largest_flight_bytes, MAX(side->stated_bytes, side->seen_bytes));
    side->unfinished = (fragment->flags & EAP_TLS_MORE) != 0;
    if (!side->unfinished)
        tls_view_read(&trace->tls, direction, cursor_over_array(side->data));
}

/* RFC 3748 section 4.1: a retransmitted request keeps its id, and a response with another id is discarded. */
static gboolean is_repeat(const Trace *trace, const Eap *eap)
{
    if (eap->code == EAP_REQUEST)
        return eap->id == trace->request_id;
    return eap->code == EAP_RESPONSE && trace->started && (trace->answered || eap->id != trace->request_id);
}

static void add_eap(Trace *trace, const Event *event, const Eap *eap)
{
    if (is_repeat(trace, eap)) {
        trace->retransmissions++;
        return;
    }
    if (eap->code == EAP_REQUEST && eap->type == EAP_IDENTITY) {
        trace_clear(trace);
        *trace = trace_new(trace->vantage);
    }
    if (!trace->started) {
        trace->started = TRUE;
        trace->started_ns = trace->last_ns = event->time_ns;
    }
    TraceSide *side = &trace->sides[event->direction];
    trace->progress_ns = event->time_ns;
    trace->request_id = eap->id;
    trace->answered = eap->code == EAP_RESPONSE;
    trace->round_trips += eap->code == EAP_RESPONSE;
    side->eap_bytes += eap->length;
    side->last_eap_bytes = eap->length;
    side->largest_eap_bytes = MAX(side->largest_eap_bytes, eap->length);
    if (eap->type > EAP_NAK)
        trace->method = eap->type;
    EapTlsFragment fragment;
    if (eap_carries_tls(eap->type) && eap_tls_read_fragment(eap->data, &fragment))
        add_fragment(trace, event->direction, &fragment);
    if (eap->code >= EAP_SUCCESS)
        trace->outcome = eap->code == EAP_SUCCESS ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
}

static void add_eapol(Trace *trace, const Event *event)
{
    Eapol eapol;
    Eap eap;
    if (eapol_read(event->packet, &eapol) && eapol.type == EAPOL_EAP && eap_read(eapol.body, &eap))
        add_eap(trace, event, &eap);
}

static void add_radius(Trace *trace, const Event *event)
{
    Radius radius;
    Eap eap;
    if (!radius_read(event->packet, &radius))
        return;
    if (event->place == trace->vantage) {
        g_autoptr(GByteArray) joined = g_byte_array_new();
        radius_join_eap(&radius, joined);
        if (eap_read(cursor_over_array(joined), &eap))
            add_eap(trace, event, &eap);
        /* RFC 3579 section 2.6.3: the RADIUS code decides, whatever EAP packet it holds. */
        if (radius.code == RADIUS_ACCEPT || radius.code == RADIUS_REJECT)
            trace->outcome = radius.code == RADIUS_ACCEPT ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
    }
    TraceSide *side = &trace->sides[event->direction];
    side->last_radius_bytes = radius.length;
    side->largest_radius_bytes = MAX(side->largest_radius_bytes, radius.length);
    trace->rejected |= radius.code == RADIUS_REJECT;
}

void trace_add(Trace *trace, const Event *event)
{
    if (trace->outcome != OUTCOME_OPEN)
        return;
    if (!place_is_on_air(event->place))
        add_radius(trace, event);
    else if (event->place == trace->vantage)
        add_eapol(trace, event);
    if (!trace->started)
        return;
    gint64 elapsed_ns = MAX(event->time_ns - trace->last_ns, 0);
    trace->times_ns[MEASURE_TOTAL_NS] += elapsed_ns;
    trace->times_ns[holders[trace->last_place][trace->last_direction]] += elapsed_ns;
    trace->last_ns += elapsed_ns;
    trace->last_place = event->place;
    trace->last_direction = event->direction;
    trace->places |= 1U << event->place;
}

Sample trace_sample(const Trace *trace)
{
    Sample sample = sample_new();
    gint64 *measures = sample.measures;
    Measure times = trace->places == (1U << PLACE_COUNT) - 1 ? MEASURE_TIME_COUNT : MEASURE_TOTAL_NS + 1;
    for (Measure measure = 0; trace->outcome == OUTCOME_SUCCESS && measure < times; measure++)
        measures[measure] = trace->times_ns[measure];
    measures[MEASURE_ROUND_TRIPS] = trace->round_trips;
    measures[MEASURE_BYTES_UP] = trace->sides[DIRECTION_UP].eap_bytes;
    measures[MEASURE_BYTES_DOWN] = trace->sides[DIRECTION_DOWN].eap_bytes;
    measures[MEASURE_CLIENT_FLIGHT_BYTES] = trace->sides[DIRECTION_UP].largest_flight_bytes;
    measures[MEASURE_SERVER_FLIGHT_BYTES] = trace->sides[DIRECTION_DOWN].largest_flight_bytes;
    measures[MEASURE_RETRANSMISSIONS] = trace->retransmissions;
    if (trace->tls.version) {
        sample.negotiated.tls = tls_version_name(trace->tls.version);
        sample.negotiated.resumed = trace->tls.resumed;
    }
    return sample;
}
