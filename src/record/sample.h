/* A sample is what one attempt came to. It is a plain value: texts are interned. */
#pragma once

#include "record/finding.h"

#define UNMEASURED (-1)

typedef enum {
    /* Times. The parts add up to the total. */
    MEASURE_TOTAL_NS,
    MEASURE_CLIENT_NS,
    MEASURE_AIR_NS,
    MEASURE_AP_NS,
    MEASURE_BACKHAUL_NS,
    MEASURE_SERVER_NS,

    MEASURE_ROUND_TRIPS,
    MEASURE_BYTES_UP,
    MEASURE_BYTES_DOWN,
    MEASURE_CLIENT_FLIGHT_BYTES, /* the largest of each side */
    MEASURE_SERVER_FLIGHT_BYTES,
    MEASURE_RETRANSMISSIONS, /* of EAP packets, or TCP segments */
    MEASURE_LINK_RETRIES,    /* of 802.11 frames */
    MEASURE_FRAMES_LOST,     /* after the last retry */
    MEASURE_CLIENT_CPU_NS,
    MEASURE_AP_CPU_NS,
    MEASURE_SERVER_CPU_NS,
    MEASURE_RELAY_LATE_MEDIAN_NS, /* over the attempt's packets */
    MEASURE_RELAY_LATE_SUM_NS,
    MEASURE_PRIMING_NS, /* the uncounted authentications before it: a warm-up, or one for a ticket */
    MEASURE_PEAK_MEMORY_BYTES,

    MEASURE_COLLISIONS, /* the tries of its frames that met another's */
    MEASURE_ASSOCIATION_NS,
    MEASURE_FOUR_WAY_NS,
    MEASURE_JOIN_NS, /* from the start of association to the end of the 4-way handshake */
    MEASURE_FREQUENCY_MHZ,
    MEASURE_SIGNAL_DBM,

    MEASURE_CONNECT_NS, /* like the next two, from the attempt's start */
    MEASURE_HANDSHAKE_NS,
    MEASURE_LAST_BYTE_NS,
    MEASURE_RTT_NS,    /* TCP's smoothed estimate */
    MEASURE_WINDOW_NS, /* the attempt's share of its block's wall time */
    MEASURE_CLIENT_MEMORY_BYTES,
    MEASURE_SERVER_MEMORY_BYTES,

    /* TCP payload by TLS message. These add up to the bytes up and down. */
    MEASURE_CLIENT_HELLO_BYTES,
    MEASURE_SERVER_HELLO_BYTES,
    MEASURE_ENCRYPTED_EXTENSIONS_BYTES,
    MEASURE_CERTIFICATE_REQUEST_BYTES,
    MEASURE_SERVER_CERTIFICATE_BYTES,
    MEASURE_SERVER_CERTIFICATE_VERIFY_BYTES,
    MEASURE_SERVER_FINISHED_BYTES,
    MEASURE_CLIENT_CERTIFICATE_BYTES,
    MEASURE_CLIENT_CERTIFICATE_VERIFY_BYTES,
    MEASURE_CLIENT_FINISHED_BYTES,
    MEASURE_SESSION_TICKET_BYTES,
    MEASURE_APPLICATION_BYTES,
    MEASURE_FRAMING_BYTES,

    MEASURE_SPOILED, /* 1 where other work took part of its time, and it could not be taken again */
    MEASURE_RETAKES, /* the spoiled attempts that were discarded since the sample before */

    MEASURE_MODEL_ERROR_NS, /* how far a modelled total may lie from the real one, either way */

    MEASURE_COUNT,
} Measure;

#define MEASURE_TIME_COUNT (MEASURE_SERVER_NS + 1)

/* By Measure: the columns of the database. */
extern const char *const measure_names[MEASURE_COUNT];

/* By Measure, for the times: "total", "client", ... */
extern const char *const time_names[MEASURE_TIME_COUNT];

typedef struct {
    const char *tls; /* as "1.3" */
    const char *kem;
    const char *sig;
    gint resumed; /* or UNMEASURED */
} Negotiated;

typedef struct {
    guint index;            /* within its cell, from 0 */
    gint64 started_unix_ns; /* or UNMEASURED */
    gint64 measures[MEASURE_COUNT];
    Negotiated negotiated;
    Failure failure;
} Sample;

/* With nothing measured. */
Sample sample_new(void);
