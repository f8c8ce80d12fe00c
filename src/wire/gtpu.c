#include "wire/gtpu.h"

/* TS 29.281 section 5.1. */
enum { VERSION_1 = 0x30, VERSION_MASK = 0xf0, HAS_EXTENSION = 4, HAS_SEQUENCE = 2, HAS_N_PDU = 1, OPTIONAL_BYTES = 4 };
enum { SESSION_CONTAINER = 0x85, EXTENSION_UNIT_BYTES = 4, RECOVERY = 14 };

static void write_header(GByteArray *out, guint8 flags, GtpuPacket packet, gsize following_bytes, guint8 extension)
{
    put_number(out, VERSION_1 | flags, 1);
    put_number(out, packet.type, 1);
    put_number(out, (guint32)(OPTIONAL_BYTES + following_bytes), 2);
    put_number(out, packet.teid, 4);
    put_number(out, packet.sequence, 2);
    put_number(out, 0, 1);
    put_number(out, extension, 1);
}

void gtpu_write_pdu(GByteArray *out, guint32 teid, Direction direction, guint8 qos_flow, Cursor ip_packet)
{
    write_header(out, HAS_EXTENSION, (GtpuPacket){GTPU_PDU, teid}, EXTENSION_UNIT_BYTES + ip_packet.size,
                 SESSION_CONTAINER);
    /* TS 38.415 section 5.5.2: PDU type 0 is downlink, and 1 uplink. */
    guint8 container[EXTENSION_UNIT_BYTES] = {1, direction == DIRECTION_UP ? 0x10 : 0, qos_flow, 0};
    put_bytes(out, cursor_over(container, sizeof container));
    put_bytes(out, ip_packet);
}

void gtpu_write_echo_response(GByteArray *out, guint16 sequence)
{
    write_header(out, HAS_SEQUENCE, (GtpuPacket){GTPU_ECHO_RESPONSE, .sequence = sequence}, 2, 0);
    put_number(out, RECOVERY, 1);
    put_number(out, 0, 1);
}

static gboolean read_packet(Cursor in, gboolean may_be_cut, GtpuPacket *packet)
{
    guint8 flags = cursor_u8(&in);
    *packet = (GtpuPacket){.type = cursor_u8(&in)};
    guint16 length = cursor_u16(&in);
    packet->teid = cursor_u32(&in);
    Cursor body = cursor_take(&in, may_be_cut ? MIN(length, in.size) : length);
    guint32 optional = flags & (HAS_EXTENSION | HAS_SEQUENCE | HAS_N_PDU) ? cursor_u32(&body) : 0;
    packet->sequence = flags & HAS_SEQUENCE ? (guint16)(optional >> 16) : 0;
    for (guint8 next = flags & HAS_EXTENSION ? (guint8)optional : 0; next != 0; next = cursor_u8(&body)) {
        gsize bytes = (gsize)cursor_u8(&body) * EXTENSION_UNIT_BYTES;
        if (bytes == 0)
            return FALSE;
        cursor_take(&body, bytes - 2);
    }
    packet->payload = body;
    return (flags & VERSION_MASK) == VERSION_1 && !body.overrun;
}

gboolean gtpu_read(Cursor in, GtpuPacket *packet)
{
    return read_packet(in, FALSE, packet);
}

gboolean gtpu_read_start(Cursor in, GtpuPacket *packet)
{
    return read_packet(in, TRUE, packet);
}
