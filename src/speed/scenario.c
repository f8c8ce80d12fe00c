#include "record/axes.h"
#include "speed/speed.h"

static const Axis axes[] = {
    {"algorithm", OWN_TEXT(AXIS_ALGORITHM), AXIS_SUITE, "%"},
    {"operation", OWN_TEXT(AXIS_OPERATION), AXIS_SUITE, "%"},
    {"implementation", OWN_TEXT(AXIS_IMPLEMENTATION), AXIS_SUITE, "%"},
    {0},
};

const CellType speed_cell_type = {.name = "speed", .axes = axes, .workload = "one core repeats the operation"};

const Scenario speed_scenario = {
    .type = &speed_cell_type,
    .position = 3,
    .engines = (const Engine *const[]){&speed_engine, NULL},
    .section = &speed_section,
};
