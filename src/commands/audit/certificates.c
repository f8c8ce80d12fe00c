/* Judges each certificate of a chain or a bundle. */
#include "commands/audit/rules.h"

#include "config/chain_members.h"

/* Factored in public, or within reach: the record is 829 bits. */
enum { LEAST_RSA_BITS = 1024 };

/* How many certificates of one file have a weakness, and the first of them. */
typedef struct {
    const char *id;
    guint count;
    const char *first;
} Tally;

static void count(Tally *tally, const char *subject, const char *verb, const char *algorithm)
{
    if (tally->count++ == 0)
        tally->first = intern_printf("\"%s\" %s%s%s", subject, verb, algorithm ? " " : "", algorithm ? algorithm : "");
}

void rules_judge_certificates(Audit *audit, Location where, CertificateUse use, const GArray *members)
{
    Tally ca = {"classical-ca"}, server = {"classical-server-key"}, client = {"classical-client-key"};
    Tally weak = {"weak-certificate"}, unknown = {"unknown-certificate"};
    Tally lapsed = {"certificate-expired"}, prehashed = {"cannot-authenticate"};
    /* The bill of materials lists a large bundle at one location, and not at every profile. */
    gboolean is_held = members->len <= MOST_PRIVATE_CAS ||
                       g_hash_table_add(audit->reported, g_strdup_printf("%p", (const void *)members));
    for (guint i = 0; i < members->len; i++) {
        const ChainMember *member = &g_array_index(members, ChainMember, i);
        const char *subject = member->asset.name;
        gboolean is_leaf = use == USE_UNSTATED ? !member->is_ca : use <= USE_CLIENT && i == 0;
        gboolean is_client = use == USE_UNSTATED ? member->is_client : use == USE_CLIENT;
        Tally *classical = !is_leaf ? &ca : is_client ? &client : &server;
        if (member->key.strength != STRENGTH_QUANTUM_SAFE)
            count(member->key.strength == STRENGTH_CLASSICAL ? classical : &unknown, subject, "has a key of type",
                  member->key.name);
        /* Where the issuer is absent, its signature still tells the kind of its key. */
        if (!member->has_issuer && member->signature.strength != STRENGTH_QUANTUM_SAFE)
            count(member->signature.strength == STRENGTH_CLASSICAL ? &ca : &unknown, member->asset.certificate.issuer,
                  "signs with", member->signature.name);
        if (member->has_md5_signature || (member->kind == KEY_RSA && member->bits && member->bits < LEAST_RSA_BITS))
            count(&weak, subject, "uses", intern_printf("%s and %s", member->key.name, member->signature.name));
        if (member->lapse)
            count(&lapsed, subject, member->lapse, NULL);
        if (member->prehash)
            count(&prehashed, subject, "uses",
                  intern_printf("%s, which is post-quantum but has no TLS signature scheme", member->prehash));
        if (!is_held)
            continue;
        audit_hold(audit, where, member->asset);
        audit_hold(audit, where, member->key);
        audit_hold(audit, where, member->signature);
    }
    /* A system's roots always include some that have expired, and are not the user's to renew. */
    if (lapsed.count && (members->len > MOST_PRIVATE_CAS ||
                         (use == USE_UNSTATED && certificates_is_public_path(config_real_path(where.file)))))
        lapsed.count = 0;
    /* Another trusted CA may still serve. */
    if ((use == USE_SERVER_CA || use == USE_CLIENT_CA) && prehashed.count < members->len)
        prehashed.id = "unknown-certificate";
    const Tally *tallies[] = {&ca, &server, &client, &weak, &unknown, &lapsed, &prehashed};
    for (gsize i = 0; i < G_N_ELEMENTS(tallies); i++) {
        const Tally *tally = tallies[i];
        if (tally->count > 0)
            audit_report(audit, where, tally->id,
                         tally->count == 1 ? intern_printf("%s.", tally->first)
                                           : intern_printf("%s (and %u more).", tally->first, tally->count - 1));
    }
}
