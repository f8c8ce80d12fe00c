/* The supplicant, the access point and the server in the simulator. They play a script packet by packet, and each stops
 * where the real program does. Only for simulation.c. */
#pragma once

#include "protocols/eap/model/packets.h"
#include "simulator/simulator.h"

typedef struct Simulation Simulation;

/* The state of a client's node. EAP is lock-step, so all three programs share one position in the script. */
typedef struct {
    Simulation *simulation;
    const Network *network;
    Node *node;
    const Script *script;
    guint turn;                        /* whose flight is being sent */
    guint offset;                      /* how much of it has been */
    EapPacket latest[DIRECTION_COUNT]; /* the supplicant's response and the server's request */

    guint answered;          /* how many requests the supplicant has answered */
    gboolean has_overflowed; /* the supplicant's buffer */

    guint round_trips;    /* how many responses the access point has passed on */
    guint transmissions;  /* of its latest request */
    gint64 retransmit_ns; /* when it sends that again, or 0 */
    gint64 timer_ns;      /* when its timer runs out, or 0 */
    gboolean was_forgotten;

    gint64 session_ns; /* when the server opened its session, or 0 */

    EapTrace trace;
    Timers timers;
    GArray *events;     /* borrowed, or NULL */
    gboolean has_ended; /* with a verdict or at a limit, not by a timer */
    Failure failure;    /* where the packets do not show it */
} ModelClient;

/* The state of the server's node. That of an access point's is a GQueue of the clients for which it has a
 * RADIUS request open, the oldest first. */
struct Simulation {
    Simulator *simulator;
    Message sent;       /* the last of any actor */
    GByteArray *packet; /* its bytes */
    GByteArray *eap;    /* the EAP packet in it, which its next hop can use again */
    gint64 last_ns;

    guint sessions_opened;
    guint sessions_released;
    GArray *session_ends_ns; /* in order of time */
};

extern const Actor supplicant_actor, access_point_actor, server_actor;

/* Has the client's access point ask for its identity. */
void model_client_start(ModelClient *client);

/* Nothing more is sent for it. */
void model_client_end(ModelClient *client, gint64 now_ns);
