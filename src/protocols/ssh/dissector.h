/* The dissector of SSH. It serves analyze and the testbed alike.
 *
 * Everything after the key exchange is encrypted, the end of the log-in too. So a connection counts as a success once
 * its key exchange is complete, and its figures run from its SYN to the server's last byte. */
#pragma once

#include "protocols/ssh/wire.h"
#include "trace/dissector.h"

typedef struct {
    Trace trace;
    SshReader readers[DIRECTION_COUNT];
    gsize request_bytes;                    /* encrypted, from the client, since the server last sent any */
    guint answers;                          /* how often the server has sent bytes after the client did */
    gint64 answered_ns[MEASURE_TIME_COUNT]; /* the trace's times at the server's last byte */
    guint key_exchange_bytes;               /* both sides' bytes in the clear */
    gboolean is_session;                    /* the connection lasted longer than a log-in and one short command do */
    gboolean lacks_segments;                /* some are missing whole, so the order of the turns is unknown */

    /* Set when the flow ends. The names are empty and the lists NULL where they are not known. */
    SshName kex;
    SshName host_key;
    SshName kex_label;
    char *offered[SSH_LIST_CIPHER_UP + 1]; /* the client's names, with spaces between */
} SshTrace;

extern const Dissector ssh_dissector;

/* Why the key exchange of this flow did not complete. */
Failure ssh_explain(const Flow *flow);

void ssh_add_findings(Observation *observation, FindingCounter *counter);

SeenAlgorithms ssh_identify_algorithms(const Flow *flow);
