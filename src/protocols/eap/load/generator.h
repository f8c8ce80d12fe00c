/* Offers load to a target: a closed loop of clients, or an open loop with a fixed rate of arrivals. */
#pragma once

#include "protocols/eap/load/client.h"
#include "protocols/eap/load/own_server.h"

enum { GENERATOR_TICKETS = 64 };

typedef struct {
    guint clients;   /* at most so many are open */
    double arrivals; /* per second; NAN for a closed loop */
    guint runs;
    gint64 duration_ns; /* after which a closed loop starts no more; 0 for no bound */
    gint64 due_unix_ns; /* the recent time from which arrivals are scheduled; 0 for now */

    /* Is given each sample as its attempt ends. Returning FALSE stops the offer. */
    gboolean (*sink)(Sample *sample, gpointer data, GError **error);
    gpointer sink_data;
} Offer;

/* The figures of one offer of load. A plain value. */
typedef struct {
    guint attempts;
    guint completed;
    guint turned_away; /* rejected at their first request */
    guint held_back;   /* arrivals that had to wait for a free client */
    guint most_open;
    gboolean went_silent;
    guint64 counts[COUNT_KINDS];
    struct {
        const char *id;
        guint count;
    } failures[16];

    gint64 wall_ns;
    gint64 first_ns; /* the time of the first attempt that completed, or 0 */
    gint64 idle_ns;
    gint64 starved_ns; /* the generator was ready to run, and had no processor */
    gint64 client_ns;  /* the sums of the completed attempts' parts */
    gint64 server_ns;

    /* Only for pqtoll's own server. */
    guint server_cores;
    gint64 server_cpu_ns;
    guint server_drops;
    guint complaints;
} Trial;

/* What it points to is borrowed. */
typedef struct {
    const Catalog *catalog;
    const Cell *cell;
    const Target *target;
    OwnServer *own_server; /* or NULL */
    SupplicantSettings supplicant;
    GRand *random;
    GArray *findings;
    const char *subject; /* names the cell in findings */

    SSL_SESSION *tickets[GENERATOR_TICKETS]; /* of the latest full handshakes; owned */
    guint tickets_kept;
    guint started;
    guint round_trips;       /* of the warm-up */
    Failure warm_up_failure; /* its last, or none */
} Generator;

void generator_clear(Generator *generator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Generator, generator_clear)

/* Runs a few authentications, one at a time. If none completes, `sample` has a failure and no load should follow. */
MUST_USE gboolean generator_warm_up(Generator *generator, Sample *sample, Trial *trial, GError **error);

MUST_USE gboolean generator_offer(Generator *generator, Offer offer, Trial *trial, GError **error);
