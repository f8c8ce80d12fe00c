/* pcapng is specified in draft-ietf-opsawg-pcapng. */
#include "capture/file.h"

#include <math.h>
#include <pcap/pcap.h>
#include <stdio_ext.h>

#include "base/clock.h"
#include "capture/source.h"

enum { SECTION = 0x0a0d0d0a, INTERFACE = 1, OLD_PACKET = 2, SIMPLE_PACKET = 3, ENHANCED_PACKET = 6 };
enum { BYTE_ORDER_MAGIC = 0x1a2b3c4d, MOST_BLOCK_BYTES = 16 << 20, MOST_INTERFACES = 65536, BUFFER_BYTES = 1 << 16 };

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
    Source *source;
    FILE *stream;
    char *buffer;
    pcap_t *pcap; /* NULL for pcapng */
    const char *damage;
    guint64 frames;

    gboolean is_little_endian;
    GArray *interfaces;
    GByteArray *block;
    gint64 last_ns;
};

static ssize_t read_source(void *source, char *bytes, size_t size)
{
    return source_read(source, bytes, size);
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
    file->damage = feof(file->stream) && source_is_cut_off(file->source) ? CUT_OFF : g_intern_string(damage);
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
    *frame = (Frame){file->last_ns, interface->link_type, cursor_take(&in, MIN(kept, sent)), kept < sent, (guint)index};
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

static gboolean next_in_pcap(CaptureFile *file, Frame *frame)
{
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

gboolean capture_file_next(CaptureFile *file, Frame *frame)
{
    if (!(file->pcap ? next_in_pcap(file, frame) : next_in_pcapng(file, frame)))
        return FALSE;
    frame->number = ++file->frames;
    return TRUE;
}

/* Reads the next bytes and leaves them in the stream. */
static gsize peek(FILE *stream, guint8 *bytes, gsize most)
{
    gsize size = fread(bytes, 1, most, stream);
    for (gsize i = size; i > 0; i--)
        ungetc(bytes[i - 1], stream);
    return size;
}

static gboolean read_header(CaptureFile *file, const char *path, gboolean *is_other, GError **error)
{
    enum { PCAP_MAGIC = 0xa1b2, SWAPPED_PCAP_MAGIC = 0xb2a1, BZIP2_BLOCK_BYTES = 1 << 20 };
    guint8 start[4];
    gsize size = peek(file->stream, start, sizeof start);
    Cursor in = cursor_over(start, size);
    guint32 magic = cursor_u32(&in), type = 0;
    char reason[PCAP_ERRBUF_SIZE];
    if (magic != SECTION)
        file->pcap = pcap_fopen_offline_with_tstamp_precision(file->stream, PCAP_TSTAMP_PRECISION_NANO, reason);
    if (magic == SECTION ? read_block(file, &type, &in) : file->pcap != NULL)
        return TRUE;
    gboolean has_magic = magic == SECTION || magic >> 16 == PCAP_MAGIC || (guint16)magic == SWAPPED_PCAP_MAGIC;
    if (!source_check(file->source, BZIP2_BLOCK_BYTES, error))
        return FALSE;
    if (size < sizeof start && source_is_cut_off(file->source))
        return error_input(error, "%s is damaged: its compressed data is cut off before any can be unpacked.", path);
    *is_other = !has_magic;
    if (size == 0)
        return error_input(error, "%s is empty. Capture again.", path);
    return error_input(error,
                       "%s is not a pcap or pcapng capture (%s). Unpack a zip or tar archive first; Wireshark's "
                       "editcap converts other formats; a transfer as text damages a capture.",
                       path, magic == SECTION ? file->damage : reason);
}

CaptureFile *capture_file_open(const char *path, gboolean *is_other, GError **error)
{
    *is_other = FALSE;
    Source *source = source_open(path, error);
    if (!source)
        return NULL;
    g_autoptr(CaptureFile) file = g_new0(CaptureFile, 1);
    file->source = source;
    file->stream = fopencookie(file->source, "r", (cookie_io_functions_t){read_source});
    file->buffer = g_malloc(BUFFER_BYTES);
    setvbuf(file->stream, file->buffer, _IOFBF, BUFFER_BYTES);
    __fsetlocking(file->stream, FSETLOCKING_BYCALLER);
    file->interfaces = array_new(Interface);
    file->block = g_byte_array_new();
    return read_header(file, path, is_other, error) ? g_steal_pointer(&file) : NULL;
}

gboolean capture_file_check(CaptureFile *file, GError **error)
{
    return source_check(file->source, G_MAXINT64, error);
}

void capture_file_free(CaptureFile *file)
{
    if (file->pcap)
        pcap_close(file->pcap);
    else
        fclose(file->stream);
    source_free(file->source);
    g_free(file->buffer);
    g_array_unref(file->interfaces);
    g_byte_array_unref(file->block);
    g_free(file);
}

const char *capture_file_damage(const CaptureFile *file)
{
    return file->damage;
}
