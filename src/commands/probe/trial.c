#include "commands/probe/trial.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "record/cell.h"

/* Classical ones that the catalog lacks, and that a server may have alone. OpenSSL passes over any that it lacks too.
 */
#define FURTHER_GROUPS                                                                                                 \
    ":?x448:?ffdhe2048:?ffdhe3072:?ffdhe4096:?ffdhe6144:?ffdhe8192:?brainpoolP256r1:?brainpoolP384r1:?"                \
    "brainpoolP512r1:?brainpoolP256r1tls13:?brainpoolP384r1tls13:?brainpoolP512r1tls13"

static const char *const answer_names[] = {"not tested", "refused", "accepted", "selected"};

static void report_progress(const Probe *probe)
{
    enum { USUAL_HANDSHAKES = 45, FEWEST_LEFT = 3 };
    guint done = probe->handshakes, planned = MAX(USUAL_HANDSHAKES, done + FEWEST_LEFT);
    double each_s = (double)(clock_now_ns() - probe->began_ns) / NS_PER_S / done;
    probe->report(&(Progress){done, planned, each_s * (planned - done)}, probe->report_data);
}

gboolean probe_give_up(const Probe *probe, const Failure *failure, GError **error)
{
    const char *by = failure->by ? intern_printf(", by %s", failed_by_names[failure->by]) : "";
    return error_fault(error, "%s: %s%s: %s %s", probe->target->settings.address, failure->id, by, failure->message,
                       failure->fix);
}

gboolean probe_was_cut(const Conversation *conversation)
{
    return g_strcmp0(conversation->failure.id, FAILURE_FLIGHT_CUT) == 0;
}

void probe_set_failure(Probe *probe, Failure failure)
{
    if (json_is_null(json_object_get(probe->facts, "failure")))
        json_object_set_new(probe->facts, "failure",
                            json_pack("{ss so so so}", "id", failure.id, "message", json_text(failure.message), "fix",
                                      json_text(failure.fix), "by", json_text(failed_by_names[failure.by])));
}

void probe_note_failure(Probe *probe, Failure failure)
{
    findings_add(probe->findings,
                 (Finding){failure.id, SEVERITY_HIGH, probe->target->settings.address, failure.message, failure.fix});
    probe_set_failure(probe, failure);
}

Conversation *probe_converse(Probe *probe, const SupplicantSettings *attempt, GError **error)
{
    if (probe->handshakes++ == PROBE_MOST_HANDSHAKES) {
        (void)error_fault(error, "the probe stops after %d handshakes. Name fewer key exchanges with --kem.",
                          PROBE_MOST_HANDSHAKES);
        return NULL;
    }
    gint64 until_ns = clock_now_ns() + (probe->handshakes > 1 ? probe->pace_ns : 0);
    while (clock_now_ns() < until_ns && interrupt_check(NULL))
        client_turn(probe->client, until_ns);
    Conversation *conversation = client_converse(probe->client, attempt, error);
    if (!conversation)
        return NULL;
    probe->unanswered += attempt->reach != REACH_VERDICT && conversation->failure.id && !conversation->trace.rejected &&
                         !conversation->trace.tls.alert && !conversation->supplicant.complaint &&
                         !probe_was_cut(conversation);
    if (probe_was_cut(conversation) && attempt->reach == REACH_CERTIFICATE && !probe->cut.id) {
        probe->cut = conversation->failure;
        probe->cut_version = conversation->trace.tls.version;
    }
    if (!probe->legacy_version && conversation->trace.tls.legacy_renegotiation)
        probe->legacy_version = conversation->trace.tls.version;
    report_progress(probe);
    return conversation;
}

Conversation *probe_partial_handshake(Probe *probe, SSL_CTX *tls_context, GError **error)
{
    SupplicantSettings attempt = target_plan(probe->target, probe->method, tls_context);
    attempt.reach = REACH_CERTIFICATE;
    attempt.account.password = "";
    return probe_converse(probe, &attempt, error);
}

Answer probe_answer_for_failure(const Conversation *conversation)
{
    const EapTrace *trace = &conversation->trace;
    if (trace->tls.alert)
        return trace->tls.alert_direction == DIRECTION_DOWN ? ANSWER_REFUSED : ANSWER_NOT_TESTED;
    /* A reject after the server's hello has another cause, such as a flight that is too large. */
    return g_strcmp0(conversation->failure.id, FAILURE_HELLO_REFUSED) == 0 ? ANSWER_REFUSED : ANSWER_NOT_TESTED;
}

void probe_answer(Probe *probe, const char *part, const char *name, const char *family, Answer answer)
{
    json_array_append_new(probe->answers, json_pack("{ss so so ss}", "part", part, "name", json_text(name), "family",
                                                    json_text(family), "answer", answer_names[answer]));
}

static gboolean has_text(const json_t *object, const char *field, const char *value)
{
    return g_strcmp0(json_string_value(json_object_get(object, field)), value) == 0;
}

gboolean probe_accepts(const Probe *probe, const char *part, const char *field, const char *value)
{
    for (gsize i = 0; i < json_array_size(probe->answers); i++) {
        const json_t *answer = json_array_get(probe->answers, i);
        if (has_text(answer, "part", part) && has_text(answer, field, value) &&
            (has_text(answer, "answer", answer_names[ANSWER_ACCEPTED]) ||
             has_text(answer, "answer", answer_names[ANSWER_SELECTED])))
            return TRUE;
    }
    return FALSE;
}

SSL_CTX *probe_new_offer(const Probe *probe, const GPtrArray *groups, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = target_new_context(probe->target, probe->method, FALSE, error);
    if (!tls_context)
        return NULL;
    SSL_CTX_set_security_level(tls_context, 0);
    SSL_CTX_set_options(tls_context, SSL_OP_LEGACY_SERVER_CONNECT);
    SSL_CTX_set_min_proto_version(tls_context, TLS1_VERSION);
    return probe_limit_offer(probe, tls_context, groups, error) ? g_steal_pointer(&tls_context) : NULL;
}

gboolean probe_limit_offer(const Probe *probe, SSL_CTX *tls_context, const GPtrArray *groups, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const Algorithm *group = groups->pdata[i];
        gboolean has_share = i == 0 || g_str_equal(group->name, "X25519");
        g_string_append_printf(list, "%s%s%s", i ? ":" : "", has_share ? "*" : "", group->tls_name);
    }
    if (groups == probe->groups)
        g_string_append(list, FURTHER_GROUPS);
    SSL_CTX_set_max_proto_version(tls_context, probe->highest_version);
    return SSL_CTX_set1_groups_list(tls_context, list->str) || error_openssl(error, "cannot offer these key exchanges");
}
