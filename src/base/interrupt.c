#include "base/interrupt.h"

#include <signal.h>

#include "base/clock.h"

/* timeout(1) signals the process and then its group. Signals this close together count as one. */
#define SAME_SIGNAL_NS (200 * NS_PER_MS)

static _Atomic gint64 interrupted_ns;

static void note_signal(int number)
{
    if (!interrupted_ns) {
        interrupted_ns = clock_now_ns();
    } else if (clock_now_ns() - interrupted_ns > SAME_SIGNAL_NS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before, action = {.sa_handler = note_signal};
        /* nohup has ignored SIGHUP on purpose. */
        if (sigaction(signals[i], NULL, &before) == 0 && (before.sa_handler != SIG_IGN || signals[i] != SIGHUP))
            sigaction(signals[i], &action, NULL);
    }
}

gboolean interrupt_check(GError **error)
{
    return !interrupted_ns || error_fault(error, "interrupted");
}
