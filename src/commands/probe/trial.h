/* What the parts of a probe share: the target, the paced handshakes with it, and the answers so far. */
#pragma once

#include "protocols/eap/load/client.h"
#include "study/runner.h"

/* The limit for one probe, whatever the server does. */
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

/* Waits for --pace, then runs one EAP conversation. The caller owns the result. */
Conversation *probe_converse(Probe *probe, const SupplicantSettings *attempt, GError **error);

/* The same, but stops after the server's certificate, and sends no credentials. */
Conversation *probe_partial_handshake(Probe *probe, SSL_CTX *tls_context, GError **error);

/* Returns the answer for an offer that failed: refused if the server said so, else not tested. */
Answer probe_answer_for_failure(const Conversation *conversation);

/* Each sets the probe's "failure", unless it has one. The second also adds a finding. */
void probe_set_failure(Probe *probe, Failure failure);
void probe_note_failure(Probe *probe, Failure failure);

/* Sets the error, and returns FALSE. */
gboolean probe_give_up(const Probe *probe, const Failure *failure, GError **error);

/* True if the server's flight ended early. */
gboolean probe_was_cut(const Conversation *conversation);

/* Records an answer. `part` is "method", "tls", "kem", "sig" or "cipher". `family` may be NULL. */
void probe_answer(Probe *probe, const char *part, const char *name, const char *family, Answer answer);

/* True if the server selected or accepted something of `part` whose `field` is `value`. */
gboolean probe_accepts(const Probe *probe, const char *part, const char *field, const char *value);

/* Returns a context that offers every version and `groups` (of Algorithm), with the key shares of OpenSSL 3.5's
 * default. It accepts a server without secure renegotiation, so it must send no credentials. */
SSL_CTX *probe_new_offer(const Probe *probe, const GPtrArray *groups, GError **error);

/* Limits `tls_context` to `groups` and the probe's highest version. */
MUST_USE gboolean probe_limit_offer(const Probe *probe, SSL_CTX *tls_context, const GPtrArray *groups, GError **error);

/* Runs a partial handshake that offers everything, or the most that the server answers. Sets the probe's groups. */
Conversation *probe_first_handshake(Probe *probe, GError **error);

/* Finds the versions, signatures and `named` groups that the server accepts. `first` is the first handshake. */
MUST_USE gboolean probe_offers(Probe *probe, const GPtrArray *named, const Conversation *first, GError **error);

/* Logs in with the credentials. Returns the object for "login". */
json_t *probe_log_in(Probe *probe, GError **error);

/* Adds the findings for the answers. `chain` is the server's, or NULL. */
MUST_USE gboolean probe_note_risks(Probe *probe, const GPtrArray *chain, GError **error);
