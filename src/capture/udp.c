#include "capture/udp.h"

gboolean udp_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp)
{
    return dtls_sessions_add(sessions, ip, udp) || quic_sessions_add(sessions, ip, udp);
}

void udp_session_flush(Session *session)
{
    if (session->authentication.transport == TRANSPORT_DTLS)
        dtls_session_flush(session);
    else
        quic_session_flush(session);
}

void udp_note_alert(EapTrace *trace, Direction direction, gint description)
{
    trace->tls.alert = TRUE;
    trace->tls.alert_direction = direction;
    trace->tls.alert_description = description;
    trace->base.outcome = OUTCOME_FAILURE;
}
