#include "software/software.h"

#include "base/names.h"
#include "base/units.h"
#include "protocols/eap/wire/radius.h"

const char *const role_keys[ROLE_COUNT] = {"server", "supplicant", "ap"};
static const char *const role_names[ROLE_COUNT] = {"server", "supplicant", "access point"};

/* For a supplicant whose fragment size is not documented: wpa_supplicant's. */
enum { ASSUMED_FRAGMENT_BYTES = 1398 };

#define FIELD(name) offsetof(Implementation, name)
#define FEWER_ROUNDS "Raise the fragment size, leave out roots and intermediates, or choose a smaller signature."
#define SMALLER_FRAGMENTS "Lower the fragment size."

const LimitKind limit_kinds[LIMIT_COUNT] = {
    [LIMIT_SERVER_ROUNDS] = {"server_round_trips", FAILURE_TOO_MANY_ROUNDS, ROLE_SERVER, FIELD(round_trips),
                             "The exchange", "allows", FEWER_ROUNDS},
    [LIMIT_SUPPLICANT_ROUNDS] = {"supplicant_round_trips", FAILURE_TOO_MANY_ROUNDS, ROLE_SUPPLICANT, FIELD(round_trips),
                                 "The exchange", "allows", FEWER_ROUNDS},
    [LIMIT_AP_ROUNDS] = {"ap_round_trips", FAILURE_TOO_MANY_ROUNDS, ROLE_AP, FIELD(round_trips), "The exchange",
                         "allows", FEWER_ROUNDS},
    [LIMIT_SERVER_SENDS] = {"server_sends", FAILURE_FLIGHT_TOO_LARGE, ROLE_SERVER, FIELD(sends_bytes),
                            "The server's flight", "sends before it silently cuts the rest",
                            "Shorten the server's chain, or choose a smaller signature or key exchange."},
    [LIMIT_SERVER_TAKES] =
        {"server_takes", FAILURE_FLIGHT_TOO_LARGE, ROLE_SERVER, FIELD(takes_bytes), "The client's flight", "takes",
         "Leave the root and intermediates out of the client's chain, choose a smaller signature, or use "
         "TTLS or PEAP, which send no client certificate."},
    [LIMIT_SUPPLICANT_TAKES] = {"supplicant_takes", FAILURE_FLIGHT_TOO_LARGE, ROLE_SUPPLICANT, FIELD(takes_bytes),
                                "The server's flight", "takes",
                                "Shorten the server's chain, or choose a smaller signature."},
    [LIMIT_SERVER_MESSAGE] = {"server_message", FAILURE_FLIGHT_TOO_LARGE, ROLE_SERVER, FIELD(message_bytes),
                              "The client's largest handshake message", "takes",
                              "Shorten the client's chain, or choose a smaller signature."},
    [LIMIT_SUPPLICANT_MESSAGE] = {"supplicant_message", FAILURE_FLIGHT_TOO_LARGE, ROLE_SUPPLICANT, FIELD(message_bytes),
                                  "The server's largest handshake message", "takes",
                                  "Shorten the server's chain or its CA file, or choose a smaller signature."},
    [LIMIT_SUPPLICANT_FRAME] = {"supplicant_frame", FAILURE_PACKET_TOO_LARGE, ROLE_SUPPLICANT, FIELD(frame_bytes),
                                "The server's largest EAPOL packet", "reads", SMALLER_FRAGMENTS},
    [LIMIT_AP_FRAME] = {"ap_frame", FAILURE_PACKET_TOO_LARGE, ROLE_AP, FIELD(frame_bytes),
                        "The client's largest EAPOL packet", "reads on a wired port", SMALLER_FRAGMENTS},
    [LIMIT_RADIUS_UP] = {"radius_request", FAILURE_PACKET_TOO_LARGE, ROLE_SERVER, FIELD(radius_bytes),
                         "The largest Access-Request", "reads", SMALLER_FRAGMENTS},
    [LIMIT_RADIUS_DOWN] = {"radius_challenge", FAILURE_PACKET_TOO_LARGE, ROLE_AP, FIELD(radius_bytes),
                           "The largest Access-Challenge", "reads", SMALLER_FRAGMENTS},
};

Table *limits_load(void)
{
    return table_load("data/limits.csv");
}

