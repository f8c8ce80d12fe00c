/* What the testbed and the model share for a cell with many clients or other traffic. Its clients come in waves: all
 * start at one moment, and the next wave waits until the last has ended. */
#pragma once

#include "link/channel.h"
#include "protocols/eap/wifi/wifi.h"

guint contention_clients(const Cell *cell);

/* Whether a client has company, of its own kind or another. */
gboolean contention_is_present(const Cell *cell);

/* The share of a channel's time that other traffic takes. */
double contention_busy(const Cell *cell);

/* The clients' numbers, in the order in which they start. */
guint *contention_order(guint size, GRand *random);

/* How many of the next wave count as attempts; the batch is lengthened to hold them. Where that is not all, the others
 * are company. */
guint contention_count_group(Batch *batch);

void contention_add_counts(Sample *sample, ChannelCounts counts);

/* As timers_explain, with the causes that only a crowd has. */
Failure contention_timeout(const Timers *timers, const EapTrace *trace, ChannelCounts counts, gboolean was_forgotten);
