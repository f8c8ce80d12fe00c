/* Emulates a slow client (--device). Each of its flights is delayed by the time that the device needs, beyond this
 * machine's, for the public-key operations before that flight. */
#pragma once

#include "engine/run_context.h"

/* A plain value. All zeros delays nothing. */
typedef struct {
    gint64 hello_ns;  /* before the ClientHello: the key share */
    gint64 finish_ns; /* before the second flight: the shared secret, the server's signatures, and its own */
    gint64 busy_until_ns;
} DeviceDelay;

/* Checks that the cell's device, if it has one, has every figure, and labels the cell as modelled. */
MUST_USE gboolean device_delay_complete(RunContext *context, Cell *cell, GError **error);

/* Returns the time of all the public-key operations on the device; 0 without one. */
double device_delay_work_ns(RunContext *context, const Cell *cell);

/* This machine's times are measured on first use. */
MUST_USE gboolean device_delay_measure(RunContext *context, const Cell *cell, DeviceDelay *device_delay,
                                       GError **error);

/* For the cell's JSON: the device, and each operation with its time and source. Null without a device. */
json_t *device_delay_describe(RunContext *context, const Cell *cell);
