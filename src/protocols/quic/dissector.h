#pragma once

#include "trace/dissector.h"

extern const Dissector quic_dissector;
