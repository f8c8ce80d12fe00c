/* A run that was killed, or filled its disk, may have left part of a packet at the end of its capture.
 * pcap_dump_open_append checks only the file's header, and packets appended after that part could never be read. */
#pragma once

#include "base/error.h"

/* Truncates the file to its last whole packet. Does nothing if it is whole, missing or not a pcap file. */
MUST_USE gboolean pcap_repair(const char *path, GError **error);
