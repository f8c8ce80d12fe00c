/* A trace sums up the events of one handshake, of any protocol, and defines the figures of its sample. It is a plain
 * value of fixed size. A protocol's own state starts with a Trace: see dissector.h. */
#pragma once

#include "record/event.h"
#include "record/sample.h"

typedef enum { OUTCOME_OPEN, OUTCOME_SUCCESS, OUTCOME_FAILURE } Outcome;

/* What a capture may lack. */
typedef enum {
    GAP_START = 1 << 0,     /* the first packet */
    GAP_CONTENT = 1 << 1,   /* the ends of packets */
    GAP_SIZES = 1 << 2,     /* whole packets, or their headers; the round trips can still be counted */
    GAP_ROUNDS = 1 << 3,    /* whole round trips */
    GAP_MIXED = 1 << 4,     /* what would tell this client from another */
    GAP_DIRECTION = 1 << 5, /* all that one side sent, though the other side's packets show that it answered */
} TraceGap;

/* The figures that a trace's events can give. The sample leaves the others unmeasured. */
typedef enum {
    COUNT_BYTES = 1 << 0,
    COUNT_FLIGHTS = 1 << 1,
    COUNT_ROUND_TRIPS = 1 << 2,
    COUNT_RETRANSMISSIONS = 1 << 3,
} TraceCounts;

typedef struct {
    TraceCounts counts;
    TraceGap gaps;
    Outcome outcome;

    gboolean started;
    gint64 started_ns;
    gint64 progress_ns; /* time of the last event that was no retransmission */
    gint64 last_ns;
    guint places; /* a bit for each Place that has had an event */
    Place last_place;
    Direction last_direction;
    Measure holder; /* the party that is charged with the time since the last event */
    gint64 times_ns[MEASURE_TIME_COUNT];
    gint64 milestones_ns[MILESTONE_COUNT]; /* since the start; 0 until reached */

    guint bytes[DIRECTION_COUNT];
    guint largest_flight_bytes[DIRECTION_COUNT];
    guint round_trips;
    guint retransmissions;

    gboolean closed; /* a side closed the connection before the outcome */
    gboolean reset;
    Direction close_direction;
} Trace;

Trace trace_new(TraceCounts counts);

/* Starts the clock, unless it is running. */
void trace_start(Trace *trace, gint64 time_ns);

/* Counts the event's bytes and time, or records its milestone. Events come in order of time. MILESTONE_FIRST_BYTE is a
 * success; otherwise the protocol sets the outcome. After the outcome only milestones are recorded. */
void trace_add(Trace *trace, const Event *event);

/* Counts only the event's time, for a protocol that counts its own bytes. After a stray packet, which advances nothing,
 * the same party is still charged. */
void trace_pass_time(Trace *trace, const Event *event, gboolean is_stray);

/* Records the first close or reset of a connection whose outcome is open. */
void trace_close(Trace *trace, Direction direction, gboolean is_reset);

/* Returns the figures; the caller adds what was negotiated and the failure. The total time is split by party only if
 * events came from every place. A figure that a gap hides is UNMEASURED. */
Sample trace_sample(const Trace *trace);

/* Splits the total of a sample whose trace has only milestones. Each side's part is its processor time, and the rest
 * goes to the link. If `server_ns` is UNMEASURED, only the client's part is set. */
void trace_divide_time(Sample *sample, gint64 client_ns, gint64 server_ns);

/* Returns the side that sends in this direction. */
FailedBy failed_by_sender(Direction direction);
