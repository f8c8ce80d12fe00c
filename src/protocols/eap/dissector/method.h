/* The part of an EapTrace that follows the EAP method: how it was chosen, and the TLS flights in its fragments. */
#pragma once

#include <glib.h>

#include "protocols/eap/dissector/trace.h"

/* Adds a request or response that is no retransmission. */
void eap_trace_add_method(EapTrace *trace, Direction direction, const Eap *eap);

/* `how` is a literal that says what is wrong with the packet. */
static inline void eap_trace_note_malformed(EapTrace *trace, Direction direction, const char *how)
{
    trace->malformed = how;
    trace->malformed_direction = direction;
    trace->malformed_round = trace->base.round_trips;
    trace->is_not_eap = FALSE;
}
