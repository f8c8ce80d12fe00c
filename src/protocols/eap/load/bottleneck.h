/* What limited a trial: the server's processor, a limit in its configuration, lost datagrams, or the generator. */
#pragma once

#include "protocols/eap/load/generator.h"

/* "server-limit", "generator", "dropped-datagrams" or "server-cpu"; NULL where nothing seen was at its limit. */
const char *bottleneck_name(const Trial *trial);

/* Adds a finding for each cause, other than cryptography, that the trial's figures have. */
void bottleneck_note(const Trial *trial, const char *subject, GArray *findings);

json_t *bottleneck_describe(const Trial *trial);

/* Completed attempts for each second of wall time. */
double trial_per_second(const Trial *trial);

/* Whether the generator often waited for a processor. */
gboolean bottleneck_is_machine(const Trial *trial);
