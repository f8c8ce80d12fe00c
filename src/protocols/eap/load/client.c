#include "protocols/eap/load/client.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "net/port.h"
#include "protocols/eap/load/radius_socket.h"
#include "protocols/eap/wire/radius_secret.h"

enum { IDENTIFIERS = 256 };

/* RFC 5080 section 2.2.1: MRC and MRT. --retry is IRT, and --timeout is MRD. */
enum { MOST_TRANSMISSIONS = 5, LONGEST_WAIT_S = 16 };

/* A server that answers, but never ends, gets so many times --timeout. */
enum { TIMEOUTS_PER_CONVERSATION = 12 };

typedef struct Port Port;

/* A conversation and its open request. */
typedef struct {
    Conversation *conversation;
    Port *port;
    guint8 id;
    guint transmissions;
    gint64 asked_ns;
    gint64 wait_ns;
    gint64 due_ns;
    GSequenceIter *timer;
    Count discarded; /* the last kind that came for this request; COUNT_REQUESTS for none */
} Exchange;

typedef struct {
    Exchange *exchange; /* NULL while the identifier is free */
    guint8 authenticator[RADIUS_AUTHENTICATOR_BYTES];
    /* Of earlier requests. One that was given up may be answered many uses of its identifier later. */
    guint8 answered[RADIUS_AUTHENTICATOR_BYTES];
    guint8 given_up[RADIUS_AUTHENTICATOR_BYTES];
} Slot;

struct Port {
    RadiusSocket *socket;
    Slot slots[IDENTIFIERS];
    guint8 next_id;
    guint open;
    guint drops;
    gint64 refused_ns;
    gint64 closes_ns;  /* of a connection that has broken; else 0 */
    gboolean has_more; /* in OpenSSL's buffer, where poll does not see it */
};

static void free_port(gpointer data)
{
    Port *port = data;
    radius_socket_close(port->socket);
    g_free(port);
}

Client *client_new(const Target *target)
{
    return heap_new(Client, target, g_ptr_array_new_with_free_func(free_port), g_sequence_new(NULL), G_QUEUE_INIT,
                    g_byte_array_new());
}

static gint compare_due(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    gint64 x = ((const Exchange *)a)->due_ns, y = ((const Exchange *)b)->due_ns;
    return (x > y) - (x < y);
}

static gint64 give_up_ns(const Client *client, const Exchange *exchange)
{
    return exchange->asked_ns + client->target->settings.timeout_ns;
}

static void transmit(Client *client, Exchange *exchange)
{
    double jitter = g_random_double_range(-0.1, 0.1), longest_ns = LONGEST_WAIT_S * NS_PER_S;
    double wait_ns = exchange->transmissions++ == 0 ? (double)client->target->settings.retry_ns * (1 + jitter)
                                                    : (double)exchange->wait_ns * (2 + jitter);
    exchange->wait_ns = (gint64)(wait_ns > longest_ns ? longest_ns * (1 + jitter) : wait_ns);
    /* RFC 6613 section 2.6.1: nothing is sent twice on one connection. */
    gboolean is_last = client->target->radsec || exchange->transmissions == MOST_TRANSMISSIONS;
    exchange->due_ns = MIN(is_last ? G_MAXINT64 : clock_now_ns() + exchange->wait_ns, give_up_ns(client, exchange));
    exchange->timer = g_sequence_insert_sorted(client->waiting, exchange, compare_due, NULL);
    radius_socket_send(exchange->port->socket, cursor_over_array(exchange->conversation->request));
}

static void release(Exchange *exchange, gboolean was_answered)
{
    Slot *slot = &exchange->port->slots[exchange->id];
    memcpy(was_answered ? slot->answered : slot->given_up, slot->authenticator, sizeof slot->authenticator);
    slot->exchange = NULL;
    g_sequence_remove(exchange->timer);
}

static void finish(Client *client, Exchange *exchange)
{
    g_queue_push_tail(&client->ended, exchange->conversation);
    exchange->port->open--;
    client->open--;
    g_free(exchange);
}

static void ask(Client *client, Exchange *exchange)
{
    Port *port = exchange->port;
    while (port->slots[port->next_id].exchange)
        port->next_id++;
    *exchange = (Exchange){exchange->conversation, port, port->next_id++};
    Slot *slot = &port->slots[exchange->id];
    if (!conversation_write_request(exchange->conversation, exchange->id, slot->authenticator)) {
        finish(client, exchange);
        return;
    }
    slot->exchange = exchange;
    exchange->asked_ns = clock_now_ns();
    client->counts[COUNT_REQUESTS]++;
    transmit(client, exchange);
}

static void give_up(Client *client, Exchange *exchange, Failure failure)
{
    release(exchange, FALSE);
    conversation_fail(exchange->conversation, failure);
    finish(client, exchange);
}

static void abandon_port(Client *client, Port *port, Failure failure)
{
    for (Slot *slot = port->slots; slot < port->slots + IDENTIFIERS; slot++)
        if (slot->exchange)
            give_up(client, slot->exchange, failure);
}

