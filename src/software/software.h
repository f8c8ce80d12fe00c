/* The limits of servers, supplicants and access points, from data/limits.csv. */
#pragma once

#include "base/table.h"
#include "protocols/eap/wire/fragment.h"
#include "record/finding.h"

typedef enum { ROLE_SERVER, ROLE_SUPPLICANT, ROLE_AP, ROLE_COUNT } Role;

/* By Role, as the tables under data/ name them. */
extern const char *const role_keys[ROLE_COUNT];

/* A plain value with interned texts. A limit of 0 is none. */
typedef struct {
    const char *name;    /* as "freeradius" */
    const char *version; /* NULL where it has none */
    const char *label;   /* as "freeradius-3.2.1" */
    const char *title;   /* as "FreeRADIUS 3.2.1" */
    guint round_trips;
    guint stated_round_trips;
    guint takes_bytes;
    guint sends_bytes;
    guint message_bytes;
    guint frame_bytes;
    guint radius_bytes;
    guint whole_s;
    guint wait_s;
    gboolean is_untimed_on_wire;
    const char *tls13_methods; /* of "tls", "ttls" and "peap", separated by spaces */
    const char *tls13_unknown;
    const char *traits;
    guint fragment;
    guint least_fragment;
    guint fragment_less;
    gboolean follows_mtu;
    guint after_mtu;
    guint first_less;
    gboolean always_length;
} Implementation;

/* The three programs of an authentication. */
typedef struct {
    Implementation roles[ROLE_COUNT];
} Parties;

Table *limits_load(void);

/* By a name as people type it, with or without a version: "freeradius-3.2.1". Without one, the newest release. */
MUST_USE gboolean limits_choose(const Table *limits, Role role, const char *typed, Implementation *found,
                                GError **error);

/* An array of Implementation, one for each row that is listed. */
GArray *limits_list(const Table *limits, Role role);

/* One of the traits that data/limits.csv explains. */
gboolean limits_trait(const Implementation *implementation, const char *trait);

FailedBy limits_side(Role role);

/* The failure of an authentication that outlasts this party's timer for the whole of it. */
Failure limits_explain_timer(const Parties *parties, Role role);

/* What patched programs would do: they fragment alike, have the same TLS versions, and no timer; only the
 * RADIUS protocol's own limit stays. */
void limits_lift(Parties *parties);

/* `setting` is its fragment size, 0 for its default; `framed_mtu` is what the access point sends. */
Fragmenter limits_fragmenter(const Implementation *implementation, guint setting, guint framed_mtu);

typedef enum {
    LIMIT_SERVER_ROUNDS,
    LIMIT_SUPPLICANT_ROUNDS,
    LIMIT_AP_ROUNDS,
    LIMIT_SERVER_SENDS,
    LIMIT_SERVER_TAKES,
    LIMIT_SUPPLICANT_TAKES,
    LIMIT_SERVER_MESSAGE,
    LIMIT_SUPPLICANT_MESSAGE,
    LIMIT_SUPPLICANT_FRAME,
    LIMIT_AP_FRAME,
    LIMIT_RADIUS_UP,
    LIMIT_RADIUS_DOWN,
    LIMIT_COUNT,
    LIMIT_NONE = LIMIT_COUNT,
} Limit;

typedef struct {
    const char *name; /* for JSON */
    const char *id;   /* of the failure */
    Role role;
    gsize offset; /* in Implementation */
    const char *what;
    const char *verb;
    const char *fix;
} LimitKind;

extern const LimitKind limit_kinds[LIMIT_COUNT];

/* What a whole exchange asks of each limit; 0 where that is not known. */
typedef struct {
    guint values[LIMIT_COUNT];
} Demand;

guint limits_value(const Parties *parties, Limit limit);
gboolean limits_exceeded(const Parties *parties, Limit limit, guint value);

/* The first in the order of Limit, or LIMIT_NONE. */
Limit limits_first_exceeded(const Parties *parties, const Demand *demand);

/* Names the limit, the excess and the way out. `qualifier` goes before the number: "", "about " or "at least ".
 * `demand` may be NULL. */
Failure limits_explain(const Parties *parties, Limit limit, guint needed, const char *qualifier, const Demand *demand);
