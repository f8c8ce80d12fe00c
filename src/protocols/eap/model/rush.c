#include "protocols/eap/model/rush.h"

#include "base/clock.h"
#include "protocols/eap/model/walk.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/contention.h"

#define START_NS NS_PER_S

/* hostapd's server rejects a client while it holds so many sessions, and holds each for a while after its end. */
enum { HOSTAPD_MOST_SESSIONS = 1000 };
#define HOSTAPD_SESSION_HOLD_NS (5 * NS_PER_S)

/* A walk over links that take no time: a client's packets at each place in turn, with the work between them. */
typedef struct {
    GArray *events;
    Failure failure; /* at its end */
} Route;

typedef struct {
    Channel *channel; /* NULL for a switch */
    gint64 channel_due_ns;
    gint64 free_ns;
    GQueue open_requests; /* of Client, the oldest first */
} AccessPoint;

typedef struct {
    const Route *route;
    AccessPoint *access_point;
    guint station; /* its number on the channel */
    Link wire;
    EapTrace trace;
    GArray *events;
    gint request;  /* the step that the access point would send again, or -1 */
    gint answered; /* the last step that the supplicant has worked on, or -1 */
    Timers timers;
    gint64 free_ns;
    gint64 session_ns; /* when the server got its first request */
    gboolean has_session;
    gboolean has_ended;
    gboolean was_forgotten;
    Failure failure;
} Client;

/* A packet reaching a step of its client's route; or, without a client, a channel's next transmission. */
typedef struct {
    Client *client;
    gint step;
    guint repeats; /* of a request that the access point sends */
    gint64 time_ns;
    guint64 serial;
    AccessPoint *access_point;
} Happening;

struct Rush {
    const RunContext *context;
    const Cell *cell;
    const Network *network;
    GArray *routes;
    guint size;
    guint access_point_count;
    guint worker_count;

    Client *clients;
    AccessPoint *access_points;
    gint64 *workers_free_ns;
    guint sessions;
    GArray *session_ends_ns; /* in order of time */
    guint sessions_let_go;
    GSequence *agenda; /* of Happening */
    guint64 serial;
    gint64 now_ns;
    gint64 last_ns; /* of any packet */
};

static void clear_route(gpointer route)
{
    g_array_unref(((Route *)route)->events);
}

Rush *rush_new(const RunContext *context, const Cell *cell, const GPtrArray *scripts, const Network *network)
{
    Rush *rush = g_new(Rush, 1);
    *rush = (Rush){context,
                   cell,
                   network,
                   g_array_new(FALSE, FALSE, sizeof(Route)),
                   contention_clients(cell),
                   cell->own[AXIS_ACCESS_POINTS].number > 1
                       ? MIN((guint)cell->own[AXIS_ACCESS_POINTS].number, contention_clients(cell))
                       : 1,
                   cell->workers > 1 ? (guint)cell->workers : 1};
    g_array_set_clear_func(rush->routes, clear_route);
    Network instant = *network;
    instant.access = instant.backhaul = (Link){0};
    for (guint i = 0; i < scripts->len; i++) {
        Route route = {event_log_new()};
        route.failure = walk_run(context, scripts->pdata[i], &instant, NULL, route.events).failure;
        g_array_append_val(rush->routes, route);
    }
    return rush;
}

static void clear_wave(Rush *rush)
{
    if (!rush->clients)
        return;
    for (Client *client = rush->clients; client < rush->clients + rush->size; client++) {
        eap_trace_clear(&client->trace);
        g_clear_pointer(&client->events, g_array_unref);
    }
    for (guint i = 0; i < rush->access_point_count; i++) {
        g_clear_pointer(&rush->access_points[i].channel, channel_free);
        g_queue_clear(&rush->access_points[i].open_requests);
    }
    g_clear_pointer(&rush->clients, g_free);
    g_free(rush->access_points);
    g_free(rush->workers_free_ns);
    g_array_unref(rush->session_ends_ns);
    g_sequence_free(rush->agenda);
}

