/* wpa_supplicant on a real radio, set up for one job and steered through its control socket. */
#pragma once

#include "base/child.h"
#include "engine/engine.h"
#include "net/scratch.h"
#include "protocols/eap/load/target.h"
#include "protocols/eap/radio/wireless_interface.h"

typedef struct {
    WirelessInterface interface;
    Scratch *scratch; /* with its settings, which hold the user's key or password */
    Library *library; /* reads the server's certificate */
    Child *child;
    int commands;
    int events; /* a port with the supplicant's events */
    int frames; /* a port with the interface's frames, in both directions */
} Station;

/* The job's settings are TargetSettings. The station has not joined yet. */
Station *station_start(RunContext *context, const Job *job, GError **error);

/* Leaves the network, and the interface as it was found. */
void station_free(Station *station);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

/* FALSE unless the supplicant says OK. */
MUST_USE gboolean station_command(Station *station, const char *command, GError **error);

/* A number from the command's lines of NAME=VALUE; `fallback` where it has none. */
gint64 station_ask(Station *station, const char *command, const char *name, gint64 fallback);
