/* Reads a sensor at its pace, in a process of its own: pqtoll must stay single-threaded to enter its namespaces, and a
 * reading can take a whole period. Start it before that, while the sensor's files may still be read. */
#pragma once

#include "meter/sensor.h"
#include "record/energy.h"

typedef struct Sampler Sampler;

/* Returns once the first reading is in. */
Sampler *sampler_start(Sensor *sensor, GError **error);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Waits for the reading that follows the window. Windows come in order of time. NAN where readings are missing. */
double sampler_joules(Sampler *sampler, const Window *window);

/* The readings a second so far. */
double sampler_rate_hz(const Sampler *sampler);
