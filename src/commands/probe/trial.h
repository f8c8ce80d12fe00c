/* What the parts of a probe share: the target, the paced handshakes with it, and the answers so far. */
#pragma once

#include "protocols/eap/load/client.h"
#include "study/runner.h"

/* Whatever the server does, a probe makes no more. */
enum { PROBE_MOST_HANDSHAKES = 200 };

typedef enum {
    ANSWER_NOT_TESTED,
    ANSWER_REFUSED,
    ANSWER_ACCEPTED, /* when the client offers nothing that the server likes better */
    ANSWER_SELECTED, /* from an offer of everything */
} Answer;

typedef struct {
    RunContext *context;
    const Target *target;
    Client *client;
    gint64 pace_ns;
    guint handshakes;
    Method method;
    json_t *facts;
    json_t *answers;
    GArray *findings;
    ProgressReport report;
    gpointer report_data;
    gint64 began_ns;
    GPtrArray *groups;       /* of Algorithm: what an offer of everything holds */
    guint unanswered;        /* handshakes without credentials that ended in silence */
    guint16 legacy_version;  /* of the first ServerHello that lacked renegotiation_info; else 0 */
    guint16 highest_version; /* 0, unless the server fails every hello with a higher one */
    Failure cut;             /* the first flight of the server that was cut, or zeros */
    guint16 cut_version;
    gboolean has_verdict; /* on the chain */
} Probe;

/* One conversation, after the pause. The caller owns it. */
Conversation *probe_converse(Probe *probe, const SupplicantSettings *plan, GError **error);

/* The same as far as the server's certificate, with this context. */
Conversation *probe_glance(Probe *probe, SSL_CTX *tls_context, GError **error);

/* For a conversation that did not get what it offered: refused only where the server said so. */
Answer probe_judge_failure(const Conversation *conversation);

/* Makes it the probe's "failure", where that has none yet. The second makes it a finding too. */
void probe_set_failure(Probe *probe, Failure failure);
void probe_note_failure(Probe *probe, Failure failure);

/* Sets the error, and gives FALSE. */
gboolean probe_give_up(const Probe *probe, const Failure *failure, GError **error);

gboolean probe_was_cut(const Conversation *conversation);

/* `part` is "method", "tls", "kem", "sig" or "cipher". `family` may be NULL. */
void probe_answer(Probe *probe, const char *part, const char *name, const char *family, Answer answer);

/* Whether a selected or accepted answer of this part has that value in that field. */
gboolean probe_takes(const Probe *probe, const char *part, const char *field, const char *value);

/* A context that offers every version and group, with the key shares of OpenSSL 3.5's default. It goes on with a
 * server that lacks secure renegotiation, so it must send no credentials. `groups` is an array of
 * Algorithm. */
SSL_CTX *probe_new_offer(const Probe *probe, const GPtrArray *groups, GError **error);

/* To these groups, and the probe's highest version. */
MUST_USE gboolean probe_limit_offer(const Probe *probe, SSL_CTX *tls_context, const GPtrArray *groups, GError **error);

/* A glance with an offer of everything, or with the most that the server answers. It sets the probe's groups. */
Conversation *probe_first_handshake(Probe *probe, GError **error);

/* `first` is a glance with an offer of everything, and `named` the groups to ask about. */
MUST_USE gboolean probe_offers(Probe *probe, const GPtrArray *named, const Conversation *first, GError **error);

/* With credentials. Gives the object for "login". */
json_t *probe_log_in(Probe *probe, GError **error);

/* `chain` is the server's, or NULL. */
MUST_USE gboolean probe_note_risks(Probe *probe, const GPtrArray *chain, GError **error);
