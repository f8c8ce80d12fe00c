/* One 802.11 channel that an access point, its stations and other traffic share, with EDCA's contention and collisions.
 * Like a Link it does no I/O, but a frame's arrival depends on frames queued later, so its owner steps it through time.
 * docs/many-clients.md gives the assumptions. */
#pragma once

#include "link/link.h"

typedef struct {
    guint retries;
    guint collisions;
    guint lost;
    guint waiting; /* neither arrived nor lost yet */
} ChannelCounts;

/* Called once for each frame, when its deciding transmission starts. `arrival_ns` may be LINK_LOST. */
typedef void (*ChannelReport)(gpointer owner, gpointer frame, gint64 arrival_ns);

typedef struct Channel Channel;

typedef struct {
    Link link; /* every station's: a radio, with its GRand */
    guint stations;
    double busy;     /* the share of the time that other traffic would fill by itself, under 1 */
    gint64 start_ns; /* no frame is ready before it */
    ChannelReport report;
    gpointer owner;
    GDestroyNotify free_frame; /* for those never reported, or NULL */
} ChannelSettings;

Channel *channel_new(const ChannelSettings *settings);
void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

/* Queues a frame from or to a station. `bytes` is what follows the Ethernet header. */
void channel_send(Channel *channel, guint station, Direction direction, gsize bytes, gint64 ready_ns, gpointer frame);

/* Returns when the next transmission starts, which may be past; G_MAXINT64 while no frame waits. */
gint64 channel_next_ns(const Channel *channel);

/* Carries out every transmission that starts by `now_ns`. */
void channel_advance(Channel *channel, gint64 now_ns);

/* Returns the counts for the frames from and to `station`. */
ChannelCounts channel_counts(const Channel *channel, guint station);
