/* What a capture shows of its network, for forecasts. */
#pragma once

#include "trace/trace.h"
#include "wire/fragment.h"

/* What one authentication shows of its network. A fragment size is 0 where no flight was split. */
typedef struct {
    guint8 method;
    Fragmenter fragmenters[DIRECTION_COUNT];
    gint64 turns_ns[DIRECTION_COUNT];

    /* The client's turn as a fixed time and the time of its bytes, which on a slow radio is most of it. */
    gint64 fixed_ns;
    gint64 byte_ns;

    /* Of a full handshake that completed; else UNMEASURED. */
    gint64 round_trips;
    gint64 total_ns;
    gint64 server_flight_bytes;
    guint16 group;
} Profile;

/* Adds the trace's Profile to the array, if it has one and the array has room. */
void analyze_profile(GArray *profiles, const Trace *trace, const Sample *sample);
