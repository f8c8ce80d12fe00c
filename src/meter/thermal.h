/* The processor's temperature, and whether it has been throttled. */
#pragma once

#include "record/energy.h"

typedef struct Thermal Thermal;

/* Never fails: what the machine has no sensor for stays unmeasured. */
Thermal *thermal_open(void);
void thermal_free(Thermal *thermal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thermal, thermal_free)

/* Stores in `window` the current temperature, and whether there was throttling since the last call. */
void thermal_read(Thermal *thermal, Window *window);
