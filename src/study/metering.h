/* Records when each block of attempts ran, with the energy and temperature of that time. */
#pragma once

#include "record/energy.h"
#include "study/job_list.h"

typedef struct Metering Metering;

/* Opens what --meter names, and puts it or --watts into the provenance. Call it before any engine opens. */
Metering *metering_open(const JobList *list, GError **error);
void metering_free(Metering *metering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metering, metering_free)

/* How many attempts a block must hold for the meter to resolve it; 0 without a meter. */
guint metering_block_runs(const Metering *metering, const Job *job, double attempt_s, guint left);

/* Call it as the sample is delivered: a failed attempt has no time of its own, and is taken to end now. */
void metering_note(Metering *metering, const Sample *sample);

/* Both return an array of Window. The first covers the samples noted since its last call. The second pauses to measure
 * the idle machine, if there is a meter. */
GArray *metering_finish_block(Metering *metering);
GArray *metering_rest(Metering *metering);
