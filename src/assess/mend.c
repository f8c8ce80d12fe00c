#include "assess/mend.h"

#include "base/units.h"

/* Each change says what it did, or gives NULL where it does not apply. */
typedef const char *(*Change)(Forecast *forecast, int argument);

static gboolean is_sent(const Forecast *forecast, Side side)
{
    return side == SIDE_SERVER || method_find(forecast->cell.method) == METHOD_TLS;
}

static guint drop_role(Forecast *forecast, Side side, const char *role)
{
    GArray *chain = forecast->chains[side];
    guint before = chain->len;
    for (guint i = chain->len; is_sent(forecast, side) && i-- > 1;)
        if (g_str_equal(g_array_index(chain, CertificateFacts, i).role, role))
            g_array_remove_index(chain, i);
    return before - chain->len;
}

static const char *drop_root(Forecast *forecast, int side)
{
    if (!drop_role(forecast, side, "root"))
        return NULL;
    return intern_printf("leave the root out of the %s's chain", side_names[side]);
}

static const char *drop_intermediates(Forecast *forecast, int side)
{
    if (!drop_role(forecast, side, "intermediate"))
        return NULL;
    return intern_printf("move the intermediates from the %s's chain into the %s's trust store", side_names[side],
                         side_names[!side]);
}

static const char *set_fragment(Forecast *forecast, int bytes)
{
    Network *network = &forecast->network;
    Fragmenter before[] = {network->fragmenters[DIRECTION_UP], network->fragmenters[DIRECTION_DOWN]};
    network->fragmenters[DIRECTION_UP].most_bytes = MIN(before[DIRECTION_UP].most_bytes, (guint)bytes);
    network->server_fragment = (guint)bytes;
    network_refragment(network, method_find(forecast->cell.method));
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
    if (own.most_bytes <= network->fragmenters[DIRECTION_UP].most_bytes)
        return NULL;
    network->fragmenters[DIRECTION_UP] = own;
    return intern_printf("raise the fragments towards the server to the supplicant's default of %u bytes, on the "
                         "client or on the switch that cuts them",
                         supplicant->fragment);
}

static const char *restore_framed_mtu(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    Network *network = &forecast->network;
    guint usual = network->parties.roles[ROLE_AP].fragment;
    if (network->framed_mtu >= usual)
        return NULL;
    network->framed_mtu = usual;
    network_refragment(network, method_find(forecast->cell.method));
    return intern_printf("raise the access point's Framed-MTU to %u", usual);
}

/* The table knows them all, so there is no error. */
static const Implementation *replace(Forecast *forecast, Role role, const char *name)
{
    Implementation *party = &forecast->network.parties.roles[role], newest;
    if (!limits_choose(forecast->lab->limits, role, name, &newest, NULL) || newest.label == party->label)
        return NULL;
    *party = newest;
    forecast->network.dialect = eap_server_dialect(forecast->network.parties.roles[ROLE_SERVER].name);
    network_refragment(&forecast->network, method_find(forecast->cell.method));
    return party;
}

static const char *upgrade(Forecast *forecast, int role)
{
    const Implementation *newest = replace(forecast, role, forecast->network.parties.roles[role].name);
    return newest ? intern_printf("upgrade to %s", newest->title) : NULL;
}

static const char *use_hostapd(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    const char *name = daemon_names[DAEMON_HOSTAPD];
    const Implementation *other =
        g_str_equal(forecast->network.dialect->name, name) ? NULL : replace(forecast, ROLE_SERVER, name);
    return other ? intern_printf("use the server in %s", other->title) : NULL;
}

static const char *use_ttls(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    if (method_find(forecast->cell.method) != METHOD_TLS)
        return NULL;
    forecast->cell.method = method_kinds[METHOD_TTLS_PAP].name;
    return "use TTLS with passwords, which sends no client certificate";
}

