/* Acts as the SMF towards a real UPF: one session over PFCP, in the present namespace. */
#pragma once

#include "base/error.h"
#include "wire/frame.h"
#include "wire/pfcp.h"

/* Gets each message, for a capture. */
typedef void (*SmfObserver)(gpointer data, const Endpoint *from, const Endpoint *to, Cursor message);

typedef struct {
    Endpoint own;
    Endpoint upf;
    PfcpSession session;
    gint64 timeout_ns;
    SmfObserver observer;
    gpointer observer_data;

    int socket;
    guint32 sequence;
    guint32 uplink_teid; /* as the UPF chose them */
    guint32 uplink_address;
} Smf;

/* Opens the socket and the session. `own` has no address if there is no route. The error is a sentence about the UPF.
 */
MUST_USE gboolean smf_establish(Smf *smf, GError **error);

/* Reads what has come in, without waiting. */
void smf_answer_heartbeats(Smf *smf);

void smf_release(Smf *smf);
