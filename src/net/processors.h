/* Keeps the spinning relay and the programs under test on different processors. */
#pragma once

#include <glib.h>
#include <sched.h>

typedef struct {
    cpu_set_t all;
    cpu_set_t relay;
    cpu_set_t others; /* all, where there is only one */
} Processors;

/* The relay gets the processor that the caller is on. */
Processors processors_divide(void);

/* Pins the caller to `set`. */
void processors_use(const cpu_set_t *set);

/* Whether the caller may run on more than one. */
gboolean processors_are_several(void);
