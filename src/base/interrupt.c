#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

static void note_signal(int number G_GNUC_UNUSED)
{
    interrupted = 1;
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before, action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
        /* nohup has ignored SIGHUP on purpose. */
        if (sigaction(signals[i], NULL, &before) == 0 && (before.sa_handler != SIG_IGN || signals[i] != SIGHUP))
            sigaction(signals[i], &action, NULL);
    }
}

gboolean interrupt_check(GError **error)
{
    return !interrupted || error_fault(error, "interrupted");
}
