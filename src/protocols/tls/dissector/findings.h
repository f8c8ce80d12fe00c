/* Findings about a captured TLS handshake: a classical key exchange, and weaknesses of old versions. */
#pragma once

#include "protocols/tls/dissector/dissector.h"

/* How to get a post-quantum key exchange, by who has to change. */
typedef struct {
    const char *on_server, *on_clients, *on_both;
} HybridFixes;

#define HAS_HYBRID "OpenSSL has X25519MLKEM768 from version 3.5, among its default groups."

/* `settings` is a literal: sentences on the server's configuration, each followed by a space. */
#define HYBRID_FIXES(settings)                                                                                         \
    ((HybridFixes){.on_server = "Allow TLS 1.3 and the group on the server. " settings HAS_HYBRID,                     \
                   .on_clients = "These clients offer no post-quantum group, so no change on the server alone helps. " \
                                 "Update them, and allow TLS 1.3 on both sides. " settings HAS_HYBRID,                 \
                   .on_both = "Allow TLS 1.3 and a post-quantum group on both sides. " settings HAS_HYBRID})

/* The flow's state starts with a TlsTrace. The first advises no particular server's settings. */
void tls_add_findings(Observation *observation, FindingCounter *counter);
void tls_add_findings_with(const Observation *observation, HybridFixes fixes, FindingCounter *counter);
