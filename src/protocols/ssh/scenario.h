/* The kind ssh: OpenSSH's client logs in with a key, and runs the command "true". */
#pragma once

#include "engine/scenario.h"

/* Each client costs three processes: its own, and two of the server. */
#define SSH_MOST_CLIENTS 256

extern const CellType ssh_cell_type;
extern const Scenario ssh_scenario;
extern const Section ssh_section;
extern const Engine ssh_engine;
