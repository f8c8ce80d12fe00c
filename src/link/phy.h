/* The 802.11 physical layers that carry EAPOL: how long a frame lasts, and how likely it is to arrive. */
#pragma once

#include <glib.h>

typedef enum { PHY_DSSS, PHY_DSSS_SHORT_PREAMBLE, PHY_ERP_OFDM, PHY_OFDM } PhyType;

typedef struct {
    PhyType type;
    double rate_mbps;
} Phy;

gboolean phy_has_rate(Phy phy);

/* Returns the rate of the ACK for a frame: the highest mandatory one that is not above its own. */
Phy phy_for_ack(Phy phy);

gint64 phy_preamble_ns(Phy phy);

/* `bytes` counts the whole frame, with its FCS. */
gint64 phy_airtime_ns(Phy phy, gsize bytes);

/* Returns the chance that a frame arrives whole in white noise; `snr` is a ratio, not decibels. */
double phy_success(Phy phy, gsize bytes, double snr);
