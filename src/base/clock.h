/* Clocks, in nanoseconds. */
#pragma once

#include <glib.h>
#include <time.h>

#define NS_PER_US G_GINT64_CONSTANT(1000)
#define NS_PER_MS G_GINT64_CONSTANT(1000000)
#define NS_PER_S G_GINT64_CONSTANT(1000000000)

/* Returns 0 if the clock does not exist, as with the CPU clock of a process that has ended. */
static inline gint64 clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline gint64 clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}
