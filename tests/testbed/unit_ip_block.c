/* A protocol other than TLS on a block's networks: the server sends a greeting and closes. */
#include <poll.h>
#include <unistd.h>

#include "protocols/tls/scenario.h"
#include "testbed/ip_block.h"
#include "wire/packet.h"

enum { ATTEMPTS = 3, GREETING_BYTES = 5000 };

/* AttemptResult.own */
typedef struct {
    gsize read_bytes;
    gsize seen_bytes[DIRECTION_COUNT];
    gint64 syn_ns[DIRECTION_COUNT];
} Seen;

typedef struct {
    SharedResults *results;
    AttemptResult *result;
    int fd;
} Greeting;

static int serve(gpointer data)
{
    static const char greeting[GREETING_BYTES];
    int listener = *(const int *)data;
    while (poll(&(struct pollfd){listener, POLLIN}, 1, -1) > 0) {
        int fd = accept(listener, NULL, NULL);
        if (write(fd, greeting, sizeof greeting) != sizeof greeting)
            break;
        close(fd);
    }
    return 1;
}

static gboolean start_server(Testbed *testbed, Node *node, GError **error)
{
    int listener = ip_block_listen(node->state, error);
    return listener >= 0 && testbed_fork(testbed, "the server", serve, &listener, error);
}

static void start(IpBlock *block, AttemptResult *result, int fd, gint64 cpu_before_ns G_GNUC_UNUSED)
{
    *(Greeting *)block->state = (Greeting){block->results, result, fd};
}

static guint advance(IpBlock *block, gint64 longest_ns G_GNUC_UNUSED)
{
    const Greeting *greeting = block->state;
    char bytes[GREETING_BYTES];
    for (gssize size; poll(&(struct pollfd){greeting->fd, POLLIN}, 1, 60000) > 0 &&
                      (size = read(greeting->fd, bytes, sizeof bytes)) > 0;)
        ((Seen *)greeting->result->own)->read_bytes += (gsize)size;
    close(greeting->fd);
    return 0;
}

static void on_packet(gpointer state, guint attempt, Direction direction, Cursor ip_packet, gint64 time_ns)
{
    Seen *seen = ((const Greeting *)state)->results->attempts[attempt].own;
    IpPacket ip;
    Segment tcp = {0};
    g_assert_true(packet_read_ip(ip_packet, &ip) && packet_read_tcp(&ip, &tcp));
    /* By sequence number, so that a retransmission adds nothing. */
    static guint32 first[ATTEMPTS][DIRECTION_COUNT];
    if (tcp.flags & TCP_SYN) {
        first[attempt][direction] = tcp.sequence + 1;
        seen->syn_ns[direction] = seen->syn_ns[direction] ? seen->syn_ns[direction] : time_ns;
    } else if (tcp.length > 0) {
        seen->seen_bytes[direction] =
            MAX(seen->seen_bytes[direction], tcp.sequence - first[attempt][direction] + tcp.length);
    }
}

static void test_packets_are_observed(gconstpointer link)
{
    const IpProtocol protocol = {.port = 17,
                                 .server = &(const Program){.start = start_server},
                                 .client = &(const IpClient){.start = start, .advance = advance},
                                 .on_packet = on_packet};
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GError) error = NULL;
    g_autoptr(SharedResults) results = shared_results_new(ATTEMPTS, sizeof(Seen), &error);
    Cell cell = cell_new(&tls_cell_type);
    cell.link = link;
    cell.congestion = "reno";
    cell.clients = cell.workers = 1;
    IpBlock block = {.protocol = &protocol,
                     .state = &(Greeting){results},
                     .warm_ups = 1,
                     .cell = &cell,
                     .links = links,
                     .random = random,
                     .results = results,
                     .route = {.congestion = cell.congestion}};
    gboolean ran = ip_block_run(&block, &error);
    g_assert_no_error(error);
    g_assert_true(ran);
    const LinkType *type = links_find(links, link, NULL);
    for (guint i = 0; i < ATTEMPTS; i++) {
        const Seen *seen = results->attempts[i].own;
        g_assert_cmpuint(seen->read_bytes, ==, GREETING_BYTES);
        g_assert_cmpuint(seen->seen_bytes[DIRECTION_DOWN], ==, GREETING_BYTES);
        g_assert_cmpuint(seen->seen_bytes[DIRECTION_UP], ==, 0);
        g_assert_cmpint(seen->syn_ns[DIRECTION_UP], >, 0);
        g_assert_cmpint(seen->syn_ns[DIRECTION_DOWN] - seen->syn_ns[DIRECTION_UP], >=,
                        2 * (type->delay_ns - type->jitter_ns));
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_data_func("/observed/localhost", "localhost", test_packets_are_observed);
    g_test_add_data_func("/observed/lte", "lte", test_packets_are_observed);
    g_test_add_data_func("/observed/5g", "5g", test_packets_are_observed);
    return g_test_run();
}
