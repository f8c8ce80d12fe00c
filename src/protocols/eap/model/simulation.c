#include "protocols/eap/model/simulation.h"

#include "protocols/eap/model/actors.h"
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

static Failure explain_timeout(const ModelClient *client, ChannelCounts counts)
{
    const EapTrace *trace = &client->trace;
    const Timers *timers = &client->timers;
    Deadline deadline = timers_next(timers, trace);
    if (!network_has_contention(client->network))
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
    const Network *network = client->network;
    if (client->failure.id)
        return client->failure;
    Demand demand = packets_demand(client->script, network, NULL);
    Failure stall = explain_timeout(client, counts);
    /* A script of sizes alone has filler for its TLS data, from which no other cause may be read. */
    Failure seen = diagnosis_explain(&client->trace, &network->parties, &demand, stall);
    return failure_is_limit(&seen) ? seen : stall;
}

static Sample make_sample(const RunContext *context, const ModelClient *client)
{
    const Network *network = client->network;
    ChannelCounts counts = simulator_counts(client->simulation->simulator, client->node);
    Sample sample = wifi_sample(context, &client->trace);
    gint64 *measures = sample.measures;
    contention_add_counts(&sample, counts, network_has_contention(network));
    if (measures[MEASURE_CLIENT_NS] != UNMEASURED) {
        gint64 programs_ns = measures[MEASURE_CLIENT_NS] + measures[MEASURE_AP_NS] + measures[MEASURE_SERVER_NS] -
                             network->device_delay.hello_ns - network->device_delay.finish_ns;
        measures[MEASURE_MODEL_ERROR_NS] = (gint64)(network->error_share * (double)MAX(programs_ns, 0));
    }
    sample.started_unix_ns = MAX(client->trace.base.started_ns - SIMULATOR_START_NS, 0);
    if (client->script->is_tls12)
        sample.negotiated = (Negotiated){"1.2", .resumed = client->script->resumed};
    if (client->trace.base.outcome != OUTCOME_SUCCESS)
        sample.failure = explain(client, counts);
    return sample;
}

/* Adds the server, then the access points, then the clients. */
static void add_nodes(Topology *topology, Simulation *simulation, const SimulationSettings *settings,
                      GQueue *open_requests, ModelClient *clients)
{
    const Network *network = settings->network;
    Node server = {.actor = &server_actor, .state = simulation, .processors = network->workers},
         access_point = {.actor = &access_point_actor, .places = {PLACE_AP_BACKHAUL, PLACE_AP_AIR}},
         supplicant = {.actor = &supplicant_actor, .places = {PLACE_CLIENT, PLACE_CLIENT}};
    server.places[DIRECTION_DOWN] = PLACE_SERVER;
    server.is_observed = access_point.is_observed = supplicant.is_observed = TRUE;
    Hop backhaul = {.link = network->backhaul}, access = {.link = network->access};
    access.link.random = settings->random;
    Node *root = topology_add(topology, server, NULL, NULL);
    for (guint i = 0; i < network->access_points; i++)
        topology_add(topology, access_point, root, &backhaul)->state = &open_requests[i];
    Timers timers = timers_new(&network->parties, network->timeout_ns, network->is_wired, SIMULATOR_START_NS);
    for (guint i = 0; i < network->clients; i++) {
        supplicant.state = &clients[i];
        supplicant.address = dump_numbered_client(i);
        clients[i] = (ModelClient){
            .simulation = simulation,
            .network = network,
            .node = topology_add(topology, supplicant, topology->nodes->pdata[1 + i % network->access_points], &access),
            .script = settings->scripts[(settings->first_script + i) % settings->script_count],
            .trace = eap_trace_new(PLACE_AP_AIR),
            .timers = timers,
            .events = settings->event_logs && i < settings->event_logs->len ? settings->event_logs->pdata[i] : NULL};
    }
}

gint64 simulation_run(const SimulationSettings *settings, Sample *samples)
{
    const Network *network = settings->network;
    g_autoptr(GByteArray) eap = g_byte_array_sized_new(RADIUS_MOST_BYTES),
                          packet = g_byte_array_sized_new(RADIUS_MOST_BYTES);
    g_autoptr(GArray) session_ends_ns = array_new(gint64);
    g_autofree GQueue *open_requests = g_new0(GQueue, network->access_points);
    g_autofree ModelClient *clients = g_new(ModelClient, network->clients);
    g_auto(Topology) topology = {0};
    Simulation simulation = {.eap = eap, .packet = packet, .session_ends_ns = session_ends_ns};
    add_nodes(&topology, &simulation, settings, open_requests, clients);
    simulation.simulator = simulator_new(&topology, observe);
    for (guint i = 0; network_has_contention(network) && network->access.radio && i < network->access_points; i++)
        simulator_share_channel(simulation.simulator, topology.nodes->pdata[1 + i], network->busy);
    g_autofree guint *order = contention_order(network->clients, settings->random);
    for (guint i = 0; i < network->clients; i++)
        model_client_start(&clients[order[i]]);
    simulator_run(simulation.simulator);
    for (guint i = 0; i < network->clients; i++) {
        samples[i] = make_sample(settings->context, &clients[i]);
        eap_trace_clear(&clients[i].trace);
    }
    for (guint i = 0; i < network->access_points; i++)
        g_queue_clear(&open_requests[i]);
    simulator_free(simulation.simulator);
    return simulation.last_ns - SIMULATOR_START_NS;
}
