/* A kind that record/ and store/ have never heard of is stored and read back; and the table of kinds is consistent. */
#include <glib/gstdio.h>
#include <math.h>

#include "protocols/protocols.h"
#include "record/axes.h"
#include "store/store.h"

enum { AXIS_CIPHER };
enum { MEASURE_BANNER_NS = MEASURE_OWN };

static const Axis axes[] = {
    AXES_ALGORITHMS, {"cipher", OWN_TEXT(AXIS_CIPHER), AXIS_SOFTWARE, "cipher %"}, AXES_IP_PATH, {0}};
static const CellType toy = {.name = "toy", .axes = axes, .own_measures = (const char *const[]){"banner_ns", NULL}};
static const CellType *const with_toy[] = {&toy, NULL};

static void add_toy_run(const char *path)
{
    Cell cell = cell_new(&toy);
    cell.engine = cell.basis = "measured";
    cell.own[AXIS_CIPHER].text = "aes";
    cell.mtu = 1280;
    Sample sample = sample_new();
    sample.measures[MEASURE_TOTAL_NS] = 9;
    sample.measures[MEASURE_BANNER_NS] = 7;
    g_autoptr(Database) database = database_open(path, with_toy, TRUE, NULL);
    g_autoptr(json_t) provenance = json_object();
    store_add_sample(database, store_add_cell(database, store_add_run(database, "", provenance), &cell, 1), &toy,
                     &sample);
    g_assert_true(database_commit(database, NULL));
}

static void check_toy_run(const char *path, const CellType *const *types, const char *key, double banner_ns)
{
    g_autoptr(Database) database = database_open(path, types, FALSE, NULL);
    g_autoptr(Results) results = results_new();
    g_assert_true(store_read_results(database, 0, results, NULL));
    const Summary *summary = results->summaries->pdata[0];
    g_autofree char *read_key = cell_key(&summary->cell, AXIS_ANY);
    g_assert_cmpstr(read_key, ==, key);
    g_assert_cmpfloat(summary->measures[MEASURE_TOTAL_NS].median, ==, 9);
    g_assert_cmpfloat(fmax(summary->measures[MEASURE_BANNER_NS].median, UNMEASURED), ==, banner_ns);
}

static void test_new_kind(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "results.db", NULL);
    database_close(database_open(path, protocols_cell_types(), TRUE, NULL));
    add_toy_run(path);
    check_toy_run(path, with_toy, "toy\nmeasured\ncipher=aes\nmtu=1280", 7);
    check_toy_run(path, protocols_cell_types(), "toy\nmeasured\nmtu=1280\nother_axes=cipher aes", UNMEASURED);
    g_assert_cmpint(g_remove(path), ==, 0);
    g_assert_cmpint(g_rmdir(folder), ==, 0);
}

static void check_scenario(const Scenario *scenario)
{
    const CellType *type = scenario->type;
    Cell cell = cell_new(type);
    /* A gap in the positions would end the list early. */
    g_assert_true(protocols_find_scenario(type->name) == scenario);
    g_assert_null(measure_name(type, MEASURE_COUNT));
    for (const Axis *axis = type->axes; axis->name; axis++)
        g_assert_cmpuint(axis->offset, <, offsetof(Cell, own) + sizeof cell.own);
    g_assert_true(!cell_find_axis(&cell, "device") || scenario->describe_device);
}

static void test_table(void)
{
    for (const Protocol *protocol = protocols; protocol->name; protocol++)
        for (const Scenario *const *scenario = protocol->scenarios; scenario && *scenario; scenario++)
            check_scenario(*scenario);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/cell-type/new-kind", test_new_kind);
    g_test_add_func("/cell-type/table", test_table);
    return g_test_run();
}
