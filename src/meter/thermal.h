/* The processor's temperature, and whether it has been throttled. */
#pragma once

#include "record/energy.h"

typedef struct Thermal Thermal;

/* Works on any machine: what it lacks stays unmeasured. */
Thermal *thermal_open(void);
void thermal_free(Thermal *thermal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thermal, thermal_free)

/* Sets the window's temperature to the present one, and its throttling to whether there was any since the last call. */
void thermal_read(Thermal *thermal, Window *window);
