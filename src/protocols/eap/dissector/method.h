/* The part of an EapTrace that follows the EAP method: how it was chosen, and the TLS flights in its fragments. */
#pragma once

#include "protocols/eap/dissector/trace.h"

/* Adds a request or response that is no retransmission. */
void eap_trace_add_method(EapTrace *trace, Direction direction, const Eap *eap);

/* `how` is a literal that says what is wrong with the packet. */
void eap_trace_note_malformed(EapTrace *trace, Direction direction, const char *how);
