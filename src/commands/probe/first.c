/* The first handshake. Some servers and paths fail a modern ClientHello, so plainer ones are tried after it. */
#include "commands/probe/trial.h"

/* X25519MLKEM768 goes first, as with OpenSSL 3.5's default. `family` is NULL for all. */
static GPtrArray *list_groups(const Catalog *catalog, const char *family)
{
    GPtrArray *groups = g_ptr_array_new();
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *group = catalog->algorithms->pdata[i];
        if (group->kind == ALGORITHM_KEM && (!family || g_str_equal(group->family, family)))
            g_ptr_array_insert(groups, g_str_equal(group->name, "X25519MLKEM768") ? 0 : -1, (gpointer)group);
    }
    return groups;
}

static Conversation *offer_groups(Probe *probe, const char *family, GError **error)
{
    g_clear_pointer(&probe->groups, g_ptr_array_unref);
    probe->groups = list_groups(probe->context->catalog, family);
    g_autoptr(SSL_CTX) offer = probe_new_offer(probe, probe->groups, error);
    return offer ? probe_partial_handshake(probe, offer, error) : NULL;
}

static gboolean was_answered(const Conversation *conversation)
{
    return conversation->trace.tls.version || probe_was_cut(conversation);
}

static void note_failed_hello(Probe *probe, const char *id, const char *what, const Failure *failure, const char *fix)
{
    findings_add(probe->findings,
                 (Finding){id, SEVERITY_HIGH, probe->target->settings.address,
                           intern_printf("%s, so the probe went on with that. %s", what, failure->message), fix});
}

Conversation *probe_first_handshake(Probe *probe, GError **error)
{
    g_autoptr(Conversation) large = offer_groups(probe, NULL, error);
    if (!large || was_answered(large))
        return g_steal_pointer(&large);

    /* A post-quantum key share fills a packet that IP must fragment. */
    g_autoptr(Conversation) small = offer_groups(probe, "classical", error);
    if (!small)
        return NULL;
    if (was_answered(small)) {
        note_failed_hello(probe, "pq-hello-fails",
                          "A ClientHello with a post-quantum key share fails, and a classical one works",
                          &large->failure,
                          large->trace.rejected || large->trace.tls.alert
                              ? "Clients on OpenSSL 3.5 send one by default. The server refused it; its log says why."
                              : "Clients on OpenSSL 3.5 send one by default. Let IP fragments through to the server, "
                                "or lower the clients' fragment size.");
        return g_steal_pointer(&small);
    }

    probe->highest_version = TLS1_2_VERSION;
    g_autoptr(Conversation) old = offer_groups(probe, "classical", error);
    if (!old || (!was_answered(old) && !probe_give_up(probe, &large->failure, error)))
        return NULL;
    note_failed_hello(probe, "tls13-hello-fails",
                      "A ClientHello that offers TLS 1.3 fails, and one with TLS 1.2 at most works", &small->failure,
                      "Clients that offer TLS 1.3 cannot log in. The server's log says why: it may allow TLS 1.3 with "
                      "no group or signature scheme for it.");
    return g_steal_pointer(&old);
}
