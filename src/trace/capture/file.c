/* libpcap reads pcap. It refuses a pcapng whose interfaces differ in link type or snap length, which is what dumpcap
 * and mergecap write for the two sides of an access point, so pcapng (draft-ietf-opsawg-pcapng) is read here. */
#include "trace/capture/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pcap/pcap.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "record/finding.h"

enum { SECTION = 0x0a0d0d0a, INTERFACE = 1, OLD_PACKET = 2, SIMPLE_PACKET = 3, ENHANCED_PACKET = 6 };
enum { BYTE_ORDER_MAGIC = 0x1a2b3c4d, MOST_BLOCK_BYTES = 16 << 20, MOST_INTERFACES = 65536, BUFFER_BYTES = 1 << 17 };

/* Keeps sums and differences of times within 63 bits. */
#define LATEST_S (G_GINT64_CONSTANT(1) << 32)

#define CUT_OFF "it is cut off within a frame"

typedef struct {
    guint link_type;
    guint snap_bytes;
    guint64 ticks_per_s;
    gint64 offset_s;
} Interface;

struct CaptureFile {
    gzFile source;
    FILE *stream;
    char *buffer;
    pcap_t *pcap; /* NULL for pcapng */
    const char *damage;

    gboolean is_little_endian;
    GArray *interfaces;
    GByteArray *block;
    gint64 last_ns;
};

static ssize_t read_source(void *source, char *bytes, size_t size)
{
    return gzread(source, bytes, (unsigned)MIN(size, BUFFER_BYTES));
}

static guint64 read_number(const CaptureFile *file, Cursor *in, gsize width)
{
    Cursor bytes = cursor_take(in, width);
    guint64 value = 0;
    for (gsize i = 0; i < width; i++) {
        guint64 byte = cursor_u8(&bytes);
        value |= byte << 8 * (file->is_little_endian ? i : width - 1 - i);
    }
    return value;
}

static gboolean stop(CaptureFile *file, const char *damage)
{
    int status = Z_OK;
    gzerror(file->source, &status);
    file->damage = status == Z_DATA_ERROR ? "its compressed data is damaged"
                   : status == Z_ERRNO    ? "reading it failed"
                   : status != Z_OK       ? CUT_OFF
                                          : g_intern_string(damage);
    return FALSE;
}

static gboolean read_block(CaptureFile *file, guint32 *type, Cursor *body)
{
    enum { LEAST_BYTES = 12 };
    GByteArray *block = g_byte_array_set_size(file->block, LEAST_BYTES);
    gsize size = fread(block->data, 1, LEAST_BYTES, file->stream);
    if (size < LEAST_BYTES)
        return stop(file, size > 0 ? CUT_OFF : NULL);
    Cursor in = cursor_over_array(block);
    *type = (guint32)read_number(file, &in, 4);
    Cursor length_field = cursor_take(&in, 4);
    if (*type == SECTION)
        file->is_little_endian = cursor_u32(&in) != BYTE_ORDER_MAGIC;
    guint64 length = read_number(file, &length_field, 4);
    if (length < LEAST_BYTES || length % 4 != 0 || length > MOST_BLOCK_BYTES)
        return stop(file, "a block has an impossible length");
    g_byte_array_set_size(block, (guint)length);
    if (fread(block->data + LEAST_BYTES, 1, length - LEAST_BYTES, file->stream) < length - LEAST_BYTES)
        return stop(file, CUT_OFF);
    in = cursor_over_array(block);
    cursor_take(&in, 8);
    *body = cursor_take(&in, length - LEAST_BYTES);
    return read_number(file, &in, 4) == length || stop(file, "a block's two lengths differ");
}

static void add_interface(CaptureFile *file, Cursor in)
{
    enum { RESOLUTION = 9, OFFSET = 14, BINARY = 0x80 };
    Interface interface = {(guint)read_number(file, &in, 2), .ticks_per_s = 1000000};
    cursor_u16(&in);
    interface.snap_bytes = (guint)read_number(file, &in, 4);
    while (in.size > 0) {
        guint64 code = read_number(file, &in, 2), length = read_number(file, &in, 2);
        Cursor value = cursor_take(&in, (length + 3) / 4 * 4);
        if (code == RESOLUTION) {
            guint8 exponent = cursor_u8(&value);
            interface.ticks_per_s = (guint64)MIN(pow(exponent & BINARY ? 2 : 10, exponent & ~BINARY), 1e19);
        } else if (code == OFFSET) {
            gint64 offset_s = (gint64)read_number(file, &value, 8);
            interface.offset_s = CLAMP(offset_s, -LATEST_S, LATEST_S);
        }
    }
    if (file->interfaces->len < MOST_INTERFACES)
        g_array_append_val(file->interfaces, interface);
}

static gint64 read_time(const CaptureFile *file, Cursor *in, const Interface *interface)
{
    guint64 high = read_number(file, in, 4), ticks = high << 32 | read_number(file, in, 4);
    gint64 seconds = (gint64)MIN(ticks / interface->ticks_per_s, (guint64)LATEST_S) + interface->offset_s;
    double share = (double)(ticks % interface->ticks_per_s) / (double)interface->ticks_per_s;
    return CLAMP(seconds, 0, LATEST_S) * NS_PER_S + llround(share * NS_PER_S);
}

