/* A cell with a device has its client's flights held back, by what the device takes longer than this machine for the
 * public-key operations that precede each. */
#pragma once

#include "engine/run_context.h"
#include "trace/trace.h"

/* A plain value. All zeros holds nothing back. */
typedef struct {
    gint64 hello_ns;  /* before the ClientHello: the key share */
    gint64 finish_ns; /* before the second flight: the shared secret, the server's signatures, and its own */
    gint64 busy_until_ns;
} DeviceDelay;

/* Checks that the cell's device, if it has one, has every figure, and labels the cell as modelled. */
MUST_USE gboolean device_delay_complete(RunContext *context, Cell *cell, GError **error);

/* This machine's times are measured on first use. */
MUST_USE gboolean device_delay_measure(RunContext *context, const Cell *cell, DeviceDelay *device_delay,
                                       GError **error);

/* When the device would send the EAP Response that was ready at `ready_ns`. The trace is up to the Request. It uses the
 * stretch up, so each attempt needs a copy. */
gint64 device_delay_eap(DeviceDelay *device_delay, const Trace *trace, guint8 eap_type, gint64 ready_ns);

/* For the cell's JSON: the device, and each operation with its time and source. Null without a device. */
json_t *device_delay_describe(RunContext *context, const Cell *cell);
