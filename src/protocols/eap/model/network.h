/* The programs, fragment sizes, links and delays of a simulation. A plain value, which a caller may change. */
#pragma once

#include "protocols/eap/model/script.h"
#include "protocols/eap/wifi/wifi.h"
#include "protocols/tls/device_delay.h"

typedef struct {
    gint64 round_ns; /* for each round trip */
    gint64 once_ns;  /* with its first flight */
    gint64 byte_ns;  /* for each byte of a flight that it receives */
    double slowdown; /* of its cryptography */
} Handling;

typedef struct {
    Parties parties;
    Implementation dialect;                  /* as network_dialect gives it */
    Fragmenter fragmenters[DIRECTION_COUNT]; /* up: the client's */
    guint server_fragment;                   /* its setting; 0 for its default */
    guint framed_mtu;
    Handling handling[ROLE_COUNT];
    Link access;
    Link backhaul;
    DeviceDelay device_delay;
    gint64 timeout_ns;
    gboolean is_wired;
    double error_share; /* of the programs' time */
} Network;

/* For a cell that the model's engine has completed. A bare server is the installed one, else the newest known. */
MUST_USE gboolean network_find_parties(const RunContext *context, const Cell *cell, Parties *parties, GError **error);

Network network_new(const RunContext *context, const Cell *cell, const Parties *parties);

/* Returns the server itself if its flights and times were measured, else FreeRADIUS. */
Implementation network_dialect(const Implementation *server);

/* Sets the sample's MEASURE_MODEL_ERROR_NS. */
void network_add_error(const Network *network, Sample *sample);

/* Sets the server's fragmenter anew, after a change of the server, its setting or the Framed-MTU. */
void network_refragment(Network *network, Method method);

/* The access point's time for a round trip that spends so long on the links, before any fit. */
gint64 network_usual_ap_round_ns(const Software *software, double air_ns, double backhaul_ns);
