#include "commands/check/fix_search.h"

#include "base/table.h"
#include "commands/check/own_chains.h"

/* Changes the forecast and returns a description of the change, or NULL if it does not apply. */
typedef const char *(*Change)(Forecast *forecast, int argument);

static guint drop_role(Forecast *forecast, Side side, const char *role)
{
    GArray *chain = forecast->chains[side];
    guint before = chain->len;
    for (guint i = chain->len; side < method_sides(forecast->network.method) && i-- > 1;)
        if (g_str_equal(g_array_index(chain, CertificateFacts, i).role, role))
            g_array_remove_index(chain, i);
    return before - chain->len;
}

static const char *drop_root(Forecast *forecast, int side)
{
    gboolean is_completed = forecast->cas.states[side] == CHAIN_COMPLETED;
    if ((is_completed && forecast->chains[side]->len <= 2) || !drop_role(forecast, side, "root"))
        return NULL;
    forecast->cas.states[side] = CHAIN_AS_SENT;
    return is_completed
               ? intern_printf("list the %s's leaf and intermediates, without the root, in its certificate file",
                               side_names[side])
               : intern_printf("leave the root out of the %s's chain", side_names[side]);
}

static const char *drop_intermediates(Forecast *forecast, int side)
{
    if (forecast->cas.states[side] == CHAIN_COMPLETED || !drop_role(forecast, side, "intermediate"))
        return NULL;
    return intern_printf("move the intermediates from the %s's chain into the %s's trust store", side_names[side],
                         side_names[!side]);
}

/* How to keep a daemon from adding to its lone leaf. Only FreeRADIUS 3 has a setting for that. */
static const char *name_completion_switch(const Forecast *forecast, Side side)
{
    const Implementation *server = &forecast->network.parties.roles[ROLE_SERVER];
    if (side == SIDE_SERVER && g_str_equal(server->name, "freeradius") && !software_flag(server, "unreleased"))
        return "set auto_chain = no in FreeRADIUS";
    return intern_printf("take the %s's own CAs out of its CA file, which needs separate roots for server and clients",
                         side_names[side]);
}

static const char *stop_completing(Forecast *forecast, Side side, gboolean has_intermediates)
{
    GArray *chain = forecast->chains[side];
    if (forecast->cas.states[side] != CHAIN_COMPLETED || side >= method_sides(forecast->network.method) ||
        has_intermediates == g_str_equal(g_array_index(chain, CertificateFacts, 1).role, "root"))
        return NULL;
    g_array_set_size(chain, 1);
    forecast->cas.states[side] = CHAIN_AS_SENT;
    forecast->cas.trusts_own_issuer[side] = FALSE;
    const char *step = name_completion_switch(forecast, side);
    return has_intermediates ? intern_printf("put the %s's intermediates into the %s's trust store, then %s",
                                             side_names[side], side_names[!side], step)
                             : step;
}

static const char *stop_adding_root(Forecast *forecast, int side)
{
    return stop_completing(forecast, side, FALSE);
}

static const char *stop_adding_path(Forecast *forecast, int side)
{
    return stop_completing(forecast, side, TRUE);
}

static const char *set_fragment(Forecast *forecast, int bytes)
{
    Network *network = &forecast->network;
    Fragmenter before[] = {network->fragmenters[DIRECTION_UP], network->fragmenters[DIRECTION_DOWN]};
    network->fragmenters[DIRECTION_UP].most_bytes = MIN(before[DIRECTION_UP].most_bytes, (guint)bytes);
    network->server_fragment = (guint)bytes;
    network_update(network);
    if (network->fragmenters[DIRECTION_UP].most_bytes < before[DIRECTION_UP].most_bytes)
        return intern_printf("set fragment_size to %d on both ends", bytes);
    return network->fragmenters[DIRECTION_DOWN].most_bytes != before[DIRECTION_DOWN].most_bytes
               ? intern_printf("set the server's fragment_size to %d", bytes)
               : NULL;
}

