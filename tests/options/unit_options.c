/* What a new kind of experiment relies on: shared rows, rows of its own, and its protocol's names for algorithms. */
#include <math.h>

#include "options/options.h"

static const Option first_kind[] = {
    {.from = shared_options, .names = "kem suites mtu runs timeout seed json"},
    {.name = "timeout", .type = OPTION_DURATION, .fallback = "3s", .most = 1e10},
    {.name = "window", .type = OPTION_INTEGER, .most = 9, .topic = TOPIC_PATH},
    {0},
};

static const Option second_kind[] = {
    {.name = "sig", .type = OPTION_SIGNATURE, .flags = OPTION_LIST, .fallback = "own-sig", .words = "own-sig"},
    {.name = "kem", .type = OPTION_KEM, .flags = OPTION_LIST, .words = "own-kem other-kem"},
    {.from = shared_options, .names = "suites delay timeout"},
    {0},
};

static void expect_names(const Option *rows, const char *expected)
{
    g_autoptr(Options) options = options_new("kind", rows);
    g_autofree const char **names = options_names(options);
    g_autofree char *joined = g_strjoinv(" ", (char **)names);
    g_assert_cmpstr(joined, ==, expected);
}

static const Option *unite_kinds(void)
{
    static const Option *united;
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_ptr_array_add(tables, (gpointer)first_kind);
    g_ptr_array_add(tables, (gpointer)second_kind);
    return united = united ? united : option_table_unite(tables);
}

/* Returns the checked options with one flag, or NULL if it is refused. */
static Options *with_flag(const Option *rows, const char *name, const char *text)
{
    g_autoptr(Catalog) catalog = catalog_new(NULL, NULL);
    g_autoptr(Options) options = options_new("kind", rows);
    options_give(options, option_find(options->table, name), (Given){text, "flag", SOURCE_FLAG});
    return options_check(options, catalog, NULL, NULL) ? g_steal_pointer(&options) : NULL;
}

static void test_order(void)
{
    expect_names(first_kind, "kem suites mtu window runs timeout seed json");
    expect_names(unite_kinds(), "kem suites sig mtu window delay runs timeout seed json");
    g_assert_cmpstr(option_find(unite_kinds(), "timeout")->fallback, ==, "3s");
}

static void test_own_algorithms(void)
{
    g_autoptr(Options) list = with_flag(second_kind, "kem", "OTHER_KEM,x25519");
    g_assert_cmpstr(options_text(list, "sig"), ==, "own-sig");
    g_assert_cmpstr(options_text(list, "kem"), ==, "other-kem");
    g_assert_cmpstr(g_array_index(options_values(list, "kem"), Value, 1).text, ==, "X25519");
    g_autoptr(Options) suite = with_flag(second_kind, "suites", "own-sig/own-kem");
    g_assert_cmpstr(g_array_index(options_values(suite, "suites"), Value, 1).text, ==, "own-kem");
    g_autoptr(Options) study = with_flag(unite_kinds(), "kem", "own-kem");
    g_assert_nonnull(study);
    g_assert_null(with_flag(first_kind, "kem", "own-kem"));
    g_assert_null(with_flag(second_kind, "sig", "own-kem"));
}

static void test_binding(void)
{
    g_autoptr(Options) options = with_flag(first_kind, "json", "yes");
    const char *kem = NULL;
    const GArray *mtus = NULL;
    guint runs = 0, window = 1;
    gint64 timeout_ns = 0;
    double seed = 0;
    gboolean json = FALSE, are_runs_given = TRUE;
    OPTIONS_BIND(options, BIND("kem", kem), BIND("mtu", mtus), BIND("runs", runs), BIND("window", window),
                 BIND("timeout", timeout_ns), BIND("seed", seed), BIND("json", json),
                 BIND_GIVEN("runs", are_runs_given));
    const GArray *borrowed = options_values(options, "runs");
    g_assert_true(options_check(options, NULL, NULL, NULL));
    g_assert_true(options_values(options, "runs") == borrowed);
    g_assert_cmpstr(kem, ==, "X25519MLKEM768");
    g_assert_cmpuint(mtus->len, ==, 0);
    g_assert_cmpuint(runs, ==, 30);
    g_assert_cmpuint(window, ==, 0);
    g_assert_cmpint(timeout_ns, ==, 3000000000);
    g_assert_true(isnan(seed) && json && !are_runs_given);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/options/order", test_order);
    g_test_add_func("/options/own-algorithms", test_own_algorithms);
    g_test_add_func("/options/binding", test_binding);
    return g_test_run();
}
