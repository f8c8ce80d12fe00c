#include "protocols/tls/testbed/ledger.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/interference.h"

Ledger *ledger_new(guint count, GError **error)
{
    gsize size = sizeof(Ledger) + count * sizeof(Entry);
    Ledger *ledger = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED) {
        (void)error_fault(error, "no memory for the records of %u attempts: %s", count, g_strerror(errno));
        return NULL;
    }
    ledger->size = size;
    ledger->count = count;
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    munmap(ledger, ledger->size);
}

static gint64 status_bytes(const char *status, const char *field)
{
    const char *line = status ? strstr(status, field) : NULL;
    return line ? g_ascii_strtoll(line + strlen(field), NULL, 10) * 1024 : 0;
}

void ledger_add_usage(Ledger *ledger, Side side, gint64 cpu_before_ns)
{
    ledger->cpu_ns[side] += clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_ns;
    ledger->wait_ns += interference_wait_ns(getpid());
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    /* The shared part is this ledger. */
    ledger->memory_bytes[side] += status_bytes(status, "VmHWM:") - status_bytes(status, "RssShmem:");
}

int ledger_leave_error(Ledger *ledger, const GError *error)
{
    if (error && !ledger->error_code) {
        ledger->error_code = error->code;
        g_strlcpy(ledger->error, error->message, sizeof ledger->error);
    }
    return error != NULL;
}

void entry_start(Entry *entry, gint64 started_ns)
{
    *entry = (Entry){started_ns, started_ns, .resumed = UNMEASURED};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        entry->measures[measure] = UNMEASURED;
}

void entry_fail(Entry *entry, const char *id, FailedBy by, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(entry->message, sizeof entry->message, format, arguments);
    va_end(arguments);
    entry->failure_id = id;
    entry->failed_by = by;
    entry->fix = fix;
}
