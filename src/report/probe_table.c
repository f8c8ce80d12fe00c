#include "report/probe_table.h"

#include "base/units.h"
#include "record/finding.h"
#include "report/text.h"

enum { LABEL_COLUMNS = 14, MOST_NAMES = 8 };

static const char *text_at(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "unknown";
}

static const char *count_at(const json_t *object, const char *field)
{
    return units_grouped(json_integer_value(json_object_get(object, field)));
}

static void print_line(GString *out, const char *label, const char *text)
{
    text_wrap(out, intern_printf("%-*s", LABEL_COLUMNS, label), LABEL_COLUMNS, text);
}

static void print_part(const json_t *answers, const char *part, const char *label, GString *out)
{
    static const char *const verdicts[] = {"selected", "accepted", "refused", "not tested"};
    for (gsize verdict = 0; verdict < G_N_ELEMENTS(verdicts); verdict++) {
        g_autoptr(GString) names = g_string_new(NULL);
        guint count = 0;
        for (gsize i = 0; i < json_array_size(answers); i++) {
            const json_t *answer = json_array_get(answers, i);
            if (g_str_equal(text_at(answer, "part"), part) &&
                g_str_equal(text_at(answer, "answer"), verdicts[verdict]) && (count++ < MOST_NAMES || verdict < 2))
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", text_at(answer, "name"));
        }
        if (count > MOST_NAMES && verdict >= 2)
            g_string_append_printf(names, " and %u more", count - MOST_NAMES);
        if (count > 0)
            print_line(out, label, intern_printf("%s: %s", verdicts[verdict], names->str));
        label = count > 0 ? "" : label;
    }
}

static void print_login(const json_t *login, GString *out)
{
    const json_t *resumes = json_object_get(login, "resumes"), *flight = json_object_get(login, "client_flight_bytes");
    print_line(out, "Log-in",
               json_is_null(login) ? "not tested: it takes credentials, and a server that verifies"
               : json_is_true(json_object_get(login, "accepted"))
                   ? intern_printf("accepted after %s round trips, with the right keys", count_at(login, "round_trips"))
                   : intern_printf("fails: %s", text_at(login, "failure")));
    if (json_is_boolean(resumes))
        print_line(out, "Resumption",
                   json_is_false(resumes)                                   ? "no"
                   : json_is_false(json_object_get(login, "resumes_again")) ? "yes, but not twice in a row"
                                                                            : "yes");
    if (json_is_object(flight))
        print_line(out, "Client flight",
                   intern_printf("%s bytes are taken; %s", count_at(flight, "taken"),
                                 json_is_null(json_object_get(flight, "refused"))
                                     ? "no limit was found"
                                     : intern_printf("%s are not", count_at(flight, "refused"))));
}

void probe_table_print(const json_t *fields, GString *out)
{
    static const char *const parts[][2] = {{"method", "EAP methods"},
                                           {"tls", "TLS versions"},
                                           {"kem", "Key exchange"},
                                           {"sig", "Signatures"},
                                           {"cipher", "Ciphers"}};
    const json_t *facts = json_object_get(fields, "probe"), *verified = json_object_get(facts, "verified");
    text_wrap(out, "", 0,
              intern_printf("%s over %s. Basis: measured, in %s handshakes. \"selected\" is its pick from an offer of "
                            "everything; \"accepted\" it takes when nothing that it likes better is offered.",
                            text_at(facts, "target"), text_at(facts, "transport"), count_at(facts, "handshakes")));
    g_string_append_c(out, '\n');
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        print_part(json_object_get(fields, "answers"), parts[i][0], parts[i][1], out);
    if (json_is_null(json_object_get(facts, "negotiated")))
        return;
    print_line(out, "Chain",
               json_is_null(verified)   ? "not verified"
               : json_is_true(verified) ? "verifies"
                                        : "DOES NOT VERIFY");
    print_line(out, "Server flight",
               intern_printf("%s bytes, in %s", count_at(facts, "server_flight_bytes"),
                             json_is_null(json_object_get(facts, "fragment_bytes"))
                                 ? "one packet"
                                 : intern_printf("EAP packets of %s", count_at(facts, "fragment_bytes"))));
    print_login(json_object_get(facts, "login"), out);
}
