#pragma once

#include "trace/dissector.h"

extern const Dissector dtls_dissector;
