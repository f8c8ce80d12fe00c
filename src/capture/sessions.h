/* The sessions of a capture that is being read, and the readers of each transport. For this folder only. */
#pragma once

#include "capture/capture.h"
#include "capture/digest.h"

typedef enum {
    KEY_STATION,         /* the client's MAC address */
    KEY_CALLING_STATION, /* the same, from RADIUS */
    KEY_SEGMENT,         /* the last client on a link whose frames do not name it */
    KEY_IDENTITY,        /* the Identity response that an access point is about to pass on */
    KEY_REQUEST,         /* the last Access-Request */
    KEY_HEAD,            /* an Access-Request of which only the first IP fragment has come */
    KEY_STATE,           /* the last Access-Challenge's State */
    KEY_CALLER,          /* User-Name and Calling-Station-Id, for a request whose State is not seen */
    KEY_TURN,            /* the EAP id that comes next, where packets do not name their client */
    KEY_LAST_REPLY,      /* the part of State that stays, where no requests are seen */
    KEY_MESSAGE,         /* the EAP packet of the last Access-Request, which a proxy is about to pass on */
    KEY_OPENING,         /* the same without Calling-Station-Id: the Identity, and then the first unique one */
    KEY_CONNECTION,
    KEY_CLIENT_ID, /* QUIC's connection ids */
    KEY_SERVER_ID,
    KEY_COUNT,
} KeyKind;

/* A digest of what identifies a session. Two of 128 bits do not meet by chance. */
typedef struct {
    guint64 words[2];
} Key;

Key key_new(KeyKind kind, guint64 number);
Key key_derive(Key key, KeyKind kind, guint64 number);
Key key_with(Key key, Cursor bytes);

/* With the two hosts of a packet that goes in this direction, the client first. */
Key key_between(KeyKind kind, guint64 number, const IpPacket *ip, Direction direction);

/* For a GHashTable. */
guint key_hash(gconstpointer key);
gboolean key_equal(gconstpointer a, gconstpointer b);

/* The two ports as one number, the client's first. */
guint32 key_ports(const Segment *segment, Direction direction);

/* Bytes that came before their turn. */
typedef struct {
    gint64 time_ns;
    guint32 offset;
    guint length; /* as sent */
    guint size;   /* as captured */
    guint8 bytes[];
} Piece;

Piece *piece_new(gint64 time_ns, guint32 offset, guint length, Cursor bytes);

typedef struct Session {
    Authentication authentication;
    Key keys[KEY_COUNT];
    GList link;       /* in its queue */
    gboolean is_open; /* else it is only remembered: it has ended, or is not known to be an authentication */
    gboolean has_ended;
    gint64 seen_ns;
    gsize counted_bytes;

    gint radio_sequences[DIRECTION_COUNT];
    guint64 eapol_digests[DIRECTION_COUNT]; /* of each side's last frame */
    gint64 eapol_times_ns[DIRECTION_COUNT];
    Key request_segment; /* where requests to a group came; the answers may have another VLAN tag */
    guint64 key_nonce;   /* of the 4-way handshake; 0 before it */
    Key last_request;    /* its authenticator */
    guint32 ports;
    gboolean is_guessed; /* its last request showed nothing that is this client's alone: only EAP ids can confirm it */
    gboolean is_lone_reply; /* all that it has is one Access-Challenge */
    gboolean awaits_reply;
    gboolean is_modelled; /* its requests have zeros as authenticators */

    /* See hops.c. A later hop is not reported, even after its first hop has ended. */
    gboolean is_later_hop;
    struct Session *first_hop;
    GSList *later_hops;
    guint hop; /* counted from 1 */
    guint proxy_states;
    gboolean has_sent_unique;

    /* See twins.c. */
    gboolean was_reported;
    gboolean has_twin; /* which is left out for this one's sake */
    guint64 hello_digest;

    /* For RADIUS, the first IP fragment of the last packet; for the others, what order.h holds back. */
    GSList *pieces[DIRECTION_COUNT];
    gsize piece_bytes;
    guint32 first_sequence;
    guint32 next_sequences[DIRECTION_COUNT];
    gboolean is_synchronised[DIRECTION_COUNT];
    gboolean has_closed[DIRECTION_COUNT];

    gpointer state; /* what a transport's reader keeps besides: one small block, freed with the session */
} Session;

typedef struct {
    GHashTable *by_key;
    guint key_counts[KEY_COUNT];    /* how many sessions have one of each kind */
    GHashTable *hops_with_requests; /* their hashes */
    Key first_server;               /* of RADIUS: its address and port */
    gboolean has_other_servers;
    GQueue open; /* the longest silent first */
    GQueue remembered;
    gsize held_bytes;
    gboolean has_ended_modelled; /* such a session has just ended, and the next may equal it byte for byte */
    gint64 now_ns;
    const char *file;
    guint64 frame_in_file;
    guint64 point; /* a digest of where the TCP segment in hand was captured, and how it came there */
    CaptureTotals *totals;
    CaptureSink sink;
    gpointer data;
    GError *error; /* the sink's */
} Sessions;

Session *sessions_start(Sessions *sessions, Transport transport);
Session *sessions_find(const Sessions *sessions, Key key);

/* The key leads to this session from now on, and its earlier one of that kind no longer does. Gives the session
 * that it led to before, or NULL. */
Session *sessions_claim(Sessions *sessions, Session *session, KeyKind kind, Key key);
void sessions_name(Sessions *sessions, Session *session, KeyKind kind, Key key);

/* After each of its packets. It ends the session if its trace has an outcome. */
void sessions_touch(Sessions *sessions, Session *session);

/* Hands over its authentication, once. It stays remembered, so that late copies of its packets start no new one. */
void sessions_end(Sessions *sessions, Session *session, Ending ending);
void sessions_forget(Sessions *sessions, Session *session);

/* Between frames: gives up what is idle or over a cap. */
void sessions_tidy(Sessions *sessions);
void sessions_finish(Sessions *sessions);

void session_drop_pieces(Session *session, Direction direction);
void session_note_hosts(Session *session, const IpPacket *from_client);
void session_note_identity(Session *session, const Eap *eap);

/* How a datagram came. */
typedef enum { ARRIVAL_WHOLE, ARRIVAL_FIRST_FRAGMENT, ARRIVAL_REASSEMBLED, ARRIVAL_REORDERED } Arrival;

/* When a session ends: the first hop takes over what the later ones saw. */
void hops_end(Session *session);

void twins_note_response(Session *session, const Eap *eap);
void twins_note_radius(Sessions *sessions, Session *session);

/* When a session ends: whether the same log-in is reported from the access point's other side. */
gboolean twins_yields(Sessions *sessions, Session *session);

/* What a table of recent packets says of one. */
typedef enum { DUPLICATE_NONE, DUPLICATE_SAME_POINT, DUPLICATE_OTHER_POINT } Duplicate;

/* FALSE for a frame that the capture has shown before. */
gboolean eapol_sessions_add(Sessions *sessions, const LinkFrame *frame, gboolean cut, Duplicate duplicate,
                            guint64 digest);

/* Whether it is RADIUS of an exchange that no session is in any more, which nobody would retransmit. */
gboolean radius_sessions_is_past(const Sessions *sessions, const IpPacket *ip, const Segment *udp);

/* FALSE where it is no RADIUS. */
gboolean radius_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp, Arrival arrival);

/* FALSE for a segment that the capture has shown before. */
gboolean tcp_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *tcp, Duplicate duplicate);

/* Gives the trace what waits behind gaps that will not be filled. */
void tcp_session_flush(Session *session);
