/* When a Wi-Fi attempt is given up: by one of the programs' own timers, or by --timeout. Both engines go by this. */
#pragma once

#include "protocols/eap/dissector/trace.h"
#include "protocols/eap/limits.h"

/* A time-out that never comes. A clock's reading may be added to it. */
#define TIMERS_NEVER_NS (G_MAXINT64 / 4)

enum { TIMERS_MOST_TRANSMISSIONS = 8 };

/* A plain value. The times are on the clock of the attempt's trace. */
typedef struct {
    const Parties *parties;
    gint64 timeout_ns; /* --timeout, or TIMERS_NEVER_NS */
    gint64 whole_ns;   /* the supplicant's timer; 0 for none */
    /* How long the access point waits before each repeat of a request; 0 ends the list. */
    guint8 retransmit_waits_s[TIMERS_MOST_TRANSMISSIONS];
    gint64 repeats_ns; /* from the first transmission until it gives up */
    gint64 began_ns;
    gint64 heard_ns;      /* when the supplicant last got a request, a repeated one too */
    gint64 busy_until_ns; /* end of a slow client's work; only the timer `whole_ns` runs during it */
} Timers;

/* Borrows `parties`. */
Timers timers_new(const Parties *parties, gint64 timeout_ns, gboolean is_wired, gint64 began_ns);

typedef enum {
    TIMER_OPTION,
    TIMER_WHOLE,   /* the supplicant's, for the whole authentication */
    TIMER_REQUEST, /* the supplicant's, for the next request */
    TIMER_SERVER,  /* the access point's, for the server's answer */
    TIMER_REPEATS, /* the access point's, for the client's answer */
} Timer;

typedef struct {
    Timer timer;
    gint64 length_ns;
    gint64 at_ns;
} Deadline;

/* The timer that runs out first, unless a packet makes progress. */
Deadline timers_next(const Timers *timers, const EapTrace *trace);

/* The failure of an attempt that met its next deadline. */
Failure timers_explain(const Timers *timers, const EapTrace *trace, guint frames_lost);

/* How such a message starts, as "No progress for 10s". Interned. */
const char *timers_describe(const Timers *timers, Deadline deadline);

/* Whether the server's timer for the whole authentication has run out, `elapsed_ns` after its first request. */
gboolean timers_server_has_expired(const Parties *parties, gint64 elapsed_ns);
