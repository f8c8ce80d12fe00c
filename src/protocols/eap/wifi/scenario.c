#include "protocols/eap/scenarios.h"

const Scenario wifi_scenario = {
    .type = &wifi_cell_type,
    .summary = "Measure WPA-Enterprise authentication",
    .options = wifi_options,
    .position = 1,
    .engines = (const Engine *const[]){&testbed_engine, &model_engine, &radio_engine, NULL},
    .section = &wifi_section,
};
