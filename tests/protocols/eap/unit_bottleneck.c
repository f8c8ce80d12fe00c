/* What a load's figures are said to show, at the edges that no real run meets on demand. */
#include "base/clock.h"
#include "protocols/eap/load/bottleneck.h"

static char *name_findings(const Trial *trial)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    GString *ids = g_string_new(NULL);
    bottleneck_note(trial, "a cell", findings);
    for (guint i = 0; i < findings->len; i++)
        g_string_append_printf(ids, "%s%s", i ? " " : "", g_array_index(findings, Finding, i).id);
    return g_string_free(ids, FALSE);
}

/* Each trial lasts 100 ms. */
static void test_generator(void)
{
    static const struct {
        guint most_open, held_back;
        gint64 idle_ms, starved_ms, client_ms, server_ms;
        const char *bottleneck, *findings;
    } cases[] = {
        {16, 0, 5, 0, 1200, 400, "generator", "generator-bound"},
        {16, 0, 5, 0, 400, 1200, NULL, ""},
        {1, 0, 5, 0, 95, 5, NULL, ""},
        {16, 0, 30, 0, 1200, 400, NULL, "generator-queue"},
        {16, 0, 30, 0, 80, 40, NULL, ""},
        {16, 9, 30, 0, 1200, 400, NULL, "arrivals-held-back"},
        {16, 0, 30, 11, 400, 1200, NULL, "machine-busy"},
        {16, 0, 30, 9, 400, 1200, NULL, ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Trial trial = {.most_open = cases[i].most_open,
                       .held_back = cases[i].held_back,
                       .wall_ns = 100 * NS_PER_MS,
                       .idle_ns = cases[i].idle_ms * NS_PER_MS,
                       .starved_ns = cases[i].starved_ms * NS_PER_MS,
                       .client_ns = cases[i].client_ms * NS_PER_MS,
                       .server_ns = cases[i].server_ms * NS_PER_MS};
        g_autofree char *findings = name_findings(&trial);
        g_assert_cmpstr(bottleneck_name(&trial), ==, cases[i].bottleneck);
        g_assert_cmpstr(findings, ==, cases[i].findings);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bottleneck/generator", test_generator);
    return g_test_run();
}
