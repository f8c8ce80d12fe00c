/* What the sessions need of a RADIUS packet, and the functions that radius.c passes it to. For this folder only. */
#pragma once

#include "protocols/eap/dissector/session.h"
#include "protocols/eap/wire/radius.h"

typedef struct {
    Radius radius;
    const IpPacket *ip;
    const Segment *udp;
    Direction direction;
    gboolean cut;
    Cursor state, user, station;
    gboolean has_eap, shows_eap, is_authenticated;
    Eap eap; /* its start, where shown */
    guint framed_mtu;
    guint proxy_states;
    Key hop; /* the two hosts and the server's port */
} RadiusPacket;

/* For a session's new request, with EAP: joins the session to the one whose request this passes on, if any. */
void hops_add_request(FlowTable *table, EapSession *session, const RadiusPacket *packet);

/* For a reply on a hop where no request was seen: its session, or NULL. */
EapSession *replies_find_session(FlowTable *table, const RadiusPacket *packet);
void replies_note_request(FlowTable *table, const RadiusPacket *packet);
