/* The simulator without any protocol: clients ask a server through a node that only forwards. */
#include "simulator/simulator.h"

enum { CLIENTS = 3, NEAR_NS = 10, FAR_NS = 1000, WORK_NS = 100 };

typedef struct {
    Simulator *simulator;
    gint64 answered_ns[CLIENTS];
    guint events;
} Test;

static void ask(Node *node, const Message *timer, gint64 now_ns)
{
    guint8 number = (guint8)timer->tag;
    simulator_send(((Test *)node->state)->simulator, node, &(Message){node, DIRECTION_UP, .packet = {&number, 1}},
                   now_ns);
}

static void forward(Node *node, const Message *message, gint64 now_ns)
{
    simulator_send(((Test *)node->state)->simulator, node, message, now_ns);
}

static void answer(Node *node, const Message *request, gint64 now_ns G_GNUC_UNUSED)
{
    Simulator *simulator = ((Test *)node->state)->simulator;
    Message reply = {request->client, DIRECTION_DOWN, .packet = request->packet};
    simulator_send(simulator, node, &reply, simulator_work(simulator, node, WORK_NS));
}

static void take_answer(Node *node, const Message *reply, gint64 now_ns)
{
    g_assert_true(reply->client == node);
    ((Test *)node->state)->answered_ns[reply->packet.data[0]] = now_ns - SIMULATOR_START_NS;
}

static gboolean count_event(Node *client, const Event *event)
{
    g_assert_cmpint(event->place, ==, PLACE_SERVER);
    ((Test *)client->state)->events++;
    return TRUE;
}

static void test_a_queue_behind_a_forwarder(void)
{
    static const Actor server = {.on_packet = answer}, forwarder = {.on_packet = forward},
                       client = {.on_packet = take_answer, .on_timer = ask};
    Test test = {0};
    g_auto(Topology) topology = {0};
    Node root = {
        .actor = &server, .state = &test, .processors = 2, .is_observed = TRUE, .places = {PLACE_SERVER, PLACE_SERVER}};
    Node *middle = topology_add(&topology, (Node){.actor = &forwarder, .state = &test},
                                topology_add(&topology, root, NULL, NULL), &(Hop){.link.delay_ns = FAR_NS});
    for (guint i = 0; i < CLIENTS; i++)
        topology_add(&topology, (Node){.actor = &client, .state = &test}, middle, &(Hop){.link.delay_ns = NEAR_NS});
    test.simulator = simulator_new(&topology, count_event);
    for (guint i = 0; i < CLIENTS; i++)
        simulator_set_timer(test.simulator, topology.nodes->pdata[2 + i], &(Message){.tag = i}, SIMULATOR_START_NS);
    simulator_run(test.simulator);
    simulator_free(test.simulator);
    /* All ask at once. The last to ask waits for one of the two processors. */
    for (guint i = 0; i < CLIENTS; i++)
        g_assert_cmpint(test.answered_ns[i], ==, 2 * (NEAR_NS + FAR_NS) + WORK_NS * (i < 2 ? 1 : 2));
    g_assert_cmpuint(test.events, ==, 2 * CLIENTS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simulator/queue", test_a_queue_behind_a_forwarder);
    return g_test_run();
}