void client_free(Client *client)
{
    for (guint i = 0; i < client->ports->len; i++)
        abandon_port(client, client->ports->pdata[i], (Failure){FAILURE_INCOMPLETE});
    g_queue_clear_full(&client->ended, (GDestroyNotify)conversation_free);
    g_ptr_array_unref(client->ports);
    g_sequence_free(client->waiting);
    g_byte_array_unref(client->packet);
    g_free(client);
}

static Port *find_port(Client *client, GError **error)
{
    for (guint i = 0; i < client->ports->len; i++) {
        Port *port = client->ports->pdata[i];
        if (port->open < CLIENT_CONVERSATIONS_PER_PORT)
            return port;
    }
    RadiusSocket *socket = radius_socket_open(client->target, error);
    if (!socket)
        return NULL;
    Port *port = g_new0(Port, 1);
    port->socket = socket;
    g_ptr_array_add(client->ports, port);
    client->counts[COUNT_SOURCE_PORTS]++;
    return port;
}

gboolean client_start(Client *client, Conversation *conversation, GError **error)
{
    Port *port = find_port(client, error);
    if (!port) {
        conversation_free(conversation);
        return FALSE;
    }
    Exchange *exchange = heap_new(Exchange, conversation, port);
    port->open++;
    client->open++;
    ask(client, exchange);
    return TRUE;
}

/* Why the reply must be discarded; COUNT_REQUESTS where it is good. */
static Count judge(const Client *client, const Slot *slot, const Radius *reply)
{
    const char *secret = client->target->secret;
    ReplyProof proof = slot->exchange ? radius_verify_reply(reply, slot->authenticator, secret) : REPLY_FORGED;
    if (proof == REPLY_FORGED && radius_verify_reply(reply, slot->answered, secret) != REPLY_FORGED)
        return COUNT_DUPLICATE;
    if (proof == REPLY_FORGED)
        return radius_verify_reply(reply, slot->given_up, secret) == REPLY_FORGED ? COUNT_FORGED : COUNT_LATE;
    if (reply->code != RADIUS_ACCEPT && reply->code != RADIUS_REJECT && reply->code != RADIUS_CHALLENGE)
        return COUNT_MALFORMED;
    /* RFC 3579 section 3.2. Servers from before 2024 leave it out of a reject that holds no EAP. */
    gboolean is_bare_reject = reply->code == RADIUS_REJECT && radius_find(reply, RADIUS_EAP_MESSAGE).overrun;
    return proof == REPLY_SIGNED || is_bare_reject ? COUNT_REQUESTS : COUNT_UNSIGNED;
}

static void take_reply(Client *client, Port *port, gint64 arrived_ns)
{
    Cursor packet = cursor_over_array(client->packet);
    Radius reply;
    gboolean is_radius = radius_read(packet, &reply);
    Exchange *exchange = port->slots[reply.id].exchange;
    Count fault = is_radius ? judge(client, &port->slots[reply.id], &reply) : COUNT_MALFORMED;
    if (fault != COUNT_REQUESTS) {
        client->counts[fault]++;
        if (exchange && fault <= COUNT_MALFORMED)
            exchange->discarded = fault;
        return;
    }
    Conversation *conversation = exchange->conversation;
    client->heard_ns = clock_now_ns();
    if (port->socket->tls)
        client->radsec_group = g_intern_string(SSL_get0_group_name(port->socket->tls));
    conversation->waited_ns += MAX(arrived_ns - exchange->asked_ns, 0);
    release(exchange, TRUE);
    conversation_take_reply(conversation, packet, &reply);
    if (!conversation->has_ended &&
        client->heard_ns - conversation->began_ns > TIMEOUTS_PER_CONVERSATION * client->target->settings.timeout_ns)
        conversation_fail(conversation, (Failure){FAILURE_TIMEOUT, "The server answered, but took 12 times --timeout.",
                                                  "Lower the load, or raise --timeout."});
    (conversation->has_ended ? finish : ask)(client, exchange);
}

static Failure explain_silence(const Client *client, const Exchange *exchange)
{
    g_autofree char *timeout = units_format_duration((double)client->target->settings.timeout_ns);
    if (exchange->port->socket->broken.id)
        return exchange->port->socket->broken;
    if (exchange->discarded == COUNT_FORGED)
        return (Failure){FAILURE_WRONG_SECRET, "Replies came, but their authenticators do not verify.",
                         "The shared secret is wrong, or something else answers in the server's name."};
    if (exchange->discarded == COUNT_UNSIGNED)
        return (Failure){FAILURE_MALFORMED, "The replies have no Message-Authenticator, so they were discarded.",
                         "RFC 3579 demands it with EAP. Update the server or the proxy that leaves it out."};
    if (exchange->discarded == COUNT_MALFORMED)
        return (Failure){FAILURE_MALFORMED, "What came back is not a RADIUS reply.", "Check the address and port."};
    if (exchange->port->refused_ns >= exchange->asked_ns)
        return (Failure){FAILURE_REFUSED, "The server's port is closed or cannot be reached: ICMP says so.",
                         "Check the address and port, and that the server runs."};
    if (exchange->port->socket->tls && !SSL_is_init_finished(exchange->port->socket->tls))
        return (Failure){FAILURE_TIMEOUT, intern_printf("The RadSec connection did not open in %s.", timeout),
                         "Check the address and port, which is usually 2083, and firewalls."};
    if (!client->heard_ns)
        return (Failure){FAILURE_TIMEOUT,
                         intern_printf("No reply at all in %s. A server is silent when the shared secret is wrong, or "
                                       "when it does not know this address as a client.",
                                       timeout),
                         "Check the secret, the server's list of clients, and firewalls; its log tells these apart."};
    return (Failure){FAILURE_TIMEOUT, intern_printf("A request got no reply in %s, though others did.", timeout),
                     "The server is overloaded or gone, or the path drops packets, such as IP fragments."};
}

