/* What a forecast comes to: its cell, the headroom to every limit, and what the user should know. */
#pragma once

#include "engine/model/forecast.h"
#include "record/results.h"

/* Adds the cell, over so many attempts, and its findings. `path_mtu` is that between access point and server. */
void verdict_add(const Forecast *forecast, guint runs, guint path_mtu, Results *results);
