/* Reads a sensor periodically in a child process: pqtoll must stay single-threaded to enter its namespaces, and a
 * reading can take a whole period. Start it before entering them, while the sensor's files are still readable. */
#pragma once

#include "meter/sensor.h"
#include "record/energy.h"

typedef struct Sampler Sampler;

/* Returns once the first reading is in. */
Sampler *sampler_start(Sensor *sensor, GError **error);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Returns the window's energy, after waiting for the reading that follows it; NAN if readings are missing. Pass windows
 * in order of time. */
double sampler_joules(Sampler *sampler, const Window *window);

/* Returns the readings per second so far. */
double sampler_rate_hz(const Sampler *sampler);
