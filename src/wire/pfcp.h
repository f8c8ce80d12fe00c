/* PFCP (3GPP TS 29.244): as much of an SMF's side of N4 as sets up one IPv4 session. Addresses are in host order. */
#pragma once

#include "base/cursor.h"

enum { PFCP_PORT = 8805, PFCP_ACCEPTED = 1 };

/* A response's type is its request's plus one. */
typedef enum {
    PFCP_HEARTBEAT = 1,
    PFCP_HEARTBEAT_RESPONSE = 2,
    PFCP_ASSOCIATION_SETUP = 5,
    PFCP_SESSION_ESTABLISHMENT = 50,
    PFCP_SESSION_DELETION = 54,
} PfcpType;

typedef struct {
    guint32 own_address; /* the SMF's and the gNB's */
    guint32 client_address;
    guint32 downlink_teid; /* also our SEID */
    guint8 qos_flow;
    guint64 upf_seid; /* for a deletion */
} PfcpSession;

/* A field that the message lacks is 0. */
typedef struct {
    guint8 type;
    guint32 sequence;
    guint8 cause;
    guint64 upf_seid;
    guint32 uplink_teid;
    guint32 uplink_address;
} PfcpMessage;

void pfcp_write(GByteArray *out, PfcpType type, guint32 sequence, const PfcpSession *session);

/* Returns FALSE unless `in` is a complete PFCP message of version 1. */
gboolean pfcp_read(Cursor in, PfcpMessage *message);
