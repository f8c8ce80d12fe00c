#include "trace/trace.h"

/* Who is charged with the time after an event. The wait for a lost frame's retransmission goes to the air. */
static const Measure holders[PLACE_COUNT][DIRECTION_COUNT] = {
    [PLACE_CLIENT] = {MEASURE_AIR_NS, MEASURE_CLIENT_NS},
    [PLACE_AP_AIR] = {MEASURE_AP_NS, MEASURE_AIR_NS},
    [PLACE_AP_BACKHAUL] = {MEASURE_BACKHAUL_NS, MEASURE_AP_NS},
    [PLACE_SERVER] = {MEASURE_SERVER_NS, MEASURE_BACKHAUL_NS},
};

Trace trace_new(TraceCounts counts)
{
    return (Trace){.counts = counts, .holder = MEASURE_AIR_NS};
}

void trace_start(Trace *trace, gint64 time_ns)
{
    if (trace->started)
        return;
    trace->started = TRUE;
    trace->started_ns = trace->last_ns = time_ns;
}

void trace_pass_time(Trace *trace, const Event *event, gboolean is_stray)
{
    gint64 elapsed_ns = MAX(event->time_ns - trace->last_ns, 0);
    trace->times_ns[MEASURE_TOTAL_NS] += elapsed_ns;
    trace->times_ns[trace->holder] += elapsed_ns;
    trace->last_ns += elapsed_ns;
    trace->holder = is_stray ? trace->holder : holders[event->place][event->direction];
    trace->last_place = event->place;
    trace->last_direction = event->direction;
    trace->places |= 1U << event->place;
}

void trace_add(Trace *trace, const Event *event)
{
    trace_start(trace, event->time_ns);
    if (event->milestone)
        trace->milestones_ns[event->milestone] = MAX(event->time_ns - trace->started_ns, 1);
    if (trace->outcome != OUTCOME_OPEN)
        return;
    trace->bytes[event->direction] += (guint)event->packet.size + event->missing_bytes;
    trace->progress_ns = event->time_ns;
    trace_pass_time(trace, event, FALSE);
    if (event->milestone == MILESTONE_FIRST_BYTE)
        trace->outcome = OUTCOME_SUCCESS;
}

void trace_close(Trace *trace, Direction direction, gboolean is_reset)
{
    if (trace->closed || trace->outcome != OUTCOME_OPEN)
        return;
    trace->closed = TRUE;
    trace->reset = is_reset;
    trace->close_direction = direction;
}

static gint64 count(const Trace *trace, TraceCounts figure, TraceGap hidden_by, guint number)
{
    gboolean is_hidden = (trace->gaps & (hidden_by | GAP_ROUNDS | GAP_MIXED | GAP_DIRECTION)) != 0;
    return (trace->counts & figure) && !is_hidden ? (gint64)number : UNMEASURED;
}

static gint64 time_to(const Trace *trace, Milestone milestone)
{
    return trace->milestones_ns[milestone] > 0 ? trace->milestones_ns[milestone] : UNMEASURED;
}

Sample trace_sample(const Trace *trace)
{
    Sample sample = sample_new();
    gint64 *measures = sample.measures;
    Measure times = trace->places == (1U << PLACE_COUNT) - 1 ? MEASURE_TIME_COUNT : MEASURE_TOTAL_NS + 1;
    gboolean is_timed = trace->outcome == OUTCOME_SUCCESS && !(trace->gaps & (GAP_START | GAP_MIXED | GAP_DIRECTION));
    for (Measure measure = 0; is_timed && measure < times; measure++)
        measures[measure] = trace->times_ns[measure];
    measures[MEASURE_CONNECT_NS] = time_to(trace, MILESTONE_CONNECTED);
    measures[MEASURE_HANDSHAKE_NS] = time_to(trace, MILESTONE_HANDSHAKE);
    measures[MEASURE_LAST_BYTE_NS] = time_to(trace, MILESTONE_LAST_BYTE);
    measures[MEASURE_ROUND_TRIPS] = count(trace, COUNT_ROUND_TRIPS, 0, trace->round_trips);
    measures[MEASURE_RETRANSMISSIONS] = count(trace, COUNT_RETRANSMISSIONS, 0, trace->retransmissions);
    measures[MEASURE_BYTES_UP] = count(trace, COUNT_BYTES, GAP_SIZES, trace->bytes[DIRECTION_UP]);
    measures[MEASURE_BYTES_DOWN] = count(trace, COUNT_BYTES, GAP_SIZES, trace->bytes[DIRECTION_DOWN]);
    const guint *flights = trace->largest_flight_bytes;
    measures[MEASURE_CLIENT_FLIGHT_BYTES] = count(trace, COUNT_FLIGHTS, GAP_SIZES, flights[DIRECTION_UP]);
    measures[MEASURE_SERVER_FLIGHT_BYTES] = count(trace, COUNT_FLIGHTS, GAP_SIZES, flights[DIRECTION_DOWN]);
    return sample;
}

void trace_divide_time(Sample *sample, gint64 client_ns, gint64 server_ns)
{
    gint64 *measures = sample->measures, total_ns = measures[MEASURE_TOTAL_NS];
    measures[MEASURE_CLIENT_NS] = MIN(client_ns, total_ns);
    if (server_ns == UNMEASURED)
        return;
    measures[MEASURE_SERVER_NS] = MIN(server_ns, total_ns - measures[MEASURE_CLIENT_NS]);
    measures[MEASURE_AIR_NS] = total_ns - measures[MEASURE_CLIENT_NS] - measures[MEASURE_SERVER_NS];
    measures[MEASURE_AP_NS] = measures[MEASURE_BACKHAUL_NS] = 0;
}

FailedBy failed_by_sender(Direction direction)
{
    return direction == DIRECTION_UP ? BY_CLIENT : BY_SERVER;
}
