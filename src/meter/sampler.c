#include "meter/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"

/* The energy used since the previous reading. */
typedef struct {
    gint64 from_unix_ns;
    gint64 to_unix_ns;
    double joules;
} Reading;

struct Sampler {
    Sensor *sensor; /* for the child */
    const SensorType *type;
    Child *child;
    int log; /* of Reading; a pipe would fill during a long block */
    gint64 next;
    gint64 first_unix_ns;
    gint64 last_unix_ns;
};

/* A counter still gives the energy across a failed reading. The energy of a gap longer than a second and than the
 * sensor's shortest window is unknown. */
static int keep_reading(gpointer data)
{
    const Sampler *sampler = data;
    const SensorType *type = sampler->type;
    double last = NAN;
    gint64 last_ns = 0;
    for (gint64 due_ns = clock_now_ns();; due_ns = MAX(due_ns + type->period_ns, clock_now_ns())) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){due_ns / NS_PER_S, due_ns % NS_PER_S}, NULL);
        double value = type->read(sampler->sensor);
        gint64 now_ns = clock_read_ns(CLOCK_REALTIME), length_ns = now_ns - last_ns;
        if (isnan(value))
            continue;
        Reading reading = {last_ns ? last_ns : now_ns, now_ns,
                           type->counts_energy ? value : (last + value) / 2 * (double)length_ns / NS_PER_S};
        if (length_ns <= 0 || length_ns > MAX(type->least_window_ns, NS_PER_S))
            reading.joules = NAN;
        if (write(sampler->log, &reading, sizeof reading) != sizeof reading)
            return 1;
        last = value;
        last_ns = now_ns;
    }
}

/* Waits for the next reading. Returns FALSE after a timeout. */
static gboolean wait_for_reading(const Sampler *sampler, Reading *reading)
{
    gint64 deadline_ns = clock_now_ns() + 3 * sampler->type->period_ns + NS_PER_S / 2;
    while (pread(sampler->log, reading, sizeof *reading, sampler->next * (gint64)sizeof *reading) != sizeof *reading) {
        if (clock_now_ns() > deadline_ns)
            return FALSE;
        g_usleep((gulong)(sampler->type->period_ns / 4 / NS_PER_US));
    }
    return TRUE;
}

Sampler *sampler_start(Sensor *sensor, GError **error)
{
    g_autoptr(Sampler) sampler = heap_new(Sampler, sensor, sensor->type, .log = memfd_create("readings", MFD_CLOEXEC));
    /* The child survives Ctrl-C, and so measures the interrupted window. */
    if (sampler->log >= 0)
        sampler->child = child_fork(&(ChildSettings){0}, keep_reading, sampler, NULL);
    Reading first;
    if (!sampler->child || !wait_for_reading(sampler, &first))
        return error_fault_null(error, "cannot start reading %s: %s", sensor->type->name,
                                sampler->child ? "it does not answer" : g_strerror(errno));
    sampler->first_unix_ns = sampler->last_unix_ns = first.to_unix_ns;
    return g_steal_pointer(&sampler);
}

void sampler_free(Sampler *sampler)
{
    g_clear_pointer(&sampler->child, child_free);
    descriptor_close(&sampler->log);
    g_free(sampler);
}

double sampler_joules(Sampler *sampler, const Window *window)
{
    double joules = 0;
    for (Reading reading; wait_for_reading(sampler, &reading); sampler->next++) {
        joules += window_share(window, reading.from_unix_ns, reading.to_unix_ns, reading.joules);
        sampler->last_unix_ns = reading.to_unix_ns;
        if (reading.to_unix_ns >= window->ended_unix_ns) {
            /* Frees the memory of the readings that have been used. */
            fallocate(sampler->log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                      sampler->next * (gint64)sizeof reading);
            return joules;
        }
    }
    return NAN;
}

double sampler_rate_hz(const Sampler *sampler)
{
    gint64 elapsed_ns = sampler->last_unix_ns - sampler->first_unix_ns;
    return elapsed_ns > 0 ? (double)sampler->next * NS_PER_S / (double)elapsed_ns
                          : (double)NS_PER_S / (double)sampler->type->period_ns;
}