static const char *reissue(Forecast *forecast, int set)
{
    const Algorithm *sig = catalog_find(forecast->lab->catalog, ALGORITHM_SIGNATURE, intern_printf("ML-DSA-%d", set));
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast_set_chain(forecast, side, outline_reissue(forecast->chains[side], sig));
    return intern_printf("reissue the chains with %s", sig->name);
}

static const char *use_default_group(Forecast *forecast, int argument G_GNUC_UNUSED)
{
    const Algorithm *usual = catalog_find(forecast->lab->catalog, ALGORITHM_KEM, "X25519MLKEM768");
    if (forecast->kem->output_bytes <= usual->output_bytes)
        return NULL;
    forecast->kem = usual;
    return intern_printf("use %s", usual->name);
}

/* The costs are our ranking of the trouble: a setting, a file, a program, and last what every client must follow. */
static const struct {
    Change change;
    int argument;
    guint cost;
} changes[] = {
    {drop_root, SIDE_SERVER, 2},
    {drop_root, SIDE_CLIENT, 3},
    {restore_framed_mtu, 0, 3},
    {restore_client_fragment, 0, 4},
    {set_fragment, 1398, 4},
    {drop_intermediates, SIDE_CLIENT, 6},
    {upgrade, ROLE_SERVER, 7},
    {drop_intermediates, SIDE_SERVER, 12},
    {upgrade, ROLE_SUPPLICANT, 14},
    {use_default_group, 0, 20},
    {use_hostapd, 0, 30},
    {reissue, 87, 50},
    {reissue, 65, 51},
    {reissue, 44, 60},
    {use_ttls, 0, 70},
};

typedef struct {
    guint cost;
    Forecast *forecast;
    char *steps;
} Best;

static gboolean gets_through(const Forecast *forecast)
{
    Demand demand = forecast_demand(forecast, NULL);
    return limits_first_exceeded(&forecast->network.parties, &demand) == LIMIT_NONE;
}

/* Tries each combination of the changes from `first` on, but none that costs more than the best so far. */
static void search(const Forecast *forecast, gsize first, guint cost, const char *steps, guint most_cost, Best *best)
{
    for (gsize i = first; i < G_N_ELEMENTS(changes) && cost + changes[i].cost < MIN(best->cost, most_cost); i++) {
        g_autoptr(Forecast) changed = forecast_copy(forecast);
        const char *step = changes[i].change(changed, changes[i].argument);
        if (!step)
            continue;
        g_autofree char *more = steps ? g_strdup_printf("%s, and %s", steps, step) : g_strdup(step);
        if (!gets_through(changed)) {
            search(changed, i + 1, cost + changes[i].cost, more, most_cost, best);
            continue;
        }
        g_clear_pointer(&best->forecast, forecast_free);
        g_free(best->steps);
        *best = (Best){cost + changes[i].cost, g_steal_pointer(&changed), g_steal_pointer(&more)};
    }
}

const char *mend_find(const Forecast *forecast)
{
    Best best = {G_MAXUINT};
    for (guint most_cost = 8; !best.forecast && most_cost <= 512; most_cost *= 2)
        search(forecast, 0, 0, NULL, most_cost, &best);
    g_autoptr(Forecast) mended = best.forecast;
    g_autofree char *steps = best.steps;
    if (mended)
        mended->network.access = (Link){0};
    g_autoptr(Summary) result = mended ? forecast_run(mended, 1) : NULL;
    if (!result || result->completed == 0)
        return "No change of settings, programs or signature gets this through. Shorten the chains.";
    gboolean gets_root_back = FALSE;
    for (Side side = 0; side < SIDE_COUNT; side++)
        gets_root_back |= mended->roots_are_shared && is_sent(mended, side) && mended->chains[side]->len == 1;
    return intern_printf(
        "%c%s%s. Checked: it then completes%s.", g_ascii_toupper(*steps), steps + 1,
        gets_root_back
            ? ", and give server and clients separate roots, or the daemons add the shared one to a lone leaf"
            : "",
        result->measures[MEASURE_ROUND_TRIPS].median > AP_LEAST_ROUND_TRIPS
            ? ", but in more round trips than some access points allow"
            : "");
}
