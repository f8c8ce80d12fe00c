#include "commands/advise/ranking.h"

#include "base/units.h"
#include "commands/check/headline.h"

/* More names than this under one reason are counted. */
enum { MOST_NAMES = 8 };

static const char *kilobytes(const TableRow *row)
{
    return text_figure(json_number_at(row->json, "bytes") * 1e-3, 1);
}

static const char *marks(const TableRow *row)
{
    return intern_printf("%s%s", json_is_true(json_at(row->json, "pareto")) ? "*" : " ",
                         json_is_true(json_at(row->json, "needs_provider")) ? "!" : "");
}

static const Column columns[] = {
    {"signature/key exchange", ALIGN_LEFT, .path = "suite"},
    {"rank", .path = "rank"},
    {"level", .path = "nist_level"},
    {"trips", .path = "round_trips"},
    {"kB", .text = kilobytes},
    {"median", .path = "median_ms", .decimals = 1},
    {"p95", .path = "p95_ms", .decimals = 1},
    {"basis", ALIGN_LEFT, .path = "basis"},
    {"", ALIGN_LEFT, .text = marks},
    {0},
};

static void add_ranked(Document *document, const json_t *suites, guint top)
{
    document_begin(document, &(Section){.columns = columns});
    guint hidden = 0;
    for (gsize i = 0; json_is_integer(json_object_get(json_array_get(suites, i), "rank")); i++) {
        json_t *suite = json_array_get(suites, i);
        if (i < top || json_is_true(json_at(suite, "pareto")))
            document_add_row(document, json_incref(suite));
        else
            hidden++;
    }
    GString *out = document_text(document);
    text_paragraph(out,
                   "Times in ms. * Pareto front of time, bytes, level and stock OpenSSL. ! Needs the pqtoll provider.");
    if (hidden > 0)
        g_string_append_printf(out, "%s more get through; --top or --csv shows them.\n", units_grouped(hidden));
}

/* An algorithm that is out is named once under its reason. Other suites are gathered by cause, and by signature. */
static json_t *gather_reasons(const json_t *suites)
{
    json_t *reasons = json_object();
    for (gsize i = 0; i < json_array_size(suites); i++) {
        const json_t *suite = json_array_get(suites, i), *why = json_object_get(suite, "out");
        const char *algorithm = json_text_at(why, "algorithm"), *key = json_text_at(why, algorithm ? "message" : "id");
        if (!key)
            continue;
        if (!json_object_get(reasons, key))
            json_object_set_new(reasons, key, json_pack("{sO s{}}", "first", suite, "names"));
        json_t *names = json_object_get(json_object_get(reasons, key), "names");
        const char *name = algorithm ? algorithm : json_text_at(suite, "sig");
        if (!json_object_get(names, name))
            json_object_set_new(names, name, json_array());
        json_array_append(json_object_get(names, name), json_object_get(suite, "kem"));
    }
    return reasons;
}

static void print_reason(const json_t *reason, GString *out)
{
    const json_t *first = json_object_get(reason, "first"), *why = json_object_get(first, "out"), *kems = NULL;
    gboolean is_of_algorithm = json_text_at(why, "algorithm") != NULL;
    g_autoptr(GString) line = g_string_new(NULL);
    const char *name = NULL;
    gsize count = 0, names = 0;
    json_object_foreach (json_object_get(reason, "names"), name, kems) {
        if (names++ < MOST_NAMES)
            g_string_append_printf(line, "%s%s", line->len ? ", " : "", name);
        count += json_array_size(kems);
    }
    if (names > MOST_NAMES)
        g_string_append_printf(line, " and %zu more", names - MOST_NAMES);
    if (!is_of_algorithm && count == 1)
        g_string_assign(line, json_text_at(first, "suite"));
    else if (!is_of_algorithm)
        g_string_append_printf(line, ", in %zu suites such as %s", count, json_text_at(first, "suite"));
    text_wrap(out, "  ", 6,
              intern_printf("%s: %s: %s", json_text_at(why, "id"), line->str, json_text_at(why, "message")));
}

static void print_out(const json_t *suites, GString *out)
{
    g_autoptr(json_t) reasons = gather_reasons(suites);
    g_string_append(out, json_object_size(reasons) ? "\nOut (--csv gives each suite's own reason):\n" : "");
    for (void *at = json_object_iter(reasons); at; at = json_object_iter_next(reasons, at))
        print_reason(json_object_iter_value(at), out);
}

/* The winner is the first choice outright only where nothing that is unknown could stop it. */
static void print_winner(const json_t *winner, GString *out)
{
    const json_t *unknowns = json_object_get(winner, "unknown"), *more_cas = json_object_get(winner, "more_cas_fit");
    gboolean may_fail = json_is_true(json_object_get(winner, "fails_with_issuer"));
    g_autoptr(GString) line = g_string_new(may_fail                        ? "First choice, which MAY FAIL"
                                           : json_array_size(unknowns) > 0 ? "First choice, with support UNKNOWN"
                                                                           : "First choice");
    g_string_append_printf(line, ": %s, %s ms and %s round trips (%s), %s.", json_text_at(winner, "suite"),
                           text_figure(json_number_at(winner, "median_ms"), 1),
                           text_figure(json_number_at(winner, "round_trips"), 0), json_text_at(winner, "basis"),
                           json_is_true(json_object_get(winner, "needs_provider"))
                               ? "for trials only"
                               : "the fastest on stock OpenSSL 3.5");
    for (gsize i = 0; i < json_array_size(unknowns); i++)
        g_string_append_printf(line, " Not known: %s (%s).", json_text_at(json_array_get(unknowns, i), "what"),
                               json_text_at(json_array_get(unknowns, i), "party"));
    if (json_is_integer(more_cas))
        g_string_append_printf(line, " %s", headline_on_open_chain((int)json_integer_value(more_cas)));
    text_wrap(out, "", 0, line->str);
}

void ranking_add(Document *document, guint top)
{
    GString *out = document_text(document);
    const json_t *advice = document->fields;
    const json_t *winner = json_object_get(advice, "winner"), *steps = json_object_get(advice, "migration");
    text_paragraph(out, "For %s.", json_text_at(advice, "conditions"));
    text_paragraph(out, "Required: %s.", json_text_at(advice, "requirements"));
    if (json_is_object(winner)) {
        print_winner(winner, out);
        g_string_append_c(out, '\n');
        add_ranked(document, json_object_get(advice, "suites"), top);
    }
    print_out(json_object_get(advice, "suites"), out);
    if (json_array_size(steps) > 0)
        g_string_append(out,
                        "\nMigration, the most urgent first (\"pqtoll audit\" says which steps you still need):\n");
    for (gsize i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        text_wrap(out, intern_printf("%4zu. ", i + 1), 6,
                  intern_printf("[%s, effort %s] %s", json_text_at(step, "severity"), json_text_at(step, "effort"),
                                json_text_at(step, "action")));
        text_wrap(out, "      Locks out: ", 6, json_text_at(step, "locks_out"));
        text_wrap(out, "      To go back: ", 6, json_text_at(step, "undo"));
    }
}