static void expire(Client *client, gint64 now_ns)
{
    while (!g_sequence_is_empty(client->waiting)) {
        Exchange *exchange = g_sequence_get(g_sequence_get_begin_iter(client->waiting));
        if (exchange->due_ns > now_ns)
            return;
        if (exchange->due_ns >= give_up_ns(client, exchange)) {
            give_up(client, exchange, explain_silence(client, exchange));
            continue;
        }
        g_sequence_remove(exchange->timer);
        client->counts[COUNT_RETRANSMITS]++;
        exchange->conversation->retransmissions++;
        transmit(client, exchange);
    }
}

static void read_port(Client *client, Port *port)
{
    RadiusSocket *socket = port->socket;
    gint64 arrived_ns = 0;
    for (guint i = 0; i < IDENTIFIERS && (arrived_ns = radius_socket_receive(socket, client->packet)); i++) {
        take_reply(client, port, arrived_ns);
        /* Whatever waited when the turn began has been read, so the other ports have their turn. */
        if (!socket->tls && arrived_ns > client->turn_ns)
            break;
    }
    port->has_more = socket->tls && arrived_ns;
}

static void count_losses(Client *client, Port *port)
{
    guint drops = port->socket->tls ? 0 : port_count_overflows(port->socket->fd);
    client->counts[COUNT_DROPPED_HERE] += drops - port->drops;
    port->drops = drops;
}

static void wait_for_packets(Client *client, struct pollfd *interests, gint64 until_ns)
{
    if (!g_sequence_is_empty(client->waiting))
        until_ns = MIN(until_ns, ((Exchange *)g_sequence_get(g_sequence_get_begin_iter(client->waiting)))->due_ns);
    for (guint i = 0; i < client->ports->len; i++) {
        const Port *port = client->ports->pdata[i];
        interests[i] = radius_socket_interest(port->socket);
        until_ns = port->socket->broken.id ? MIN(until_ns, port->closes_ns) : port->has_more ? 0 : until_ns;
    }
    gint64 began_ns = clock_now_ns(), wait_ns = MAX(until_ns - began_ns, 0);
    ppoll(interests, client->ports->len, &(struct timespec){wait_ns / NS_PER_S, wait_ns % NS_PER_S}, NULL);
    client->turn_ns = clock_now_ns();
    client->idle_ns += client->turn_ns - began_ns;
}

/* A refused connection is not tried again for --retry, or a server that restarts would use up a run's attempts in a
 * moment. */
static gboolean is_over(const Client *client, Port *port)
{
    const char *cause = port->socket->broken.id;
    if (cause && !port->closes_ns)
        port->closes_ns =
            client->turn_ns + (g_str_equal(cause, FAILURE_REFUSED) ? client->target->settings.retry_ns : 0);
    return cause && client->turn_ns >= port->closes_ns;
}

void client_turn(Client *client, gint64 until_ns)
{
    g_autofree struct pollfd *interests = g_new0(struct pollfd, client->ports->len + 1);
    wait_for_packets(client, interests, until_ns);
    for (guint i = client->ports->len; i-- > 0;) {
        /* With thousands of sessions a turn takes many seconds. */
        if (!interrupt_check(NULL))
            return;
        Port *port = client->ports->pdata[i];
        guint open = port->open;
        if (interests[i].revents || port->has_more)
            read_port(client, port);
        if (port->open < open)
            count_losses(client, port);
        client->counts[COUNT_REFUSED] += port->socket->refusals;
        port->refused_ns = port->socket->refusals ? clock_now_ns() : port->refused_ns;
        port->socket->refusals = 0;
        if (is_over(client, port)) {
            client->counts[COUNT_CONNECTIONS_LOST] += port->open > 0;
            abandon_port(client, port, port->socket->broken);
            g_ptr_array_remove_index(client->ports, i);
        }
    }
    /* Not by the present time: a reply that came during this turn has not been read yet. */
    expire(client, client->turn_ns);
}

Conversation *client_converse(Client *client, const SupplicantSettings *supplicant_settings, GError **error)
{
    if (!client_start(client, conversation_new(client->target, supplicant_settings, g_random_int(), clock_now_ns()),
                      error))
        return NULL;
    while (client->open > 0) {
        if (!interrupt_check(error))
            return NULL;
        client_turn(client, clock_now_ns() + NS_PER_S);
    }
    return g_queue_pop_head(&client->ended);
}