static const char *restore_client_fragment(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    Network *network = &forecast->network;
    const Implementation *supplicant = &network->parties.roles[ROLE_SUPPLICANT];
    Fragmenter own = limits_fragmenter(supplicant, 0, 0);
    if (!software_count(supplicant, "fragment_bytes") ||
        own.most_bytes <= network->fragmenters[DIRECTION_UP].most_bytes)
        return NULL;
    network->fragmenters[DIRECTION_UP] = own;
    return intern_printf("raise the fragments towards the server to the supplicant's default of %u bytes, on the "
                         "client or on the switch that cuts them",
                         software_count(supplicant, "fragment_bytes"));
}

static const char *restore_framed_mtu(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    Network *network = &forecast->network;
    guint usual = software_count(&network->parties.roles[ROLE_AP], "fragment_bytes");
    if (network->framed_mtu >= usual)
        return NULL;
    network->framed_mtu = usual;
    network_update(network);
    return intern_printf("raise the access point's Framed-MTU to %u", usual);
}

/* Puts the newest release of `name` in that role. Returns NULL where it is there already. */
static const Implementation *replace(Forecast *forecast, Role role, const char *name)
{
    Implementation *party = &forecast->network.parties.roles[role], newest;
    if (!software_find(forecast->context->software, role_keys[role], name, &newest, NULL) ||
        newest.label == party->label)
        return NULL;
    parties_set(&forecast->network.parties, role, &newest);
    network_update(&forecast->network);
    return party;
}

static const char *upgrade(Forecast *forecast, int role)
{
    if (software_flag(&forecast->network.parties.roles[role], "unreleased"))
        return NULL;
    const Implementation *newest = replace(forecast, role, forecast->network.parties.roles[role].name);
    if (!newest || role != ROLE_SERVER || !software_flag(newest, "adds_issuer_only") ||
        !forecast_needs_whole_path(forecast))
        return newest ? intern_printf("upgrade to %s", newest->title) : NULL;
    drop_role(forecast, SIDE_SERVER, "root");
    forecast->cas.states[SIDE_SERVER] = CHAIN_AS_SENT;
    return intern_printf("list the server's leaf and intermediates in its certificate file, then upgrade to %s",
                         newest->title);
}

static const char *use_hostapd(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    const char *name = "hostapd";
    const Implementation *other =
        g_str_equal(forecast->network.dialect.name, name) ? NULL : replace(forecast, ROLE_SERVER, name);
    return other ? intern_printf("use the server in %s", other->title) : NULL;
}

static const char *use_ttls(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    if (forecast->network.method != METHOD_TLS)
        return NULL;
    forecast->network.method = METHOD_TTLS_PAP;
    network_update(&forecast->network);
    return "use TTLS with passwords, which sends no client certificate";
}

static const char *reissue(Forecast *forecast, int set)
{
    const Algorithm *sig =
        catalog_find(forecast->context->catalog, ALGORITHM_SIGNATURE, intern_printf("ML-DSA-%d", set));
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast_set_chain(forecast, side, estimate_reissue(forecast->chains[side], sig, sig));
    return intern_printf("reissue the chains with %s, which needs OpenSSL 3.5", sig->name);
}

static const char *use_default_group(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    const Algorithm *usual = catalog_find(forecast->context->catalog, ALGORITHM_KEM, "X25519MLKEM768");
    if (forecast->kem->output_bytes <= usual->output_bytes)
        return NULL;
    forecast->kem = usual;
    return intern_printf("use %s, which needs OpenSSL 3.5", usual->name);
}

/* `cost` ranks the effort: a setting, then a file, a program, and last what every client must follow. Programs
 * are tried first, since they decide which settings there are. `kind` names a row of data/fix_effects.csv. */
static const struct {
    Change change;
    int argument;
    guint cost;
    const char *kind;
} changes[] = {
    {upgrade, ROLE_SERVER, 7, "program"},
    {upgrade, ROLE_SUPPLICANT, 14, "program"},
    {use_hostapd, 0, 30, "program"},
    {drop_root, SIDE_SERVER, 2, "root"},
    {drop_root, SIDE_CLIENT, 3, "root"},
    {stop_adding_root, SIDE_SERVER, 2, "completion"},
    {stop_adding_root, SIDE_CLIENT, 8, "completion"},
    {restore_framed_mtu, 0, 3, "fragment"},
    {restore_client_fragment, 0, 4, "fragment"},
    {set_fragment, 1398, 4, "fragment"},
    {drop_intermediates, SIDE_CLIENT, 6, "intermediates"},
    {stop_adding_path, SIDE_CLIENT, 8, "completion"},
    {drop_intermediates, SIDE_SERVER, 12, "intermediates"},
    {stop_adding_path, SIDE_SERVER, 11, "completion"},
    {use_default_group, 0, 20, "group"},
    {reissue, 87, 50, "reissue"},
    {reissue, 65, 51, "reissue"},
    {reissue, 44, 60, "reissue"},
    {use_ttls, 0, 70, "ttls"},
};

