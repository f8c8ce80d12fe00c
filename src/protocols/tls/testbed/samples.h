/* What TLS adds to an attempt's sample: what was negotiated, whether that was asked for, and where the time went. */
#pragma once

#include "testbed/ip_block.h"

/* As IpProtocol.complete_sample. */
void samples_complete(const IpBlock *block, const AttemptResult *entry, Sample *sample);
