/* The handshakes that UDP carries besides RADIUS: DTLS and QUIC, on any port. For this folder only. */
#pragma once

#include "capture/sessions.h"

/* For a whole datagram. FALSE where it belongs to neither. */
gboolean udp_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp);

/* Gives the trace what waits behind gaps that will not be filled. */
void udp_session_flush(Session *session);

/* The same for each protocol. */
gboolean dtls_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp);
gboolean quic_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp);
void dtls_session_flush(Session *session);
void quic_session_flush(Session *session);

/* Ends the handshake with an alert. `description` is -1 where it is encrypted. */
void udp_note_alert(EapTrace *trace, Direction direction, gint description);