typedef struct {
    guint cost;
    guint32 used; /* a bit for each change */
    char *steps;
    Forecast *forecast;
} Fix;

/* A change must not make a hello fail, nor leave a key that cannot sign. Expired certificates are reported separately.
 */
static gboolean gets_through(const Forecast *forecast)
{
    return forecast_fits(forecast, NULL) && !forecast_negotiation(forecast).refusal.id &&
           g_strcmp0(own_chains_find_fault(forecast).id, FAILURE_CANNOT_SIGN) != 0;
}

/* Tries each combination of the changes from `first` on, but none that costs more than the best so far. */
static void search(const Fix *so_far, gsize first, guint most_cost, Fix *best)
{
    for (gsize i = first; i < G_N_ELEMENTS(changes); i++) {
        if (so_far->cost + changes[i].cost >= MIN(best->cost, most_cost))
            continue;
        g_autoptr(Forecast) changed = forecast_copy(so_far->forecast);
        const char *step = changes[i].change(changed, changes[i].argument);
        if (!step)
            continue;
        g_autofree char *steps = so_far->steps ? g_strdup_printf("%s, and %s", so_far->steps, step) : g_strdup(step);
        Fix more = {so_far->cost + changes[i].cost, so_far->used | 1U << i, steps, changed};
        if (!gets_through(changed)) {
            search(&more, i + 1, most_cost, best);
            continue;
        }
        g_clear_pointer(&best->forecast, forecast_free);
        g_free(best->steps);
        *best = (Fix){more.cost, more.used, g_steal_pointer(&steps), g_steal_pointer(&changed)};
    }
}

static void note_effects(guint32 used, GArray *findings)
{
    g_autoptr(Table) table = table_load("data/fix_effects.csv");
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        for (guint row = 0; (used & 1U << i) && row < table->rows; row++)
            if (g_str_equal(table_text(table, row, "change"), changes[i].kind))
                findings_note(findings, "before-changing", SEVERITY_INFO, table_text(table, row, "title"),
                              table_text(table, row, "locks_out"),
                              intern_printf("To go back, %s.", table_text(table, row, "undo")));
}

const char *fix_search(const Forecast *forecast, GArray *findings)
{
    g_autoptr(Forecast) unchanged = forecast_copy(forecast);
    unchanged->fault = (Failure){0};
    Fix best = {G_MAXUINT};
    for (guint most_cost = 8; !best.forecast && most_cost <= 512; most_cost *= 2)
        search(&(Fix){.forecast = unchanged}, 0, most_cost, &best);
    g_autoptr(Forecast) fixed = best.forecast;
    g_autofree char *steps = best.steps;
    if (fixed)
        fixed->network.access = (Link){0};
    g_autoptr(Summary) result = fixed ? forecast_run(fixed, 1) : NULL;
    if (!result || result->completed == 0)
        return "No change of settings, programs or signature gets this through. Shorten the chains.";
    g_autoptr(GString) text = g_string_new(steps);
    for (Side side = 0; side < method_sides(fixed->network.method); side++) {
        if (!fixed->cas.trusts_own_issuer[side] || fixed->chains[side]->len > 1)
            continue;
        g_string_append_printf(text, ", and %s", name_completion_switch(fixed, side));
        for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
            best.used |= (guint32)(changes[i].change == stop_adding_root) << i;
    }
    note_effects(best.used, findings);
    g_autoptr(json_t) unknowns = forecast_unknowns(fixed);
    return intern_printf("%c%s. Checked: %s%s.", g_ascii_toupper(*text->str), text->str + 1,
                         json_array_size(unknowns) > 0 ? "the known limits then allow it" : "it then completes",
                         result->measures[MEASURE_ROUND_TRIPS].median > AP_LEAST_ROUND_TRIPS
                             ? ", but in more round trips than some access points allow"
                             : "");
}