static Implementation read_row(const Table *limits, guint row, const char *version)
{
    const char *name = table_text(limits, row, "name"), *title = table_text(limits, row, "title");
    const char *since = table_text(limits, row, "since");
    version = version ? version : table_text(limits, row, "version");
    return (Implementation){
        .name = name,
        .version = *version ? g_intern_string(version) : NULL,
        .label = *version ? intern_printf("%s-%s", name, version) : name,
        .title = *version ? intern_printf("%s %s", title, version)
                 : *since ? intern_printf("%s %s or later", title, since)
                          : title,
        .round_trips = (guint)table_number(limits, row, "round_trips"),
        .stated_round_trips = (guint)table_number(limits, row, "stated"),
        .takes_bytes = (guint)table_number(limits, row, "takes"),
        .sends_bytes = (guint)table_number(limits, row, "sends"),
        .frame_bytes = (guint)table_number(limits, row, "frame"),
        .radius_bytes = (guint)table_number(limits, row, "radius"),
        .message_bytes = (guint)table_number(limits, row, "message"),
        .whole_s = (guint)table_number(limits, row, "whole"),
        .wait_s = (guint)table_number(limits, row, "wait"),
        .is_untimed_on_wire = names_list_has(table_text(limits, row, "traits"), "untimed-on-wire"),
        .tls13_methods = table_text(limits, row, "tls13"),
        .tls13_unknown = table_text(limits, row, "tls13_unknown"),
        .traits = table_text(limits, row, "traits"),
        .fragment = (guint)table_number(limits, row, "fragment"),
        .least_fragment = (guint)table_number(limits, row, "least"),
        .fragment_less = (guint)table_number(limits, row, "less"),
        .follows_mtu = *table_text(limits, row, "after_mtu") != '\0',
        .after_mtu = (guint)table_number(limits, row, "after_mtu"),
        .first_less = (guint)table_number(limits, row, "first_less"),
        .always_length = *table_text(limits, row, "always_length") != '\0',
    };
}

static gboolean has_role(const Table *limits, guint row, Role role)
{
    return g_str_equal(table_text(limits, row, "role"), role_keys[role]);
}

static const char *choose_name(const Table *limits, Role role, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint row = 0; row < limits->rows; row++) {
        gpointer name = (gpointer)table_text(limits, row, "name");
        if (has_role(limits, row, role) && !g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, name);
    }
    g_ptr_array_add(names, NULL);
    return names_choose(typed, (const char *const *)names->pdata, role_names[role], error);
}

/* Whether it is a version number from the row's first on, and of no later major version than the row stands for. */
static gboolean covers(const Table *limits, guint row, const char *version)
{
    const char *since = table_text(limits, row, "since"), *known = table_text(limits, row, "version");
    if (!version)
        return !names_list_has(table_text(limits, row, "traits"), "unreleased");
    return *since && version[strspn(version, G_CSET_DIGITS ".")] == '\0' && strverscmp(version, since) >= 0 &&
           (!*known || g_ascii_strtoull(version, NULL, 10) <= g_ascii_strtoull(known, NULL, 10));
}

gboolean limits_choose(const Table *limits, Role role, const char *typed, Implementation *found, GError **error)
{
    gsize name_length = strcspn(typed, G_CSET_DIGITS);
    g_autofree char *bare = g_strndup(typed, name_length);
    const char *version = typed[name_length] ? typed + name_length : NULL;
    const char *name = choose_name(limits, role, bare, error);
    if (!name)
        return FALSE;
    gboolean known = FALSE, is_exact = FALSE;
    for (guint row = 0; row < limits->rows && !is_exact; row++) {
        const char *since = table_text(limits, row, "since");
        if (!has_role(limits, row, role) || table_text(limits, row, "name") != name)
            continue;
        if (version && g_str_has_prefix(since, version) && since[strlen(version)] == '.')
            return error_input(error, "the releases of %s %s differ in their limits. Name one, as %s-%s.", name,
                               version, name, table_text(limits, row, "version"));
        is_exact = g_strcmp0(version, since) == 0;
        if (covers(limits, row, version)) {
            *found = read_row(limits, row, version);
            known = TRUE;
        }
    }
    return known ||
           error_input(error, "no limits are known for version %s of %s. Leave the version out.", version, name);
}

gboolean limits_trait(const Implementation *implementation, const char *trait)
{
    return names_list_has(implementation->traits, trait);
}

FailedBy limits_side(Role role)
{
    return role == ROLE_SERVER ? BY_SERVER : role == ROLE_SUPPLICANT ? BY_CLIENT : BY_PATH;
}