void rush_free(Rush *rush)
{
    clear_wave(rush);
    g_array_unref(rush->routes);
    g_free(rush);
}

static gint compare_happenings(gconstpointer first, gconstpointer second, gpointer data G_GNUC_UNUSED)
{
    const Happening *a = first, *b = second;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void schedule(Rush *rush, Happening happening)
{
    happening.serial = rush->serial++;
    g_sequence_insert_sorted(rush->agenda, g_memdup2(&happening, sizeof happening), compare_happenings, NULL);
}

static void watch_channel(Rush *rush, AccessPoint *access_point)
{
    gint64 due_ns = MAX(channel_next_ns(access_point->channel), rush->now_ns);
    if (due_ns < access_point->channel_due_ns) {
        access_point->channel_due_ns = due_ns;
        schedule(rush, (Happening){.time_ns = due_ns, .access_point = access_point});
    }
}

static void take_from_channel(gpointer owner, gpointer frame, gint64 arrival_ns)
{
    g_autofree Happening *arrival = frame;
    arrival->time_ns = arrival_ns;
    if (arrival_ns != LINK_LOST)
        schedule(owner, *arrival);
}

static const Event *event_at(const Client *client, gint step)
{
    return &g_array_index(client->route->events, Event, step);
}

static void cross_air(Rush *rush, Client *client, gint step)
{
    const Event *event = event_at(client, step);
    Happening arrival = {client, step + 1};
    if (client->access_point->channel) {
        channel_send(client->access_point->channel, client->station, event->direction, event->packet.size, rush->now_ns,
                     g_memdup2(&arrival, sizeof arrival));
        watch_channel(rush, client->access_point);
        return;
    }
    arrival.time_ns = link_send(&client->wire, event->direction, event->packet.size, rush->now_ns);
    schedule(rush, arrival);
}

/* The step's work, after what waits for the same processor. */
static void queue_work(Rush *rush, Client *client, gint step, gint64 *free_ns)
{
    *free_ns = MAX(*free_ns, rush->now_ns) + event_at(client, step + 1)->time_ns - event_at(client, step)->time_ns;
    schedule(rush, (Happening){client, step + 1, .time_ns = *free_ns});
}

static void send_request(Rush *rush, Client *client, gint step, guint repeats)
{
    client->request = step;
    cross_air(rush, client, step);
    gint64 wait_ns =
        client->timers.retransmit_after_ns[repeats] - (repeats ? client->timers.retransmit_after_ns[repeats - 1] : 0);
    if (wait_ns > 0)
        schedule(rush, (Happening){client, step, repeats + 1, rush->now_ns + wait_ns});
}

/* A request that comes again gets the answer that is at hand. */
static void answer(Rush *rush, Client *client, gint step)
{
    client->timers.heard_ns = rush->now_ns;
    if (step > client->answered) {
        client->answered = step;
        queue_work(rush, client, step, &client->free_ns);
        return;
    }
    client->free_ns = MAX(client->free_ns, rush->now_ns) + rush->network->handling[ROLE_SUPPLICANT].round_ns;
    schedule(rush, (Happening){client, step + 1, .time_ns = client->free_ns});
}

static void take_response(Rush *rush, Client *client, gint step)
{
    enum { STEPS_FROM_REQUEST = 3 };
    if (client->request != step - STEPS_FROM_REQUEST)
        return;
    client->request = -1;
    queue_work(rush, client, step, &client->access_point->free_ns);
}

static void open_request(Client *client)
{
    GQueue *open = &client->access_point->open_requests;
    g_queue_push_tail(open, client);
    if (open->length > client->timers.parties->most_open[ROLE_AP])
        ((Client *)g_queue_pop_head(open))->was_forgotten = TRUE;
}

static gboolean open_session(Rush *rush, Client *client)
{
    const GArray *ends = rush->session_ends_ns;
    while (rush->sessions_let_go < ends->len && g_array_index(ends, gint64, rush->sessions_let_go) <= rush->now_ns)
        rush->sessions_let_go++;
    if (g_strcmp0(rush->cell->own[AXIS_LIMITS].text, "none") != 0 &&
        g_str_equal(rush->network->parties.roles[ROLE_SERVER].name, "hostapd") &&
        rush->sessions - rush->sessions_let_go >= HOSTAPD_MOST_SESSIONS)
        return FALSE;
    rush->sessions++;
    client->has_session = TRUE;
    client->session_ns = rush->now_ns;
    return TRUE;
}

static void end(Rush *rush, Client *client, Failure failure)
{
    gint64 let_go_ns = rush->now_ns + HOSTAPD_SESSION_HOLD_NS;
    if (client->has_session)
        g_array_append_val(rush->session_ends_ns, let_go_ns);
    client->has_ended = TRUE;
    client->failure = failure;
    eap_trace_clear(&client->trace);
}

static void serve(Rush *rush, Client *client, gint step)
{
    if (!client->has_session && !open_session(rush, client)) {
        g_queue_remove(&client->access_point->open_requests, client);
        end(rush, client,
            (Failure){FAILURE_REJECTED, "hostapd's server holds 1,000 sessions at most, and rejects further clients.",
                      "Use FreeRADIUS, with a max_sessions above the number of clients.", BY_SERVER});
        return;
    }
    if (timers_server_has_expired(&rush->network->parties, rush->now_ns - client->session_ns)) {
        g_queue_remove(&client->access_point->open_requests, client);
        end(rush, client, limits_explain_timer(&rush->network->parties, ROLE_SERVER));
        return;
    }
    gint64 *soonest_ns = rush->workers_free_ns;
    for (guint i = 1; i < rush->worker_count; i++)
        soonest_ns = rush->workers_free_ns[i] < *soonest_ns ? &rush->workers_free_ns[i] : soonest_ns;
    queue_work(rush, client, step, soonest_ns);
}

static void go_up(Rush *rush, Client *client, gint step, Place place)
{
    if (place == PLACE_CLIENT) {
        cross_air(rush, client, step);
    } else if (place == PLACE_AP_AIR) {
        take_response(rush, client, step);
    } else if (place == PLACE_AP_BACKHAUL) {
        if (g_strcmp0(rush->cell->own[AXIS_LIMITS].text, "none") != 0)
            open_request(client);
        schedule(rush, (Happening){client, step + 1, .time_ns = rush->now_ns + rush->network->backhaul.delay_ns});
    } else {
        serve(rush, client, step);
    }
}

static void go_down(Rush *rush, const Happening *happening, Place place)
{
    Client *client = happening->client;
    gint step = happening->step;
    if (place == PLACE_SERVER) {
        schedule(rush, (Happening){client, step + 1, .time_ns = rush->now_ns + rush->network->backhaul.delay_ns});
    } else if (place == PLACE_AP_BACKHAUL) {
        g_queue_remove(&client->access_point->open_requests, client);
        if (!client->was_forgotten)
            queue_work(rush, client, step, &client->access_point->free_ns);
    } else if (place == PLACE_AP_AIR) {
        send_request(rush, client, step, happening->repeats);
    } else {
        answer(rush, client, step);
    }
}

static void happen(Rush *rush, const Happening *happening)
{
    Client *client = happening->client;
    client->timers.busy_until_ns = client->free_ns;
    if (client->has_ended || rush->now_ns >= timers_next(&client->timers, &client->trace).at_ns ||
        (happening->repeats > 0 && client->request != happening->step))
        return;
    Event event = *event_at(client, happening->step);
    event.time_ns = rush->last_ns = rush->now_ns;
    eap_trace_add(&client->trace, &event);
    if (client->events)
        event_log_add(client->events, &event);
    if ((guint)happening->step + 1 == client->route->events->len)
        end(rush, client, client->route->failure);
    else if (event.direction == DIRECTION_UP)
        go_up(rush, client, happening->step, event.place);
    else
        go_down(rush, happening, event.place);
}

static void assemble(Rush *rush, GRand *random, guint logged)
{
    guint count = rush->access_point_count, first_route = g_rand_int(random) % rush->routes->len;
    rush->clients = g_new(Client, rush->size);
    rush->access_points = g_new0(AccessPoint, count);
    rush->workers_free_ns = g_new0(gint64, rush->worker_count);
    rush->session_ends_ns = g_array_new(FALSE, FALSE, sizeof(gint64));
    rush->agenda = g_sequence_new(g_free);
    rush->sessions = rush->sessions_let_go = 0;
    ChannelSettings plan = {rush->network->access,
                            (rush->size + count - 1) / count,
                            contention_busy(rush->cell),
                            START_NS,
                            take_from_channel,
                            rush,
                            g_free};
    plan.link.random = random;
    for (guint i = 0; i < count; i++)
        rush->access_points[i] = (AccessPoint){plan.link.radio ? channel_new(&plan) : NULL, G_MAXINT64, START_NS};
    for (guint i = 0; i < rush->size; i++)
        rush->clients[i] = (Client){&g_array_index(rush->routes, Route, (first_route + i) % rush->routes->len),
                                    &rush->access_points[i % count],
                                    i / count,
                                    plan.link,
                                    eap_trace_new(PLACE_AP_AIR),
                                    i < logged ? event_log_new() : NULL,
                                    .request = -1,
                                    .answered = -1,
                                    .timers = network_timers(rush->network, START_NS)};
}

gint64 rush_run(Rush *rush, GRand *random, guint logged)
{
    clear_wave(rush);
    assemble(rush, random, logged);
    g_autofree guint *order = contention_order(rush->size, random);
    for (guint i = 0; i < rush->size; i++) {
        Client *client = &rush->clients[order[i]];
        schedule(rush, (Happening){client, .time_ns = client->access_point->free_ns});
        client->access_point->free_ns += rush->size > 1 ? rush->network->handling[ROLE_AP].round_ns / 2 : 0;
    }
    while (!g_sequence_is_empty(rush->agenda)) {
        GSequenceIter *first = g_sequence_get_begin_iter(rush->agenda);
        Happening happening = *(Happening *)g_sequence_get(first);
        g_sequence_remove(first);
        rush->now_ns = happening.time_ns;
        if (happening.client) {
            happen(rush, &happening);
        } else if (happening.time_ns == happening.access_point->channel_due_ns) {
            happening.access_point->channel_due_ns = G_MAXINT64;
            channel_advance(happening.access_point->channel, rush->now_ns);
            watch_channel(rush, happening.access_point);
        }
    }
    return rush->last_ns - START_NS;
}

Sample rush_sample(const Rush *rush, guint number)
{
    const Client *client = &rush->clients[number];
    const Channel *channel = client->access_point->channel;
    ChannelCounts counts = channel ? channel_counts(channel, client->station) : (ChannelCounts){0};
    Sample sample = wifi_sample(rush->context, &client->trace);
    contention_add_counts(&sample, counts);
    network_add_error(rush->network, &sample);
    sample.started_unix_ns = MAX(client->trace.base.started_ns - START_NS, 0);
    Deadline deadline = timers_next(&client->timers, &client->trace);
    if (client->has_ended)
        sample.failure = client->failure;
    else if (client->trace.base.last_place == PLACE_SERVER && client->trace.base.last_direction == DIRECTION_UP &&
             deadline.timer != TIMER_WHOLE)
        sample.failure = (Failure){
            FAILURE_TIMEOUT,
            intern_printf("%s: the wait in the server's queue was longer.", timers_describe(&client->timers, deadline)),
            "Give the server more cores (--workers).", BY_SERVER};
    else
        sample.failure = contention_timeout(&client->timers, &client->trace, counts, client->was_forgotten);
    return sample;
}

const GArray *rush_events(const Rush *rush, guint number)
{
    return rush->clients[number].events;
}
