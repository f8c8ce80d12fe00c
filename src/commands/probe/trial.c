#include "commands/probe/trial.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "output/findings.h"

/* The limit for one probe, whatever the server does. */
enum { MOST_HANDSHAKES = 200 };

static const char *const answer_names[] = {"not tested", "refused", "accepted", "selected", NULL};

static void report_progress(Probe *probe)
{
    enum { USUAL_HANDSHAKES = 45, FEWEST_LEFT = 3 };
    guint done = probe->handshakes, planned = MAX(USUAL_HANDSHAKES, done + FEWEST_LEFT);
    double each_s = (double)(clock_now_ns() - probe->bar.began_ns) / NS_PER_S / done;
    progress_bar_draw(&(Progress){done, planned, each_s * (planned - done)}, &probe->bar);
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

void probe_note(Probe *probe, const char *id, Severity severity, const char *message, const char *fix)
{
    findings_note(probe->results->findings, id, severity, probe->target->settings.address, message, fix);
}

void probe_set_failure(Probe *probe, Failure failure)
{
    if (json_is_null(json_at(probe->facts, "failure")))
        json_set_at(probe->facts, "failure", failure_to_json(&failure));
}

void probe_note_failure(Probe *probe, Failure failure)
{
    probe_note(probe, failure.id, SEVERITY_HIGH, failure.message, failure.fix);
    probe_set_failure(probe, failure);
}

Conversation *probe_converse(Probe *probe, const SupplicantSettings *attempt, GError **error)
{
    if (probe->handshakes++ == MOST_HANDSHAKES)
        return error_fault_null(error, "the probe stops after %d handshakes. Name fewer key exchanges with --kem.",
                                MOST_HANDSHAKES);
    gint64 until_ns = clock_now_ns() + (probe->handshakes > 1 ? probe->settings->pace_ns : 0);
    while (clock_now_ns() < until_ns && interrupt_check(NULL))
        client_turn(probe->client, until_ns);
    Conversation *conversation = client_converse(probe->client, attempt, error);
    if (!conversation)
        return NULL;
    probe->unanswered += attempt->stop_at != STOP_AT_VERDICT && conversation->failure.id &&
                         !conversation->trace.rejected && !conversation->trace.tls.alert &&
                         !conversation->supplicant.complaint && !probe_was_cut(conversation);
    if (probe_was_cut(conversation) && attempt->stop_at == STOP_AT_CERTIFICATE && !probe->cut.id) {
        probe->cut = conversation->failure;
        probe->cut_version = conversation->trace.tls.version;
    }
    if (!probe->legacy_version && conversation->trace.tls.legacy_renegotiation)
        probe->legacy_version = conversation->trace.tls.version;
    report_progress(probe);
    return conversation;
}

void probe_answer(Probe *probe, const char *part, const char *name, const char *family, Answer answer)
{
    json_array_append_new(probe->answers, json_pack("{ss so so ss}", "part", part, "name", json_text(name), "family",
                                                    json_text(family), "answer", answer_names[answer]));
}

gboolean probe_accepts(const Probe *probe, const char *part, const char *value)
{
    for (gsize i = 0; i < json_array_size(probe->answers); i++) {
        const json_t *answer = json_array_get(probe->answers, i);
        if (g_str_equal(json_text_at(answer, "part"), part) &&
            g_strv_contains(answer_names + ANSWER_ACCEPTED, json_text_at(answer, "answer")) &&
            (!g_strcmp0(json_text_at(answer, "name"), value) || !g_strcmp0(json_text_at(answer, "family"), value)))
            return TRUE;
    }
    return FALSE;
}
