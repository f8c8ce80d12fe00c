#include "record/axes.h"
#include "speed/speed.h"

static const Axis axes[] = {
    {"algorithm", OWN_TEXT(AXIS_ALGORITHM), AXIS_SUITE, "%"},
    {"operation", OWN_TEXT(AXIS_OPERATION), AXIS_SUITE, "%"},
    {"implementation", OWN_TEXT(AXIS_IMPLEMENTATION), AXIS_SUITE, "%"},
    {0},
};

/* clang-format off */
static const Option speed_options[] = {
    {.name = "sig", .type = OPTION_SIGNATURE, .flags = OPTION_LIST, .placeholder = "NAMES", .help = "Signature algorithms (ML-DSA-65, if no algorithm is named)"},
    {.name = "kem", .type = OPTION_KEM, .flags = OPTION_LIST, .placeholder = "NAMES", .help = "Key exchanges (X25519MLKEM768, if no algorithm is named)"},
    {.from = shared_options, .names = OPTIONS_RUN},
    {.name = "save-device", .type = OPTION_PATH, .flags = OPTION_WHOLE_RUN, .placeholder = "FILE", .topic = TOPIC_RUN, .help = "Write the times as a file for --device"},
    {0},
};
/* clang-format on */

const CellType speed_cell_type = {.name = "speed", .axes = axes, .workload = "one core repeats the operation"};

const Scenario speed_scenario = {
    .type = &speed_cell_type,
    .summary = "Measure single cryptographic operations",
    .options = speed_options,
    .position = 3,
    .engines = (const Engine *const[]){&speed_engine, NULL},
    .section = &speed_section,
};
