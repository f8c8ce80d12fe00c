/* GTP-U and PFCP against bytes from the specifications and from Open5GS, and paths against sums done by hand. */
#include <math.h>

#include "base/clock.h"
#include "link/path.h"
#include "protocols/tls/scenario.h"
#include "wire/gtpu.h"
#include "wire/pfcp.h"

static GByteArray *from_hex(const char *text)
{
    GByteArray *bytes = g_byte_array_new();
    for (; g_ascii_isxdigit(text[0]); text += 2)
        put_number(bytes, (guint32)(g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1])), 1);
    return bytes;
}

static void test_gtpu(void)
{
    g_autoptr(GByteArray) written = g_byte_array_new(), expected = from_hex("34ff000a000003b1000000850110090061"
                                                                            "62");
    gtpu_write_pdu(written, 0x3b1, DIRECTION_UP, 9, cursor_over("ab", 2));
    g_assert_cmpmem(written->data, written->len, expected->data, expected->len);
    GtpuPacket packet;
    g_assert_true(gtpu_read(cursor_over_array(written), &packet));
    g_assert_cmpuint(packet.teid, ==, 0x3b1);
    g_assert_cmpmem(packet.payload.data, packet.payload.size, "ab", 2);
    for (guint size = 0; size < written->len; size++)
        g_assert_false(gtpu_read(cursor_over(written->data, size), &packet));
    written->data[12] = 0; /* an extension header of no length */
    g_assert_false(gtpu_read(cursor_over_array(written), &packet));
}

static void test_open5gs_response(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(SHARED_FOLDER "/captures/lab/open5gs_pfcp_exchange.hex", &text, NULL, NULL)) {
        g_test_skip("the public captures are not beside this checkout");
        return;
    }
    g_autoptr(GByteArray) bytes = from_hex(strstr(text, "< 2133") + 2);
    PfcpMessage message;
    g_assert_true(pfcp_read(cursor_over_array(bytes), &message));
    g_assert_cmpuint(message.sequence, ==, 2);
    g_assert_cmpuint(message.cause, ==, PFCP_ACCEPTED);
    g_assert_cmpuint(message.upf_seid, ==, 0x20);
    g_assert_cmpuint(message.uplink_teid, ==, 0x3b1);
    g_assert_cmpuint(message.uplink_address, ==, 0x0a170002);
    for (guint size = 0; size < bytes->len; size++)
        g_assert_false(pfcp_read(cursor_over(bytes->data, size), &message));
}

static Path new_path(const Links *links, Cell *cell, const char *link, GRand *random)
{
    cell->link = link;
    g_assert_true(path_complete_cell(links, cell, NULL));
    return path_new_client(links, cell, random);
}

/* At 12 Mb/s a full packet takes 1 ms, and the queue holds 1,000 behind the one that is being sent. */
static void test_rate_and_queue(void)
{
    g_autoptr(Links) links = links_load();
    Cell cell = cell_new(&tls_cell_type);
    Path path = new_path(links, &cell, "lte", NULL);
    for (gint64 i = 1; i <= 1001; i++)
        g_assert_cmpint(path_send(&path, DIRECTION_DOWN, 1500, 0), ==, (35 + i) * NS_PER_MS);
    g_assert_cmpint(path_send(&path, DIRECTION_DOWN, 1500, 0), ==, LINK_LOST);
    g_assert_cmpint(path_send(&path, DIRECTION_UP, 1500, 0), ==, 36 * NS_PER_MS);
}

static void test_loss_and_jitter(void)
{
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Cell cell = cell_new(&tls_cell_type);
    cell.delay_ns = 10 * NS_PER_MS;
    cell.jitter_ns = 4 * NS_PER_MS;
    cell.loss = 5;
    Path path = new_path(links, &cell, "localhost", random);
    gint64 lost = 0, least_ns = G_MAXINT64, most_ns = 0, last_ns = 0;
    for (gint64 now_ns = 0; now_ns < 20000 * NS_PER_MS; now_ns += NS_PER_MS) {
        gint64 arrival_ns = path_send(&path, DIRECTION_UP, 100, now_ns);
        lost += arrival_ns == LINK_LOST;
        if (arrival_ns == LINK_LOST)
            continue;
        g_assert_cmpint(arrival_ns, >=, last_ns);
        last_ns = arrival_ns;
        least_ns = MIN(least_ns, arrival_ns - now_ns);
        most_ns = MAX(most_ns, arrival_ns - now_ns);
    }
    g_assert_cmpfloat_with_epsilon(lost, 1000, 100);
    g_assert_cmpfloat_with_epsilon(least_ns, 6.5 * NS_PER_MS, 0.5 * NS_PER_MS);
    g_assert_cmpfloat_with_epsilon(most_ns, 13.9 * NS_PER_MS, 0.1 * NS_PER_MS);
}

static void test_wifi_rate_follows_signal(void)
{
    g_autoptr(Links) links = links_load();
    Cell good = cell_new(&tls_cell_type), poor = good;
    good.snr = 40;
    poor.snr = 3;
    g_assert_cmpfloat(new_path(links, &good, "wifi-5", NULL).radio.phy.rate_mbps, ==, 54);
    g_assert_cmpfloat(new_path(links, &poor, "wifi-5", NULL).radio.phy.rate_mbps, ==, 6);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/gtpu/pdu", test_gtpu);
    g_test_add_func("/pfcp/open5gs-response", test_open5gs_response);
    g_test_add_func("/path/rate-and-queue", test_rate_and_queue);
    g_test_add_func("/path/loss-and-jitter", test_loss_and_jitter);
    g_test_add_func("/path/wifi-rate", test_wifi_rate_follows_signal);
    return g_test_run();
}
