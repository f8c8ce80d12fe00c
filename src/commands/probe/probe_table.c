/* A probe's answers as text. */
#include "base/units.h"
#include "commands/probe/probe.h"

enum { LABEL_COLUMNS = 14, MOST_NAMES = 8 };

static const char *text_at(const json_t *object, const char *field)
{
    const char *text = json_text_at(object, field);
    return text ? text : "unknown";
}

static const char *count_at(const json_t *object, const char *field)
{
    return units_grouped(json_integer_value(json_at(object, field)));
}

static void print_line(GString *out, const char *label, const char *text)
{
    text_wrap(out, intern_printf("%-*s", LABEL_COLUMNS, label), LABEL_COLUMNS, text);
}

static gboolean is_answer(const json_t *answer, const char *part, const char *verdict)
{
    return g_str_equal(text_at(answer, "part"), part) && g_str_equal(text_at(answer, "answer"), verdict);
}

static gboolean is_post_quantum(const json_t *answer)
{
    return g_str_equal(text_at(answer, "family"), "pq") || g_str_equal(text_at(answer, "family"), "hybrid");
}

/* Where `is_brief`, more than a few post-quantum ones are only counted. */
static char *list_names(const json_t *answers, const char *part, const char *verdict, gboolean is_brief)
{
    guint count = 0, total = 0;
    for (gsize i = 0; i < json_array_size(answers); i++) {
        const json_t *answer = json_array_get(answers, i);
        total += is_post_quantum(answer) && g_str_equal(text_at(answer, "part"), part);
        count += is_post_quantum(answer) && is_answer(answer, part, verdict);
    }
    is_brief = is_brief && count > MOST_NAMES;
    GString *names = g_string_new(NULL);
    if (is_brief)
        g_string_append_printf(names, "%s%u post-quantum and hybrid ones", count == total ? "all " : "", count);
    for (gsize i = 0; i < json_array_size(answers); i++) {
        const json_t *answer = json_array_get(answers, i);
        if (is_answer(answer, part, verdict) && !(is_brief && is_post_quantum(answer)))
            list_append(names, ", ", text_at(answer, "name"));
    }
    return g_string_free(names, FALSE);
}

static void print_part(const json_t *answers, const char *part, const char *label, GString *out)
{
    static const struct {
        const char *name;
        gboolean is_brief;
    } verdicts[] = {{"selected"}, {"accepted"}, {"refused", TRUE}, {"not tested", TRUE}};
    for (gsize i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        g_autofree char *names = list_names(answers, part, verdicts[i].name, verdicts[i].is_brief);
        if (!*names)
            continue;
        const char *start = intern_printf("%-*s%s: ", LABEL_COLUMNS, label, verdicts[i].name);
        text_wrap(out, start, (guint)strlen(start), names);
        label = "";
    }
}

static const char *describe_larger_flights(const json_t *flight)
{
    if (!json_is_null(json_at(flight, "refused")))
        return intern_printf("%s are not", count_at(flight, "refused"));
    return json_is_null(json_at(flight, "how")) ? "no limit was found"
                                                : intern_printf("more could not be tested. %s", text_at(flight, "how"));
}

static const char *describe_chain(const json_t *facts, gboolean has_chain)
{
    const json_t *verified = json_at(facts, "verified");
    if (!has_chain)
        return "not checked: the server's flight did not arrive whole";
    if (!json_is_true(verified))
        return json_is_null(verified) ? "not checked: that takes --ca and --server-name" : "DOES NOT VERIFY";
    return json_is_true(json_at(facts, "name_checked"))
               ? "verifies, and so does its name"
               : "leads to the root; its name was not checked, which takes --server-name";
}

static void print_login(const json_t *login, GString *out)
{
    const json_t *resumes = json_at(login, "resumes"), *flight = json_at(login, "client_flight_bytes");
    print_line(out, "Log-in",
               json_is_null(login) ? "not tested: it takes credentials, and a server that verifies"
               : json_is_true(json_at(login, "accepted"))
                   ? intern_printf("accepted after %s round trips, with the right keys", count_at(login, "round_trips"))
                   : intern_printf("fails: %s", text_at(login, "failure")));
    if (json_is_boolean(resumes))
        print_line(out, "Resumption",
                   json_is_false(resumes)                           ? "no"
                   : json_is_false(json_at(login, "resumes_again")) ? "yes, but not twice in a row"
                                                                    : "yes");
    if (json_is_object(flight))
        print_line(out, "Client flight",
                   intern_printf("%s bytes are taken; %s", count_at(flight, "taken"), describe_larger_flights(flight)));
}

void probe_table_print(const json_t *fields, GString *out)
{
    static const char *const parts[][2] = {{"method", "EAP methods"},
                                           {"tls", "TLS versions"},
                                           {"kem", "Key exchange"},
                                           {"sig", "Signatures"},
                                           {"cipher", "Ciphers"}};
    const json_t *facts = json_at(fields, "probe");
    text_paragraph(out,
                   "%s over %s. Basis: measured, in %s handshakes. \"selected\" is its pick from an offer of "
                   "everything; \"accepted\" it takes when nothing that it likes better is offered.",
                   text_at(facts, "target"), text_at(facts, "transport"), count_at(facts, "handshakes"));
    g_string_append_c(out, '\n');
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        print_part(json_at(fields, "answers"), parts[i][0], parts[i][1], out);
    const char *failure = json_text_at(facts, "failure.id"), *by = json_text_at(facts, "failure.by");
    if (failure)
        print_line(out, "Result", intern_printf("FAILS: %s%s%s", failure, by ? ", by " : "", by ? by : ""));
    if (json_is_null(json_at(facts, "negotiated")))
        return;
    print_line(out, "Chain", describe_chain(facts, json_array_size(json_at(fields, "certificates")) > 0));
    print_line(out, "Server flight",
               intern_printf("%s bytes, in %s", count_at(facts, "server_flight_bytes"),
                             json_is_null(json_at(facts, "fragment_bytes"))
                                 ? "one packet"
                                 : intern_printf("EAP packets of %s", count_at(facts, "fragment_bytes"))));
    print_login(json_at(facts, "login"), out);
}
