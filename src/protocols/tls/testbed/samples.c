#include "protocols/tls/testbed/samples.h"

#include "protocols/tls/dissector/causes.h"
#include "protocols/tls/testbed/client.h"
#include "protocols/tls/wire/tls.h"

static Failure judge(const Cell *cell, const Sample *sample)
{
    const Negotiated *used = &sample->negotiated;
    Failure failure = sample->failure;
    if (g_strcmp0(failure.id, FAILURE_HELLO_REFUSED) == 0)
        failure.message =
            intern_printf("%s The client offers only TLS 1.3 and the group %s.", failure.message, cell->kem);
    if (failure.id)
        return failure;
    const char *check = "Check the server's versions, groups and certificates.";
    TlsFixes fixes = {.version = check,
                      .group = check,
                      .not_resumed = "The server must issue TLS 1.3 tickets before its response, and accept them.",
                      .resumed = check};
    failure = tls_verify(used, cell->kem, g_str_equal(cell->session, "resumed"), &fixes);
    if (!failure.id && cell->sig && !used->resumed && g_strcmp0(used->sig, cell->sig) != 0)
        failure =
            (Failure){FAILURE_DOWNGRADE,
                      intern_printf("The server's key was %s, not %s.", used->sig ? used->sig : "unknown", cell->sig),
                      check, BY_SERVER};
    return failure;
}

void samples_complete(const IpBlock *block, const AttemptResult *entry, Sample *sample)
{
    const TlsResult *tls = tls_result(entry);
    const Catalog *catalog = ((const TlsBlock *)block->state)->client.catalog;
    sample->negotiated = (Negotiated){tls->version ? tls_version_name(tls->version) : NULL,
                                      tls->group ? catalog_group_name(catalog, tls->group) : NULL,
                                      *tls->sig ? g_intern_string(tls->sig) : NULL,
                                      entry->trace.milestones_ns[MILESTONE_HANDSHAKE] ? tls->resumed : UNMEASURED};
    sample->failure = judge(block->cell, sample);
}
