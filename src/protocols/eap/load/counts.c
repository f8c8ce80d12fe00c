#include "protocols/eap/load/counts.h"

#include "base/units.h"

static const char *const count_names[COUNT_KINDS] = {"requests",         "retransmits",  "forged",      "unsigned",
                                                     "malformed",        "duplicate",    "late",        "refused",
                                                     "connections_lost", "dropped_here", "source_ports"};

void counts_note_faults(const guint64 counts[COUNT_KINDS], const char *subject, GArray *findings)
{
    static const Finding kinds[COUNT_KINDS] = {
        [COUNT_FORGED] = {"forged-replies", SEVERITY_MEDIUM, NULL, "Replies discarded for a wrong authenticator",
                          "Check the shared secret, and who else can send to this machine."},
        [COUNT_UNSIGNED] = {"unsigned-replies", SEVERITY_HIGH, NULL,
                            "Replies discarded for lack of a Message-Authenticator",
                            "Update the server: such replies can be forged (BlastRADIUS, CVE-2024-3596)."},
        [COUNT_MALFORMED] = {"malformed-replies", SEVERITY_MEDIUM, NULL, "Replies discarded as malformed",
                             "Capture the traffic to see who sends them."},
        [COUNT_DUPLICATE] = {"duplicate-replies", SEVERITY_INFO, NULL, "Replies that came twice",
                             "A slow server answers a request and its retransmission; otherwise the path copies them."},
        [COUNT_LATE] = {"late-replies", SEVERITY_LOW, NULL, "Replies that came after the client had given up",
                        "Raise --timeout to see how long they take."},
        [COUNT_REFUSED] = {"server-down", SEVERITY_MEDIUM, NULL, "Requests that met a closed port",
                           "The server was down or restarting. A restart forgets open sessions, which are rejected."},
        [COUNT_CONNECTIONS_LOST] = {"connections-lost", SEVERITY_MEDIUM, NULL,
                                    "RadSec connections that ended with sessions on them",
                                    "The server restarted, refused them, or limits its connections."},
        [COUNT_DROPPED_HERE] = {"generator-dropped", SEVERITY_MEDIUM, NULL,
                                "Replies dropped because pqtoll's own socket buffers were full",
                                "Raise net.core.rmem_max on this machine."},
    };
    for (Count count = 0; count < COUNT_KINDS; count++) {
        Finding finding = kinds[count];
        if (!finding.id || counts[count] == 0)
            continue;
        finding.subject = subject;
        finding.message = intern_printf("%s: %s.", finding.message, units_grouped((gint64)counts[count]));
        findings_add(findings, finding);
    }
}

json_t *counts_to_json(const guint64 counts[COUNT_KINDS])
{
    json_t *object = json_object();
    for (Count count = 0; count < COUNT_KINDS; count++)
        json_object_set_new(object, count_names[count], json_integer((json_int_t)counts[count]));
    return object;
}
