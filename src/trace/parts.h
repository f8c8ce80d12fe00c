/* What the files that build a trace share. For this folder only. */
#pragma once

#include "trace/trace.h"

void trace_start(Trace *trace, gint64 time_ns);

/* A stray packet moves nothing on, so the time goes on to the party that had the exchange. */
void trace_pass_time(Trace *trace, const Event *event, gboolean is_stray);

void trace_note_malformed(Trace *trace, Direction direction, const char *how);

/* For a new request or response: the choice of the method, and the TLS that it carries. */
void trace_add_method(Trace *trace, Direction direction, const Eap *eap);
