/* A trace is what the events of one authentication add up to. Every definition of a figure is here, whoever made the
 * events. Its memory does not grow with them. */
#pragma once

#include "protocols/eap/wire/eap.h"
#include "protocols/tls/wire/tls.h"
#include "record/sample.h"

typedef enum { OUTCOME_OPEN, OUTCOME_SUCCESS, OUTCOME_FAILURE } Outcome;

/* Waits for one side's packets, summed. */
typedef struct {
    gint64 wait_ns;
    guint eap_bytes; /* of the packets and of those that they answer */
    guint count;
} TraceTurns;

/* Where a flight ended before its end. */
typedef enum { CUT_NONE, CUT_SHORT_OF_LENGTH, CUT_IN_RECORD, CUT_IN_MESSAGE, CUT_BETWEEN_MESSAGES } TraceCut;

enum { TRACE_MOST_METHODS = 8 };

/* EAP types in the order of their first appearance. */
typedef struct {
    guint8 types[TRACE_MOST_METHODS];
    guint8 count;
} TraceMethods;

/* One side's latest TLS flight, and the extremes of all its packets. */
typedef struct {
    TlsReader reader;
    guint stated_bytes;
    guint seen_bytes;
    gboolean unfinished;
    guint8 cut;           /* a TraceCut */
    guint8 missed;        /* the capture may lack a packet of that flight, or of the next */
    TraceMethods methods; /* that the server proposed, or the client asked for with a Nak */
    guint fragments;
    guint largest_flight_bytes;
    guint most_fragments;       /* of one flight */
    guint first_fragment_bytes; /* of TLS, in the first of several; 0 where no flight was split */
    guint later_fragment_bytes; /* in a later one that is not the last; 0 where there was none */
    gboolean always_length;     /* a later one stated the total */
    guint eap_packets;
    guint eap_bytes;
    guint largest_eap_bytes;
    guint last_eap_bytes;
    guint last_radius_bytes;
    guint largest_radius_bytes;
    guint passed_radius_bytes; /* the largest that the other side has answered */
    guint radius_extra_bytes;  /* the most that a request or challenge held beside its EAP-Message attributes */

    /* Both take next to no cryptography. */
    TraceTurns turns;       /* for its acknowledgements and later fragments */
    TraceTurns short_turns; /* for its other short answers to short packets */
} TraceSide;

/* An EAP id that is further ahead is not taken for the same exchange. */
enum { TRACE_MOST_MISSED_ROUNDS = 8 };

/* What a capture may lack. */
typedef enum {
    GAP_START = 1 << 0,     /* the first packet */
    GAP_CONTENT = 1 << 1,   /* the ends of packets */
    GAP_SIZES = 1 << 2,     /* whole packets, or their headers; the round trips can still be counted */
    GAP_ROUNDS = 1 << 3,    /* whole round trips */
    GAP_MIXED = 1 << 4,     /* what would tell this client from another */
    GAP_DIRECTION = 1 << 5, /* all that one side sent, though the other side's packets show that it answered */
} TraceGap;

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
    Measure holder; /* the party that the time since then goes to */
    gint64 times_ns[MEASURE_TIME_COUNT];

    gint request_id; /* of the last request; -1 before any */
    gint earlier_request_id;
    gboolean answered;
    guint round_trips;
    guint retransmissions;
    guint unanswered_repeats; /* since the last progress */
    guint empty_packets;      /* in a row, with no TLS data in either direction */
    gboolean rejected;        /* by RADIUS */
    Direction last_turn;      /* of the last EAP request or response */
    Direction speaker;        /* who sent TLS data last */
    gboolean late_failure;    /* EAP-Failure came after a wait in which an access point may have given up */

    guint32 radius_request; /* the start of the last one's authenticator */
    gboolean radius_replied;
    guint radius_repeats; /* of that request: since its reply, where it has one */

    guint8 method;
    guint8 naks_in_a_row;    /* the client's latest responses that were Naks */
    guint8 refused_again;    /* a method was proposed again in the course of those */
    gboolean method_started; /* its Start flag was seen */
    guint hello_fragments;   /* over TCP, segments */
    const char *malformed;   /* how the latest such packet was, or NULL */
    Direction malformed_direction;
    guint malformed_round;
    gboolean is_junk; /* it was no EAP packet at all */
    gboolean closed;  /* a stream, before its outcome */
    gboolean reset;
    Direction close_direction; /* of the first FIN or RST */
    TraceGap gaps;
    TraceSide sides[DIRECTION_COUNT];
    TlsView tls;
} Trace;

Trace trace_new(Place vantage);
void trace_clear(Trace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, trace_clear)

/* Events come in order of time. A new Identity request starts the trace afresh; after the outcome nothing changes it.
 */
void trace_add(Trace *trace, const Event *event);

/* For TLS over TCP, in place of events: a side's next bytes, and how many after them were not seen. Without any, it
 * starts the time. It succeeds at the server's first record after the client's Finished. */
void trace_add_stream(Trace *trace, gint64 time_ns, Direction direction, Cursor bytes, gsize missing_bytes);

/* A side's FIN or RST, after its bytes. The first counts. */
void trace_close_stream(Trace *trace, Direction direction, gboolean is_reset);

/* For DTLS and QUIC: starts or passes the time, and counts a datagram's bytes. The caller hands its handshake messages
 * to the TLS reader, and sets the outcome. */
void trace_add_datagram(Trace *trace, gint64 time_ns, Direction direction, gsize bytes);

/* Where a side's TLS stands, if it has sent all that it will. */
TraceCut trace_find_cut(const Trace *trace, Direction direction);

/* Whether such a stream got as far as the last Finished. */
gboolean trace_stream_finished(const Trace *trace);

/* The figures. The negotiated group's name and the failure are the caller's to add. The total has parts only where the
 * packets were seen at every place. What a gap hides is not measured. */
Sample trace_sample(const Trace *trace);
