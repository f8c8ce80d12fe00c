/* A run that was killed, or filled its disk, may have left part of a packet at the end of its capture. Packets that
 * were added after that could never be read. */
#pragma once

#include "base/error.h"

/* Cuts such a part off. Any other file, or none, is left as it is. */
MUST_USE gboolean pcap_repair(const char *path, GError **error);
