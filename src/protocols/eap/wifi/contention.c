#include "protocols/eap/wifi/contention.h"

guint contention_clients(const Cell *cell)
{
    return cell->clients > 1 ? (guint)cell->clients : 1;
}

gboolean contention_is_present(const Cell *cell)
{
    return contention_clients(cell) > 1 || contention_busy(cell) > 0;
}

double contention_busy(const Cell *cell)
{
    return cell->busy > 0 ? cell->busy / 100 : 0;
}

guint *contention_order(guint size, GRand *random)
{
    guint *order = g_new0(guint, size);
    for (guint i = 1; i < size; i++) {
        guint place = (guint)g_rand_int_range(random, 0, (gint)i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    return order;
}

guint contention_count_group(Batch *batch)
{
    guint count = MIN(contention_clients(&batch->job->cell), batch->job->runs - batch->next);
    batch->end = MAX(batch->end, batch->next + count);
    return count;
}

void contention_add_counts(Sample *sample, ChannelCounts counts, gboolean has_contention)
{
    sample->measures[MEASURE_LINK_RETRIES] = counts.retries;
    sample->measures[MEASURE_FRAMES_LOST] = counts.lost;
    sample->measures[MEASURE_COLLISIONS] = has_contention ? (gint64)counts.collisions : UNMEASURED;
}

Failure contention_timeout(const Timers *timers, const EapTrace *trace, ChannelCounts counts, gboolean was_forgotten)
{
    Deadline deadline = timers_next(timers, trace);
    if (was_forgotten)
        return (Failure){FAILURE_TIMEOUT,
                         intern_printf("The access point dropped the server's answer: hostapd keeps %u RADIUS requests "
                                       "open, and forgets the oldest when more clients wait for the server.",
                                       timers->parties->most_open[ROLE_AP]),
                         "Spread the clients over more access points, or shorten the backhaul and the server's queue.",
                         BY_PATH};
    /* The testbed's trace gets a frame when it arrives, and the model's when it is sent. */
    gboolean is_on_air =
        counts.waiting > 0 ||
        (trace->base.started && place_is_on_air(trace->base.last_place) &&
         trace->base.last_direction == (trace->base.last_place == PLACE_CLIENT ? DIRECTION_UP : DIRECTION_DOWN));
    if (is_on_air && deadline.timer != TIMER_WHOLE && (counts.collisions > 0 || counts.lost == 0))
        return (Failure){FAILURE_TIMEOUT,
                         intern_printf("%s: on the crowded channel frames %s.", timers_describe(timers, deadline),
                                       counts.lost > 0 ? "collided until they were given up" : "waited too long"),
                         "Spread the clients over more access points, or raise --phy-rate.", BY_PATH};
    return timers_explain(timers, trace, counts.lost);
}
