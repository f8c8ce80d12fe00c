/* How many certificates a side sent. Before TLS 1.3 they can be counted; TLS 1.3 shows only their size. */
#pragma once

#include "crypto/catalog.h"
#include "protocols/eap/dissector/trace.h"

/* What one handshake shows of a side's chain. Each figure is 0 where it is not known. */
typedef struct {
    guint certificates;
    guint list_bytes;      /* of the certificates, where each message has its own records */
    guint signature_bytes; /* of CertificateVerify, likewise */
    guint flight_bytes;
    guint16 group; /* whose key share is in that flight */
    gboolean may_be_compressed;
} ChainEvidence;

/* `is_full` says that the handshake completed and resumed nothing. */
ChainEvidence depth_observe(const EapTrace *trace, Direction direction, gboolean is_full);

/* Counts of certificates, with the leaf. Zeros where there is no evidence. */
typedef struct {
    guint least;
    guint likeliest;
    guint most;
} Depth;

Depth depth_estimate(const Catalog *catalog, const ChainEvidence *evidence);
