/* Finds the programs under test, and the environment that runs them on pqtoll's OpenSSL. */
#pragma once

#include "base/error.h"

typedef enum { DAEMON_FREERADIUS, DAEMON_HOSTAPD, DAEMON_SUPPLICANT, DAEMON_PROXY, DAEMON_COUNT } DaemonId;

/* By DaemonId: "freeradius", "hostapd", "wpa_supplicant", "radsecproxy". */
extern const char *const daemon_names[DAEMON_COUNT];

typedef struct {
    char *path;         /* NULL where it was not found */
    GStrv environment;  /* its OPENSSL_CONF is empty */
    char *dictionaries; /* FreeRADIUS's; NULL for its built-in place */
    const char *version;
} Daemon;

typedef struct {
    GStrv roots; /* the user's folder, the unpacked packages, the system */
    Daemon found[DAEMON_COUNT];
} Daemons;

/* `own_folder` may be NULL. A program that it lacks is taken from the other places. */
Daemons *daemons_new(const char *own_folder, GError **error);
void daemons_free(Daemons *daemons);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Daemons, daemons_free)

/* Where the unpacked packages are looked for: PQTOLL_DAEMONS, else a checkout's .deps, else the user's data folder. */
char *daemons_unpacked_folder(void);

/* Replaces that folder with the distribution's current packages. What goes wrong is told on standard error. */
MUST_USE gboolean daemons_fetch(const char *folder, GError **error);

/* The first call for a daemon runs it, to learn its version. */
const Daemon *daemons_get(Daemons *daemons, DaemonId id, GError **error);

/* This process's environment, with the daemons on PATH and their libraries and pqtoll's OpenSSL in reach. */
GStrv daemons_environment(const Daemons *daemons);
