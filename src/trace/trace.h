/* A trace is what the events of one authentication add up to. Every definition of a figure is here, whoever made the
 * events. Its memory does not grow with them. */
#pragma once

#include "record/sample.h"
#include "wire/eap.h"
#include "wire/tls.h"

typedef enum { OUTCOME_OPEN, OUTCOME_SUCCESS, OUTCOME_FAILURE } Outcome;

/* One side's latest TLS flight, and the extremes of all its packets. */
typedef struct {
    GByteArray *data; /* its start */
    guint stated_bytes;
    guint seen_bytes;
    gboolean unfinished;
    guint largest_flight_bytes;
    guint eap_bytes;
    guint largest_eap_bytes;
    guint last_eap_bytes;
    guint last_radius_bytes;
    guint largest_radius_bytes;
} TraceSide;

typedef struct {
    Place vantage; /* where packets are counted, and the total is taken */
    guint places;  /* a bit for each that has had an event */

    gboolean started;
    Outcome outcome;
    gint64 started_ns;
    gint64 progress_ns; /* of the last packet that was no retransmission */
    gint64 last_ns;
    Place last_place;
    Direction last_direction;
    gint64 times_ns[MEASURE_TIME_COUNT];

    gint request_id; /* of the last request; -1 before any */
    gboolean answered;
    guint round_trips;
    guint retransmissions;
    guint empty_packets; /* in a row, with no TLS data in either direction */
    gboolean rejected;   /* by RADIUS */
    guint8 method;
    TraceSide sides[DIRECTION_COUNT];
    TlsView tls;
} Trace;

Trace trace_new(Place vantage);
void trace_clear(Trace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, trace_clear)

/* Events come in order of time. A new Identity request starts the trace afresh; after the outcome nothing changes it.
 */
void trace_add(Trace *trace, const Event *event);

/* The figures. The negotiated group's name and the failure are the caller's to add. The total has parts only where the
 * packets were seen at every place. */
Sample trace_sample(const Trace *trace);
