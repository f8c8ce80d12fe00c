/* An event is a packet or the next bytes of a stream, seen at one place and time, or a milestone that the client
 * reached. Testbeds, the simulator and captures all produce events. */
#pragma once

#include "base/cursor.h"

typedef enum { DIRECTION_UP /* towards the server */, DIRECTION_DOWN, DIRECTION_COUNT } Direction;

/* In the order that an upward packet passes them. The numbers are stored in databases. */
typedef enum { PLACE_CLIENT, PLACE_AP_AIR, PLACE_AP_BACKHAUL, PLACE_SERVER, PLACE_COUNT } Place;

typedef enum {
    MILESTONE_NONE,
    MILESTONE_CONNECTED,  /* the transport is up */
    MILESTONE_HANDSHAKE,  /* the client has finished its handshake */
    MILESTONE_FIRST_BYTE, /* of the server's data, which proves that the server accepted the client */
    MILESTONE_LAST_BYTE,
    MILESTONE_COUNT,
} Milestone;

typedef struct {
    gint64 time_ns;
    Place place;
    Direction direction;
    Cursor packet;       /* borrowed */
    gboolean cut;        /* a capture kept only its start */
    guint missing_bytes; /* sent after `packet` but not seen, where their number is known */
    Milestone milestone; /* an event with a milestone has no bytes */
} Event;

static inline gboolean place_is_on_air(Place place)
{
    return place <= PLACE_AP_AIR;
}

static inline Direction direction_opposite(Direction direction)
{
    return direction == DIRECTION_UP ? DIRECTION_DOWN : DIRECTION_UP;
}

/* An array of Event that owns copies of the packets. */
GArray *event_log_new(void);
void event_log_add(GArray *log, const Event *event);
