#include <math.h>

#include "protocols/eap/model/actors.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/contention.h"

/* Feeds the client's trace. After its end, or once a timer has run out, its packets are dropped. */
static gboolean observe(Node *node, const Event *event)
{
    ModelClient *client = node->state;
    EapTrace *trace = &client->trace;
    if (client->has_ended || event->time_ns >= timers_next(&client->timers, trace).at_ns)
        return FALSE;
    client->simulation->last_ns = event->time_ns;
    eap_trace_add(trace, event);
    if (client->events)
        event_log_add(client->events, event);
    if (trace->base.outcome != OUTCOME_OPEN)
        model_client_end(client, event->time_ns);
    if (trace->base.outcome == OUTCOME_SUCCESS)
        eap_trace_clear(trace);
    return !client->has_ended;
}

static Node *add_node(Simulation *simulation, Node node, Node *above, Link link)
{
    node.is_observed = TRUE;
    link.random = simulation->settings.random;
    return topology_add(&simulation->topology, node, above, &(Hop){.link = link});
}

static guint count_access_points(const Cell *cell)
{
    return (guint)fmin(fmax(cell->own[AXIS_ACCESS_POINTS].number, 1), contention_clients(cell));
}

/* The server is the first node, and the access points follow it. */
static void add_nodes(Simulation *simulation)
{
    const SimulationSettings *settings = &simulation->settings;
    const Network *network = settings->network;
    guint access_points = count_access_points(settings->cell);
    Node server = {.actor = &server_actor,
                   .state = simulation,
                   .places = {PLACE_SERVER, PLACE_SERVER},
                   .processors = (guint)fmax(settings->cell->workers, 1)};
    Node *root = add_node(simulation, server, NULL, (Link){0});
    for (guint i = 0; i < access_points; i++) {
        Node node = {.actor = &access_point_actor,
                     .state = &simulation->open_requests[i],
                     .places = {PLACE_AP_BACKHAUL, PLACE_AP_AIR}};
        add_node(simulation, node, root, network->backhaul);
    }
    Timers timers = timers_new(&network->parties, network->timeout_ns, network->is_wired, SIMULATOR_START_NS);
    for (guint i = 0; i < contention_clients(settings->cell); i++) {
        Node node = {
            .actor = &supplicant_actor, .state = &simulation->clients[i], .places = {PLACE_CLIENT, PLACE_CLIENT}};
        simulation->clients[i] =
            (ModelClient){.simulation = simulation,
                          .node = add_node(simulation, node, simulation->topology.nodes->pdata[1 + i % access_points],
                                           network->access),
                          .script = settings->scripts[(settings->first_script + i) % settings->script_count],
                          .trace = eap_trace_new(PLACE_AP_AIR),
                          .timers = timers,
                          .events = i < settings->logged_clients ? event_log_new() : NULL};
    }
}

Simulation *simulation_run(const SimulationSettings *settings)
{
    const Cell *cell = settings->cell;
    guint clients = contention_clients(cell), access_points = count_access_points(cell);
    Simulation *simulation = g_new(Simulation, 1);
    *simulation = (Simulation){.settings = *settings,
                               .clients = g_new(ModelClient, clients),
                               .open_requests = g_new0(GQueue, access_points),
                               .packets = packets_new(settings->network, settings->scripts[0]->method),
                               .session_ends_ns = g_array_new(FALSE, FALSE, sizeof(gint64))};
    add_nodes(simulation);
    simulation->simulator = simulator_new(&simulation->topology, observe);
    for (guint i = 0; contention_is_present(cell) && settings->network->access.radio && i < access_points; i++)
        simulator_share_channel(simulation->simulator, simulation->topology.nodes->pdata[1 + i], contention_busy(cell));
    g_autofree guint *order = contention_order(clients, settings->random);
    for (guint i = 0; i < clients; i++)
        model_client_start(&simulation->clients[order[i]]);
    simulator_run(simulation->simulator);
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    for (guint i = 0; i < contention_clients(simulation->settings.cell); i++) {
        eap_trace_clear(&simulation->clients[i].trace);
        g_clear_pointer(&simulation->clients[i].events, g_array_unref);
    }
    for (guint i = 0; i < count_access_points(simulation->settings.cell); i++)
        g_queue_clear(&simulation->open_requests[i]);
    simulator_free(simulation->simulator);
    topology_clear(&simulation->topology);
    packets_clear(&simulation->packets);
    g_array_unref(simulation->session_ends_ns);
    g_free(simulation->open_requests);
    g_free(simulation->clients);
    g_free(simulation);
}

gint64 simulation_duration_ns(const Simulation *simulation)
{
    return simulation->last_ns - SIMULATOR_START_NS;
}

const GArray *simulation_events(const Simulation *simulation, guint number)
{
    return simulation->clients[number].events;
}

static Failure explain_timeout(const ModelClient *client, ChannelCounts counts)
{
    const EapTrace *trace = &client->trace;
    const Timers *timers = &client->timers;
    Deadline deadline = timers_next(timers, trace);
    if (!contention_is_present(client->simulation->settings.cell))
        return timers_explain(timers, trace, counts.lost);
    if (trace->base.last_place == PLACE_SERVER && trace->base.last_direction == DIRECTION_UP &&
        deadline.timer != TIMER_WHOLE)
        return (Failure){
            FAILURE_TIMEOUT,
            intern_printf("%s: the wait in the server's queue was longer.", timers_describe(timers, deadline)),
            "Give the server more cores (--workers).", BY_SERVER};
    return contention_timeout(timers, trace, counts, client->was_forgotten);
}

static Failure explain(const ModelClient *client, ChannelCounts counts)
{
    const Network *network = client->simulation->settings.network;
    if (client->failure.id)
        return client->failure;
    Demand demand = packets_demand(client->script, network, NULL);
    Failure stall = explain_timeout(client, counts);
    /* A script of sizes alone has filler for its TLS data, from which no other cause may be read. */
    Failure seen = diagnosis_explain(&client->trace, &network->parties, &demand, stall);
    return failure_is_limit(&seen) ? seen : stall;
}

Sample simulation_sample(const Simulation *simulation, guint number)
{
    const ModelClient *client = &simulation->clients[number];
    ChannelCounts counts = simulator_counts(simulation->simulator, client->node);
    Sample sample = wifi_sample(simulation->settings.context, &client->trace);
    contention_add_counts(&sample, counts);
    if (!contention_is_present(simulation->settings.cell))
        sample.measures[MEASURE_COLLISIONS] = UNMEASURED;
    network_add_error(simulation->settings.network, &sample);
    sample.started_unix_ns = MAX(client->trace.base.started_ns - SIMULATOR_START_NS, 0);
    if (client->script->is_tls12)
        sample.negotiated = (Negotiated){"1.2", .resumed = client->script->resumed};
    if (client->trace.base.outcome != OUTCOME_SUCCESS)
        sample.failure = explain(client, counts);
    return sample;
}
