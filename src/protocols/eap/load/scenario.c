#include "protocols/eap/scenarios.h"

const Scenario load_scenario = {
    .type = &load_cell_type,
    .summary = "Measure the capacity of a RADIUS server",
    .options = load_options,
    .position = 4,
    .engines = (const Engine *const[]){&live_engine, NULL},
    .section = &load_section,
};