static gboolean read_packet(CaptureFile *file, guint32 type, Cursor in, Frame *frame)
{
    guint64 index = type == SIMPLE_PACKET ? 0 : read_number(file, &in, type == OLD_PACKET ? 2 : 4);
    cursor_take(&in, type == OLD_PACKET ? 2 : 0);
    if (index >= file->interfaces->len)
        return stop(file, "a frame names an interface that was not described");
    const Interface *interface = &g_array_index(file->interfaces, Interface, index);
    guint64 kept = interface->snap_bytes > 0 ? interface->snap_bytes : G_MAXUINT32;
    if (type != SIMPLE_PACKET) {
        file->last_ns = read_time(file, &in, interface);
        kept = read_number(file, &in, 4);
    }
    guint64 sent = read_number(file, &in, 4);
    *frame = (Frame){file->last_ns, interface->link_type, cursor_take(&in, MIN(kept, sent)), kept < sent};
    return !in.overrun || stop(file, "a frame is longer than its block");
}

static gboolean next_in_pcapng(CaptureFile *file, Frame *frame)
{
    guint32 type = 0;
    Cursor body = {0};
    while (read_block(file, &type, &body)) {
        if (type == SECTION)
            g_array_set_size(file->interfaces, 0);
        else if (type == INTERFACE)
            add_interface(file, body);
        else if (type == ENHANCED_PACKET || type == SIMPLE_PACKET || type == OLD_PACKET)
            return read_packet(file, type, body, frame);
    }
    return FALSE;
}

gboolean capture_file_next(CaptureFile *file, Frame *frame)
{
    if (!file->pcap)
        return next_in_pcapng(file, frame);
    struct pcap_pkthdr *header = NULL;
    const guint8 *bytes = NULL;
    int status = pcap_next_ex(file->pcap, &header, &bytes);
    if (status != 1)
        return stop(file, status == PCAP_ERROR_BREAK ? NULL : feof(file->stream) ? CUT_OFF : pcap_geterr(file->pcap));
    *frame =
        (Frame){(guint32)header->ts.tv_sec * NS_PER_S + CLAMP(header->ts.tv_usec, 0, NS_PER_S),
                (guint)pcap_datalink(file->pcap), cursor_over(bytes, header->caplen), header->caplen < header->len};
    return TRUE;
}

static const char *other_format(guint32 magic)
{
    static const struct {
        guint32 magic;
        const char *advice;
    } formats[] = {{0x28b52ffd, "It is compressed with zstd: unpack it first."},
                   {0x04224d18, "It is compressed with lz4: unpack it first."},
                   {0xfd377a58, "It is compressed with xz: unpack it first."},
                   {0x504b0304, "It is a zip archive: unpack it first."}};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].magic == magic)
            return formats[i].advice;
    return "Wireshark's editcap converts other formats; a transfer as text damages a capture.";
}

static gboolean read_header(CaptureFile *file, const char *path, GError **error)
{
    guint8 start[4];
    int size = gzread(file->source, start, sizeof start), status = Z_OK;
    gzerror(file->source, &status);
    if (status == Z_ERRNO)
        return error_input(error, "cannot read %s: %s", path, g_strerror(errno));
    if (size <= 0)
        return error_input(error, "%s is %s. Capture again.", path, status == Z_OK ? "empty" : "a damaged gzip file");
    for (int i = size; i > 0; i--)
        gzungetc(start[i - 1], file->source);
    Cursor in = cursor_over(start, (gsize)size);
    guint32 magic = cursor_u32(&in), type = 0;
    char reason[PCAP_ERRBUF_SIZE];
    if (magic != SECTION)
        file->pcap = pcap_fopen_offline_with_tstamp_precision(file->stream, PCAP_TSTAMP_PRECISION_NANO, reason);
    if (magic == SECTION ? read_block(file, &type, &in) : file->pcap != NULL)
        return TRUE;
    return error_input(error, "%s is not a pcap or pcapng capture (%s). %s", path,
                       magic == SECTION ? file->damage : reason, other_format(magic));
}

CaptureFile *capture_file_open(const char *path, GError **error)
{
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        (void)error_input(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(CaptureFile) file = g_new0(CaptureFile, 1);
    file->source = gzdopen(descriptor, "rb");
    gzbuffer(file->source, BUFFER_BYTES / 4);
    file->stream = fopencookie(file->source, "r", (cookie_io_functions_t){read_source});
    file->buffer = g_malloc(BUFFER_BYTES);
    setvbuf(file->stream, file->buffer, _IOFBF, BUFFER_BYTES);
    file->interfaces = g_array_new(FALSE, FALSE, sizeof(Interface));
    file->block = g_byte_array_new();
    return read_header(file, path, error) ? g_steal_pointer(&file) : NULL;
}

void capture_file_free(CaptureFile *file)
{
    if (file->pcap)
        pcap_close(file->pcap);
    else
        fclose(file->stream);
    gzclose(file->source);
    g_free(file->buffer);
    g_array_unref(file->interfaces);
    g_byte_array_unref(file->block);
    g_free(file);
}

const char *capture_file_damage(const CaptureFile *file)
{
    return file->damage;
}
