/* The link models against published tables, and against sums done by hand. */
#include <math.h>

#include "base/clock.h"
#include "link/link.h"
#include "protocols/eap/scenarios.h"

/* The rows of a public table, without its header; NULL, and the test skipped, where it is absent. */
static GPtrArray *read_reference(const char *name)
{
    g_autofree char *path = g_build_filename(SHARED_FOLDER, "reference", name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        g_test_skip("the public reference tables are not beside this checkout");
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines + 1; *line; line++)
        g_ptr_array_add(rows, g_strsplit(g_strstrip(*line), ",", -1));
    g_assert_cmpuint(rows->len, >, 5);
    return rows;
}

static double number(const char *text)
{
    return g_ascii_strtod(text, NULL);
}

static void test_airtime_ns3(void)
{
    g_autoptr(GPtrArray) rows = read_reference("wifi_duration_ns3.csv");
    for (guint i = 0; rows && i < rows->len; i++) {
        char **row = rows->pdata[i];
        PhyType dsss = g_str_equal(row[2], "SHORT") ? PHY_DSSS_SHORT_PREAMBLE : PHY_DSSS;
        PhyType type = g_str_equal(row[0], "Dsss") ? dsss : g_str_equal(row[0], "Ofdm") ? PHY_OFDM : PHY_ERP_OFDM;
        g_assert_cmpint(phy_airtime_ns((Phy){type, number(row[1])}, (gsize)number(row[3])), ==,
                        number(row[4]) * NS_PER_US);
    }
}

static void test_airtime_tshark(void)
{
    g_autoptr(GPtrArray) rows = read_reference("wifi_duration_tshark.csv");
    for (guint i = 0; rows && i < rows->len; i++) {
        char **row = rows->pdata[i];
        Phy phy = {number(row[2]) != 0 ? PHY_DSSS_SHORT_PREAMBLE : PHY_DSSS, number(row[1])};
        if (!phy_has_rate(phy))
            phy.type = number(row[0]) < 3000 ? PHY_ERP_OFDM : PHY_OFDM;
        double left_out_by_tshark_us = phy.type == PHY_ERP_OFDM ? 6 : 0;
        g_assert_cmpint(phy_airtime_ns(phy, (gsize)number(row[3])), ==,
                        (number(row[4]) + left_out_by_tshark_us) * NS_PER_US);
    }
}

static void test_frame_errors_ns3(void)
{
    g_autoptr(GPtrArray) rows = read_reference("wifi_nist_success_ns3.csv");
    for (guint i = 0; rows && i < rows->len; i++) {
        char **row = rows->pdata[i];
        double success =
            phy_success((Phy){PHY_OFDM, number(row[0])}, (gsize)number(row[2]), pow(10, number(row[1]) / 10));
        g_assert_cmpfloat_with_epsilon(success, number(row[3]), number(row[4]));
    }
}

static Link new_link(const Links *links, const char *name, double snr_db, GRand *random)
{
    Cell cell = cell_new(&wifi_cell_type);
    cell.link = name;
    cell.snr = snr_db;
    g_assert_true(links_complete_cell(links, &cell, NULL));
    return link_new_access(links, &cell, random);
}

/* A frame of 1,446 bytes lasts 1,952 µs at 6 Mb/s. The answer waits for SIFS, the ACK, AIFS and up to 3 slots. */
static void test_contention(void)
{
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint slots_seen = 0;
    for (int i = 0; i < 200; i++) {
        Link link = new_link(links, "wifi-5", 100, random);
        gint64 arrived_ns = link_send(&link, DIRECTION_DOWN, 1408, NS_PER_S);
        g_assert_cmpint(arrived_ns, ==, NS_PER_S + 1952 * NS_PER_US);
        gint64 wait_us = (link_send(&link, DIRECTION_UP, 1408, arrived_ns) - arrived_ns) / NS_PER_US - 1952;
        gint64 backoff_us = wait_us - (16 + 44) - (16 + 2 * 9);
        g_assert_cmpint(backoff_us % 9, ==, 0);
        slots_seen |= 1U << (backoff_us / 9);
    }
    g_assert_cmphex(slots_seen, ==, 0xf);
}

/* Under Rayleigh fading a try fails when the power is below the cliff, which for this frame is at 3.5 dB. */
static void test_fading(void)
{
    enum { FRAMES = 20000 };
    g_autoptr(Links) links = links_load();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Link link = new_link(links, "wifi-5", 3, random);
    for (gint64 i = 0; i < FRAMES; i++)
        link_send(&link, DIRECTION_DOWN, 1408, (i + 1) * NS_PER_S);
    double fails = 1 - exp(-pow(10, 0.35) / pow(10, 0.3));
    g_assert_cmpfloat_with_epsilon((double)link.lost / FRAMES, pow(fails, 7), 0.01);
    g_assert_cmpfloat_with_epsilon((double)link.retries / FRAMES, (1 - pow(fails, 7)) / (1 - fails) - 1, 0.08);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/link/airtime-ns3", test_airtime_ns3);
    g_test_add_func("/link/airtime-tshark", test_airtime_tshark);
    g_test_add_func("/link/frame-errors-ns3", test_frame_errors_ns3);
    g_test_add_func("/link/contention", test_contention);
    g_test_add_func("/link/fading", test_fading);
    return g_test_run();
}
