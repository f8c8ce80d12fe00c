/* The shared channel against the single link, Bianchi's analysis of contention, and queueing sums. */
#include <math.h>

#include "base/clock.h"
#include "link/channel.h"
#include "protocols/eap/scenarios.h"

enum { FRAME_BYTES = 1408, FRAME_US = 1952 };

static void note_arrival(gpointer owner G_GNUC_UNUSED, gpointer frame, gint64 arrival_ns)
{
    g_assert_cmpint(*(gint64 *)frame, ==, 0);
    *(gint64 *)frame = arrival_ns;
}

static ChannelSettings new_plan(const Links *links, double snr_db, GRand *random)
{
    Cell cell = cell_new(&wifi_cell_type);
    cell.link = "wifi-5";
    cell.snr = snr_db;
    g_assert_true(links_complete_cell(links, &cell, NULL));
    return (ChannelSettings){link_new_access(links, &cell, random), 1, 0, NS_PER_S, note_arrival};
}

static void test_alone_like_a_link(void)
{
    enum { FRAMES = 20000 };
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ChannelSettings plan = new_plan(links, 6, random);
    g_autoptr(Channel) channel = channel_new(&plan);
    gint64 on_link_ns = NS_PER_S, on_channel_ns = NS_PER_S;
    for (guint i = 0; i < FRAMES; i++) {
        gint64 arrival_ns = link_send(&plan.link, i % 2, FRAME_BYTES, on_link_ns);
        on_link_ns = MAX(on_link_ns, arrival_ns);
        arrival_ns = 0;
        channel_send(channel, 0, i % 2, FRAME_BYTES, on_channel_ns, &arrival_ns);
        channel_advance(channel, G_MAXINT64);
        on_channel_ns = MAX(on_channel_ns, arrival_ns);
    }
    ChannelCounts counts = channel_counts(channel, 0);
    g_assert_cmpfloat_with_epsilon((double)on_channel_ns / (double)on_link_ns, 1, 0.02);
    g_assert_cmpfloat_with_epsilon((double)counts.retries / plan.link.retries, 1, 0.05);
    g_assert_cmpfloat_with_epsilon((double)counts.lost / plan.link.lost, 1, 0.4);
    g_assert_cmpuint(counts.collisions, ==, 0);
}

/* Bianchi (IEEE JSAC 18(3), 2000), with a retry limit: a station sends in a slot with a chance of its mean tries over
 * its mean slots a frame, and collides where another does too. */
static double collision_chance(guint stations, const Category *category)
{
    double collides = 0.5;
    for (int step = 0; step < 1000; step++) {
        double tries = 0, slots = 0;
        for (int try = 0; try < LINK_MOST_TRIES; try++) {
            tries += pow(collides, try);
            slots +=
                pow(collides, try) * (1 + MIN(((category->least_window + 1) << try) - 1, category->most_window) / 2.0);
        }
        collides += (1 - pow(1 - tries / slots, stations - 1) - collides) / 10;
    }
    return collides;
}

static void count_report(gpointer owner, gpointer frame G_GNUC_UNUSED, gint64 arrival_ns G_GNUC_UNUSED)
{
    ++*(guint *)owner;
}

static void test_saturation(void)
{
    enum { FRAMES = 12000 };
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (guint i = 0; i < 6; i++) {
        guint reports = 0, retries = 0, collisions = 0;
        ChannelSettings plan = new_plan(links, 100, random);
        /* Bianchi has everyone resume together, which this SIFS brings about: it cancels the ACK time-out. */
        LinkType radio = *plan.link.radio;
        radio.sifs_ns = -radio.slot_ns - phy_preamble_ns(plan.link.phy);
        plan.link.radio = &radio;
        /* And he has no capture, which is rare at a rate that needs 22 dB. */
        plan.link.phy.rate_mbps = 54;
        plan.link.is_best_effort = i % 2 == 1;
        plan.stations = 5U << i / 2;
        plan.report = count_report;
        plan.owner = &reports;
        g_autoptr(Channel) channel = channel_new(&plan);
        for (guint frame = 0; frame < FRAMES * 2; frame++)
            channel_send(channel, frame % plan.stations, DIRECTION_UP, FRAME_BYTES, NS_PER_S, NULL);
        while (reports < FRAMES)
            channel_advance(channel, channel_next_ns(channel));
        for (guint station = 0; station < plan.stations; station++) {
            retries += channel_counts(channel, station).retries;
            collisions += channel_counts(channel, station).collisions;
        }
        g_assert_cmpfloat_with_epsilon((double)collisions / (reports + retries),
                                       collision_chance(plan.stations, link_category(&plan.link)), 0.02);
    }
}

/* Of two exponential powers, one is above the other by this frame's 3.5 dB with a chance of 2 / (1 + 10^0.35). Where
 * neither is, both wait 45 µs for their ACKs, which is longer than a third station's 3 slots at most. */
static void test_collision(void)
{
    enum { ROUNDS = 3000 };
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    ChannelSettings plan = new_plan(links, 100, random);
    plan.stations = 3;
    guint captures = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Channel) channel = channel_new(&plan);
        gint64 arrivals_ns[3] = {0};
        for (guint i = 0; i < 3; i++)
            channel_send(channel, i, DIRECTION_UP, FRAME_BYTES, NS_PER_S + (i == 2) * NS_PER_MS, &arrivals_ns[i]);
        channel_advance(channel, G_MAXINT64);
        g_assert_cmpuint(channel_counts(channel, 0).collisions, >=, 1);
        if (MIN(arrivals_ns[0], arrivals_ns[1]) == NS_PER_S + FRAME_US * NS_PER_US)
            captures++;
        else
            g_assert_cmpfloat_with_epsilon((double)(arrivals_ns[2] - NS_PER_S) / NS_PER_US, 2 * FRAME_US + 34 + 13.5,
                                           14);
    }
    g_assert_cmpfloat_with_epsilon((double)captures / ROUNDS, 2 / (1 + pow(10, 0.35)), 0.03);
}

/* A frame at a random time meets a burst as often as the channel is busy, and then waits for half of its 1.5 ms. */
static void test_other_traffic(void)
{
    enum { FRAMES = 5000 };
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    ChannelSettings plan = new_plan(links, 100, random);
    plan.busy = 0.3;
    guint waiting = 0;
    double wait_us = 0;
    for (guint i = 0; i < FRAMES; i++) {
        g_autoptr(Channel) channel = channel_new(&plan);
        gint64 arrival_ns = 0;
        channel_send(channel, 0, DIRECTION_DOWN, FRAME_BYTES, NS_PER_S, &arrival_ns);
        channel_advance(channel, G_MAXINT64);
        gint64 wait_ns = arrival_ns - NS_PER_S - FRAME_US * NS_PER_US;
        waiting += wait_ns > 0;
        wait_us += (double)wait_ns / NS_PER_US;
    }
    g_assert_cmpfloat_with_epsilon((double)waiting / FRAMES, 0.3, 0.025);
    g_assert_cmpfloat_with_epsilon(wait_us / waiting, 750 + 40, 70);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/channel/alone-like-a-link", test_alone_like_a_link);
    g_test_add_func("/channel/saturation", test_saturation);
    g_test_add_func("/channel/collision", test_collision);
    g_test_add_func("/channel/other-traffic", test_other_traffic);
    return g_test_run();
}