Failure limits_explain_timer(const Parties *parties, Role role)
{
    const Implementation *party = &parties->roles[role];
    return (Failure){FAILURE_TIMEOUT,
                     intern_printf("The authentication takes longer than the %u s that %s allows for the whole of it.",
                                   party->whole_s, party->title),
                     "Cut the round trips with a shorter chain or a smaller signature, or the time of each with a "
                     "nearer server or a better signal.",
                     limits_side(role)};
}

GArray *limits_list(const Table *limits, Role role)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Implementation));
    for (guint row = 0; row < limits->rows; row++) {
        Implementation implementation = read_row(limits, row, NULL);
        if (has_role(limits, row, role) && !limits_trait(&implementation, "unlisted"))
            g_array_append_val(list, implementation);
    }
    return list;
}

void limits_lift(Parties *parties)
{
    for (Implementation *party = parties->roles; party < parties->roles + ROLE_COUNT; party++) {
        party->round_trips = party->takes_bytes = party->sends_bytes = party->frame_bytes = 0;
        party->message_bytes = party->whole_s = party->wait_s = 0;
        party->radius_bytes = party->radius_bytes ? RADIUS_MOST_BYTES : 0;
    }
}

Fragmenter limits_fragmenter(const Implementation *implementation, guint setting, guint framed_mtu)
{
    guint usual = implementation->fragment ? implementation->fragment : ASSUMED_FRAGMENT_BYTES;
    guint bytes = (setting ? setting : usual) - implementation->fragment_less;
    if (implementation->follows_mtu)
        bytes = MIN(bytes, framed_mtu) - implementation->after_mtu;
    return (Fragmenter){bytes, implementation->first_less, implementation->always_length};
}

guint limits_value(const Parties *parties, Limit limit)
{
    return G_STRUCT_MEMBER(guint, &parties->roles[limit_kinds[limit].role], limit_kinds[limit].offset);
}

gboolean limits_exceeded(const Parties *parties, Limit limit, guint value)
{
    return limits_value(parties, limit) > 0 && value > limits_value(parties, limit);
}

Limit limits_first_exceeded(const Parties *parties, const Demand *demand)
{
    Limit limit = 0;
    while (limit < LIMIT_COUNT && !limits_exceeded(parties, limit, demand->values[limit]))
        limit++;
    return limit;
}

/* Where the program's later releases all have the limit higher, that is a way out too; so is another free server. */
static const char *roomier(const Parties *parties, Limit limit, guint needed, const Demand *demand)
{
    Role role = limit_kinds[limit].role;
    g_autoptr(Table) limits = limits_load();
    const char *later = NULL, *other = "";
    for (guint row = 0; role != ROLE_AP && row < limits->rows; row++) {
        Parties changed = *parties;
        const Implementation *party = &changed.roles[role];
        changed.roles[role] = read_row(limits, row, table_text(limits, row, "since"));
        if (!has_role(limits, row, role) || limits_trait(party, "unreleased"))
            continue;
        gboolean has_room = !limits_exceeded(&changed, limit, needed);
        if (party->name == parties->roles[role].name)
            later = !has_room ? NULL : later ? later : party->title;
        else if (has_room && role == ROLE_SERVER && limits_trait(party, "openssl") &&
                 (!demand || limits_first_exceeded(&changed, demand) == LIMIT_NONE))
            other = intern_printf(" The server in %s has room for it.", party->title);
    }
    return later && !limits_trait(&parties->roles[role], "unreleased")
               ? intern_printf(" %s and later have room for it.", later)
               : other;
}

Failure limits_explain(const Parties *parties, Limit limit, guint needed, const char *qualifier, const Demand *demand)
{
    const LimitKind *kind = &limit_kinds[limit];
    const Implementation *party = &parties->roles[kind->role];
    gboolean rounds = kind->offset == FIELD(round_trips);
    guint value = limits_value(parties, limit);
    const char *note = rounds && party->stated_round_trips != value
                           ? intern_printf(" (its limit of %u, by its own count)", party->stated_round_trips)
                           : "";
    const char *message =
        intern_printf("%s %s %s%s %s, %s over the %s that %s %s%s.", kind->what, rounds ? "needs" : "is", qualifier,
                      units_grouped(needed), rounds ? "round trips" : "bytes", units_grouped(needed - value),
                      units_grouped(value), party->title, kind->verb, note);
    return (Failure){kind->id, message, intern_printf("%s%s", kind->fix, roomier(parties, limit, needed, demand)),
                     limits_side(kind->role)};
}
