/* Computes a cell's energy from the windows of time that a meter was read over. docs/energy.md has the method. */
#pragma once

#include "record/cell.h"
#include "record/sample.h"

/* A period in which the machine made one cell's counted attempts and nothing else. One without attempts is idle. */
typedef struct {
    gint64 began_unix_ns;
    gint64 ended_unix_ns;
    gint64 busy_ns; /* the part with an attempt under way */
    guint attempts;
    guint completed;
    double joules;  /* or NAN */
    double celsius; /* or NAN */
    gint throttled; /* or UNMEASURED */
} Window;

static inline gint64 window_length_ns(const Window *window)
{
    return window->ended_unix_ns - window->began_unix_ns;
}

/* Returns the part of `joules`, spent evenly between the two times, that falls into the window. */
static inline double window_share(const Window *window, gint64 from_unix_ns, gint64 to_unix_ns, double joules)
{
    gint64 overlap_ns = MIN(to_unix_ns, window->ended_unix_ns) - MAX(from_unix_ns, window->began_unix_ns);
    return overlap_ns > 0 ? joules * (double)overlap_ns / (double)(to_unix_ns - from_unix_ns) : 0;
}

/* What is not known is NAN. Texts are interned. */
typedef struct {
    const char *meter; /* NULL where there is no figure */
    const char *basis;
    const char *covers;
    double per_completed_j;
    double per_attempt_j;
    double above_idle_j; /* for each completed attempt */
    double above_idle_per_attempt_j;
    double watts;
    double idle_watts;
    double rate_hz;
    double window_s; /* the total length of the windows used */
    guint attempts;
} Energy;

/* A run's "meter", as its provenance holds it. */
json_t *energy_describe_meter(const char *name, const char *covers, double rate_hz, gint64 least_window_ns);

typedef struct Summary Summary;

/* Computes the energy by the "watts" or the "meter" in the provenance of the summary's run. Where a figure was asked
 * for and would mislead, there is none, and a finding says why. */
Energy energy_assess(const Summary *summary, const json_t *provenance, GArray *findings);

/* A cell's "energy_mj" and "thermal". */
json_t *energy_to_json(const Energy *energy);
json_t *energy_thermal_to_json(const GArray *windows);

/* The highest temperature of an array of Window, which may be NULL, and whether any was throttled. */
Window energy_worst_heat(const GArray *windows);
