#include "trace/pcap_repair.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <unistd.h>

gboolean pcap_repair(const char *path, GError **error)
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
