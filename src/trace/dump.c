#include "trace/dump.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/destination.h"

/* Locally administered MAC addresses, and RFC 5737's network for documentation. */
const Endpoint dump_client = {{2, 0, 0, 0, 0, 1}};
const Endpoint dump_ap = {{2, 0, 0, 0, 0, 2}};
const Endpoint dump_ap_backhaul = {{2, 0, 0, 0, 0, 3}, 0xc0000201};
const Endpoint dump_server = {{2, 0, 0, 0, 0, 4}, 0xc0000202};

Endpoint dump_numbered_client(guint number)
{
    Endpoint client = dump_client;
    client.mac[3] = (guint8)(number >> 8);
    client.mac[4] = (guint8)number;
    return client;
}

struct Dump {
    char *path;
    Destination *claim; /* NULL for a pipe or a device */
    pcap_t *format;
    pcap_dumper_t *file;
};

gboolean dump_flush(Dump *dump, GError **error)
{
    if (dump->file && pcap_dump_flush(dump->file) == 0 && !ferror(pcap_dump_file(dump->file)))
        return TRUE;
    return error_fault(error, "cannot write %s: %s. %s", dump->path, g_strerror(errno),
                       errno == ENOSPC ? "Free some space there." : "Choose another place.");
}

static gboolean is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

/* A run that was killed, or filled its disk, may have left part of a packet at the end of its capture.
 * pcap_dump_open_append checks only the file's header, and packets appended after that part could never be read. */
static gboolean drop_partial_packet(const char *path, GError **error)
{
    char message[PCAP_ERRBUF_SIZE];
    pcap_t *capture = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? pcap_open_offline(path, message) : NULL;
    if (!capture)
        return TRUE;
    struct pcap_pkthdr *header = NULL;
    const guint8 *packet = NULL;
    off_t whole = 0;
    int result = 1;
    while (result == 1) {
        whole = ftello(pcap_file(capture));
        result = pcap_next_ex(capture, &header, &packet);
    }
    gboolean is_truncated =
        result == PCAP_ERROR && feof(pcap_file(capture)) && pcap_major_version(capture) == PCAP_VERSION_MAJOR;
    pcap_close(capture);
    return !is_truncated || truncate(path, whole) == 0 ||
           error_fault(error, "cannot write %s: %s. Choose another place.", path, g_strerror(errno));
}

static gboolean open_file(Dump *dump, gboolean appends, GError **error)
{
    if (!appends) {
        FILE *file = fopen(dump->path, "wbe");
        dump->file = file ? pcap_dump_fopen(dump->format, file) : NULL;
        return TRUE;
    }
    if (!drop_partial_packet(dump->path, error))
        return FALSE;
    dump->file = pcap_dump_open_append(dump->format, dump->path);
    return dump->file || error_input(error, "cannot add to the capture %s. Name another file with --pcap.",
                                     pcap_geterr(dump->format));
}

/* A run that was killed before its first packet leaves the header alone. */
static gboolean has_only_a_header(const char *path)
{
    char message[PCAP_ERRBUF_SIZE];
    struct stat status;
    gboolean fits = stat(path, &status) == 0 && status.st_size == sizeof(struct pcap_file_header);
    pcap_t *capture = fits ? pcap_open_offline(path, message) : NULL;
    if (capture)
        pcap_close(capture);
    return capture != NULL;
}

Dump *dump_open(const char *path, gboolean appends, gboolean force, GError **error)
{
    Destination *claim = NULL;
    if (!is_stream(path)) {
        claim = destination_claim(path, (DestinationRule){"--pcap", .force = force || has_only_a_header(path)}, error);
        if (!claim)
            return NULL;
    }
    Dump *dump = heap_new(Dump, g_strdup(path), claim,
                          pcap_open_dead_with_tstamp_precision(DLT_EN10MB, 262144, PCAP_TSTAMP_PRECISION_NANO));
    if (open_file(dump, appends && claim, error) && dump_flush(dump, error))
        return dump;
    dump_free(dump);
    return NULL;
}

void dump_free(Dump *dump)
{
    g_clear_pointer(&dump->file, pcap_dump_close);
    g_clear_pointer(&dump->claim, destination_free);
    pcap_close(dump->format);
    g_free(dump->path);
    g_free(dump);
}

typedef struct {
    const Event *event;
    guint client;
} ClientEvent;

static gint compare_times(gconstpointer a, gconstpointer b)
{
    gint64 a_ns = ((const ClientEvent *)a)->event->time_ns, b_ns = ((const ClientEvent *)b)->event->time_ns;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

void dump_add_frame(Dump *dump, Cursor frame, gint64 unix_ns)
{
    struct pcap_pkthdr header = {{unix_ns / NS_PER_S, unix_ns % NS_PER_S}, (guint32)frame.size, (guint32)frame.size};
    pcap_dump((guint8 *)dump->file, &header, frame.data);
}

gboolean dump_write(Dump *dump, const DumpAttempt *attempts, guint count, FrameWriter write_frame, GError **error)
{
    g_autoptr(GArray) merged = array_new(ClientEvent);
    gint64 to_unix_ns = 0;
    for (guint client = 0; client < count; client++) {
        const GArray *events = attempts[client].events;
        for (guint i = 0; events && i < events->len; i++) {
            ClientEvent next = {&g_array_index(events, Event, i), client};
            to_unix_ns = merged->len == 0 ? attempts[client].started_unix_ns - next.event->time_ns : to_unix_ns;
            g_array_append_val(merged, next);
        }
    }
    g_array_sort(merged, compare_times);
    g_autoptr(GByteArray) frame = g_byte_array_new();
    for (guint i = 0; i < merged->len; i++) {
        ClientEvent next = g_array_index(merged, ClientEvent, i);
        write_frame(g_byte_array_set_size(frame, 0), next.event, next.client);
        if (frame->len > 0)
            dump_add_frame(dump, cursor_over_array(frame), next.event->time_ns + to_unix_ns);
    }
    return dump_flush(dump, error);
}
