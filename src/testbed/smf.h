/* Plays the SMF towards a real UPF: one session over PFCP, in the present namespace. */
#pragma once

#include "base/error.h"
#include "wire/frame.h"
#include "wire/pfcp.h"

/* Told of each message, for a capture. */
typedef void (*SmfWitness)(gpointer data, const Endpoint *from, const Endpoint *to, Cursor message);

typedef struct {
    Endpoint own;
    Endpoint upf;
    PfcpSession session;
    gint64 timeout_ns;
    SmfWitness witness;
    gpointer witness_data;

    int socket;
    guint32 sequence;
    guint32 uplink_teid; /* as the UPF chose them */
    guint32 uplink_address;
} Smf;

/* The error is a sentence about the UPF. */
MUST_USE gboolean smf_establish(Smf *smf, GError **error);

/* Answers a heartbeat, and ignores the rest. */
void smf_answer(Smf *smf, Cursor message);

void smf_release(Smf *smf);
