/* An event is a packet seen at one place at one time. Whatever produces a handshake hands over events. */
#pragma once

#include "base/cursor.h"

typedef enum { DIRECTION_UP /* towards the server */, DIRECTION_DOWN, DIRECTION_COUNT } Direction;

/* In the order that an upward packet passes them. The numbers are stored in databases. */
typedef enum { PLACE_CLIENT, PLACE_AP_AIR, PLACE_AP_BACKHAUL, PLACE_SERVER, PLACE_COUNT } Place;

typedef struct {
    gint64 time_ns;
    Place place;
    Direction direction;
    Cursor packet; /* borrowed: an EAPOL packet on the air, a RADIUS packet on the backhaul */
    gboolean cut;  /* a capture kept only its start */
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
