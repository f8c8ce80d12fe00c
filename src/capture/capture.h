/* Finds the authentications in a capture and makes a trace of each. It streams: memory follows the open sessions. */
#pragma once

#include "protocols/eap/dissector/trace.h"
#include "wire/packet.h"

/* Past a cap, the session that has been silent longest is given up. */
enum { CAPTURE_MOST_SESSIONS = 20000, CAPTURE_MOST_HELD_BYTES = 16 << 20, CAPTURE_IDLE_S = 120 };

/* Tunnels within tunnels, and files that overlap in time. */
enum { CAPTURE_MOST_WRAPPINGS = 8, CAPTURE_MOST_OPEN_FILES = 256 };

typedef enum {
    TRANSPORT_ETHERNET,
    TRANSPORT_RADIO,
    TRANSPORT_RADIUS,
    TRANSPORT_TCP, /* this and the following carry TLS without EAP */
    TRANSPORT_DTLS,
    TRANSPORT_QUIC,
} Transport;

/* Why no more packets were waited for. */
typedef enum {
    ENDING_VERDICT,
    ENDING_CAPTURE,
    ENDING_SILENCE,
    ENDING_RESTART,
    ENDING_CLOSED,
    ENDING_KEYS,
    ENDING_CAP,
} Ending;

/* Where a capture holds both sides of an access point, one authentication has its EAPOL and its RADIUS. */
typedef struct {
    EapTrace trace;
    Transport transport;
    Ending ending;
    gint64 ended_ns;     /* the capture's time at that point */
    guint64 first_frame; /* counted from 1, through all files in order of time */
    guint64 last_frame;
    const char *file;      /* that holds the first frame, interned; NULL where only one file is read */
    guint64 frame_in_file; /* the first frame's number there */
    guint hops;            /* pairs of RADIUS client and server between which it was seen */
    guint link_retries;

    guint8 ip_version;     /* 0 where no IP was seen */
    guint access_requests; /* with their retransmissions */
    guint radius_retransmissions;
    guint unauthenticated; /* RADIUS packets without Message-Authenticator */
    guint fragmented;      /* RADIUS packets that came as IP fragments */
    guint reordered;       /* those among them whose fragments were out of order */
    guint fragment_room;   /* the least UDP payload in a first IP fragment; 0 where there was none */
    guint framed_mtu;
    guint lost_bytes; /* of the last RADIUS packet, where only its first IP fragment came */
    Direction lost_direction;
    gint64 lost_ns;    /* when that fragment first came */
    guint lost_copies; /* how often it came */

    /* Of the later hop that got furthest; zeros without one. */
    guint later_requests; /* G_MAXUINT where a gap hides it */
    guint later_replies;
    guint later_reply_bytes; /* of the last */

    /* These name people and machines: print them only when asked. */
    char *identity; /* or NULL */
    guint64 client_mac;
    guint8 client_address[IP_ADDRESS_BYTES]; /* of RADIUS's client or TCP's */
    guint8 server_address[IP_ADDRESS_BYTES];
} Authentication;

/* Frames in one kind of wrapping that cannot be opened. They may hide authentications. */
typedef struct {
    const char *name; /* as "ESP" or "link type 9", interned */
    guint64 frames;
} Unopened;

enum { CAPTURE_MOST_UNOPENED = 16 };

typedef struct {
    guint files;
    guint other_files;      /* passed over: empty, or in a folder and no capture */
    const char *other_file; /* the first such, interned */
    guint64 frames;
    guint64 duplicate_frames; /* seen a second time, at another interface or mirror port */
    guint64 unopened_frames;
    Unopened unopened[CAPTURE_MOST_UNOPENED]; /* the commonest first; the last may be "other wrappings" */
    guint unopened_kinds;
    guint64 cut_frames;
    guint snap_bytes;         /* the longest cut frame */
    guint64 unknown_frames;   /* of a link type that cannot be read */
    guint unknown_link_type;  /* the last such */
    const char *damage;       /* why a file could not be read to its end, or NULL; among several, with its name */
    const char *damaged_file; /* the first such */
    guint damaged_files;

    guint64 access_requests;
    guint64 requests_without_eap;
    guint64 unauthenticated[DIRECTION_COUNT]; /* RADIUS packets without Message-Authenticator */
    guint64 unanswered_identities;            /* Identity requests that began nothing */
    guint64 keyed_without_eap;                /* 4-way handshakes: a cached PMK, a passphrase, or new keys */
    guint64 incomplete_datagrams;             /* of UDP, that lack an IP fragment */
} CaptureTotals;

/* Gets each authentication once, as it ends; it is borrowed. To stop the reading, it sets the error and gives FALSE. */
typedef gboolean (*CaptureSink)(Authentication *authentication, gpointer data, GError **error);

/* As "12 in ESP, 3 in MACsec", interned; NULL where every frame could be opened. */
const char *capture_list_unopened(const CaptureTotals *totals);

/* A file that is cut off, or damaged after its header, is no error: `totals` tells of it. Compressed data that is
 * damaged is one, since what was unpacked before may be wrong. */
MUST_USE gboolean capture_read(const char *path, CaptureSink sink, gpointer data, CaptureTotals *totals,
                               GError **error);

/* The same for files and folders, up to a NULL, as one capture in order of time. */
MUST_USE gboolean capture_read_all(const char *const *paths, CaptureSink sink, gpointer data, CaptureTotals *totals,
                                   GError **error);
