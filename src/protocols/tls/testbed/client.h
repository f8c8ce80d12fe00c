/* The TLS client's operations in a block's workers. */
#pragma once

#include "protocols/tls/testbed/client_attempt.h"
#include "protocols/tls/testbed/server.h"
#include "testbed/ip_block.h"

/* IpBlock.state */
typedef struct {
    ServerSettings server;
    TlsClient client;
    DeviceDelay device_delay;
    DelayedWrites writes;
    Pool pool;
} TlsBlock;

extern const IpClient tls_client;
