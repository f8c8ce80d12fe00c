#include "protocols/eap/load/client_limit.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/units.h"
#include "net/tcp.h"
#include "protocols/eap/load/client.h"

enum { MOST_OPEN = 50000 };

/* What an open conversation may hold: half as much again as make bench finds for ML-DSA-65. */
enum { CONVERSATION_BYTES = 128 << 10 };

static guint64 count_spare_bytes(void)
{
    struct rlimit space = {0};
    g_autofree char *sizes = NULL;
    getrlimit(RLIMIT_AS, &space);
    /* proc(5): the first figure is the pages that are mapped. */
    guint64 page_bytes = (guint64)sysconf(_SC_PAGESIZE);
    guint64 mapped_bytes = g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL)
                               ? g_ascii_strtoull(sizes, NULL, 10) * page_bytes
                               : 0;
    return MIN(space.rlim_cur - MIN(mapped_bytes, space.rlim_cur), (guint64)sysconf(_SC_PHYS_PAGES) * page_bytes);
}

guint client_limit_find(void)
{
    guint64 by_files = (guint64)tcp_make_room() * CLIENT_CONVERSATIONS_PER_PORT;
    return (guint)CLAMP(MIN(by_files, count_spare_bytes() / CONVERSATION_BYTES), 1, MOST_OPEN);
}

gboolean client_limit_check(double clients, GError **error)
{
    guint room = isnan(clients) ? 0 : client_limit_find();
    if (clients > room)
        return error_input(error,
                           "--clients: there is room for %s at once, with %d KiB each and an open file for every %d. "
                           "Lower --clients, or raise ulimit -n and ulimit -v.",
                           units_grouped(room), CONVERSATION_BYTES >> 10, CLIENT_CONVERSATIONS_PER_PORT);
    return TRUE;
}
