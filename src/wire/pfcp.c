#include "wire/pfcp.h"

enum { VERSION_1 = 0x20, VERSION_MASK = 0xe0, HAS_SEID = 1 };

/* Table 8.1.2-1. */
typedef enum {
    CREATE_PDR = 1,
    PDI = 2,
    CREATE_FAR = 3,
    FORWARDING_PARAMETERS = 4,
    CREATE_QER = 7,
    CREATED_PDR = 8,
    CAUSE = 19,
    SOURCE_INTERFACE = 20,
    F_TEID = 21,
    GATE_STATUS = 25,
    PRECEDENCE = 29,
    DESTINATION_INTERFACE = 42,
    APPLY_ACTION = 44,
    PDR_ID = 56,
    F_SEID = 57,
    NODE_ID = 60,
    OUTER_HEADER_CREATION = 84,
    UE_IP_ADDRESS = 93,
    OUTER_HEADER_REMOVAL = 95,
    RECOVERY_TIME_STAMP = 96,
    FAR_ID = 108,
    QER_ID = 109,
    PDN_TYPE = 113,
    QFI = 124,
    INTERFACE_TYPE = 160,
} Element;

enum { ACCESS = 0, CORE = 1, N3 = 11, N6 = 17, UPLINK_RULE = 1, DOWNLINK_RULE = 2, ONLY_QER = 1, PDN_IPV4 = 1 };
enum { TEID_IPV4 = 1, TEID_CHOOSE = 4, ADDRESS_IPV4 = 2, ADDRESS_IS_DESTINATION = 4, SEID_IPV4 = 2, NODE_IPV4 = 0 };
enum { FORWARD = 0x0200, CREATE_GTPU_IPV4 = 0x0100, REMOVE_GTPU_IPV4 = 0, GATES_OPEN = 0, ANY_PRECEDENCE = 255 };

/* 2025-01-01 in NTP seconds. It is constant because there is no state to recover. Open5GS takes a later time for a
 * restart, and at its next heartbeat deletes the session that has just been set up. */
#define RECOVERY_TIME 3944678400U

/* A message starts like an element: two bytes, then the length of the rest, which `end` fills in. */
static guint begin(GByteArray *out, guint type)
{
    put_number(out, type << 16, 4);
    return out->len;
}

static void end(GByteArray *out, guint start)
{
    guint16 length = GUINT16_TO_BE(out->len - start);
    memcpy(out->data + start - sizeof length, &length, sizeof length);
}

static void put_element(GByteArray *out, Element type, guint32 value, gsize width)
{
    guint start = begin(out, type);
    put_number(out, value, width);
    end(out, start);
}

static void put_address(GByteArray *out, Element type, guint8 flags, guint32 address)
{
    guint start = begin(out, type);
    put_number(out, flags, 1);
    put_number(out, address, 4);
    end(out, start);
}

static void put_seid(GByteArray *out, guint64 seid)
{
    put_number(out, (guint32)(seid >> 32), 4);
    put_number(out, (guint32)seid, 4);
}

/* Open5GS accepts rules without an interface type, and then passes nothing. */
static void put_detection_rule(GByteArray *out, guint rule, const PfcpSession *session)
{
    gboolean up = rule == UPLINK_RULE;
    guint start = begin(out, CREATE_PDR);
    put_element(out, PDR_ID, rule, 2);
    put_element(out, PRECEDENCE, ANY_PRECEDENCE, 4);
    guint detection = begin(out, PDI);
    put_element(out, SOURCE_INTERFACE, up ? ACCESS : CORE, 1);
    if (up) {
        put_element(out, INTERFACE_TYPE, N3, 1);
        put_element(out, F_TEID, TEID_IPV4 | TEID_CHOOSE, 1);
    }
    put_address(out, UE_IP_ADDRESS, ADDRESS_IPV4 | (up ? 0 : ADDRESS_IS_DESTINATION), session->client_address);
    end(out, detection);
    if (up)
        put_element(out, OUTER_HEADER_REMOVAL, REMOVE_GTPU_IPV4, 1);
    put_element(out, FAR_ID, rule, 4);
    put_element(out, QER_ID, ONLY_QER, 4);
    end(out, start);
}

static void put_forwarding_rule(GByteArray *out, guint rule, const PfcpSession *session)
{
    guint start = begin(out, CREATE_FAR);
    put_element(out, FAR_ID, rule, 4);
    put_element(out, APPLY_ACTION, FORWARD, 2);
    guint parameters = begin(out, FORWARDING_PARAMETERS);
    put_element(out, DESTINATION_INTERFACE, rule == UPLINK_RULE ? CORE : ACCESS, 1);
    if (rule == UPLINK_RULE) {
        put_element(out, INTERFACE_TYPE, N6, 1);
    } else {
        guint header = begin(out, OUTER_HEADER_CREATION);
        put_number(out, CREATE_GTPU_IPV4, 2);
        put_number(out, session->downlink_teid, 4);
        put_number(out, session->own_address, 4);
        end(out, header);
    }
    end(out, parameters);
    end(out, start);
}

/* Section 7.5.2. */
static void put_session(GByteArray *out, const PfcpSession *session)
{
    guint start = begin(out, F_SEID);
    put_number(out, SEID_IPV4, 1);
    put_seid(out, session->downlink_teid);
    put_number(out, session->own_address, 4);
    end(out, start);
    put_detection_rule(out, UPLINK_RULE, session);
    put_detection_rule(out, DOWNLINK_RULE, session);
    put_forwarding_rule(out, UPLINK_RULE, session);
    put_forwarding_rule(out, DOWNLINK_RULE, session);
    start = begin(out, CREATE_QER);
    put_element(out, QER_ID, ONLY_QER, 4);
    put_element(out, GATE_STATUS, GATES_OPEN, 1);
    put_element(out, QFI, session->qos_flow, 1);
    end(out, start);
    put_element(out, PDN_TYPE, PDN_IPV4, 1);
}

void pfcp_write(GByteArray *out, PfcpType type, guint32 sequence, const PfcpSession *session)
{
    gboolean is_of_session = type >= PFCP_SESSION_ESTABLISHMENT;
    guint start = begin(out, (VERSION_1 | (is_of_session ? HAS_SEID : 0)) << 8 | type);
    if (is_of_session)
        put_seid(out, type == PFCP_SESSION_DELETION ? session->upf_seid : 0);
    put_number(out, sequence << 8, 4);
    if (type == PFCP_ASSOCIATION_SETUP || type == PFCP_SESSION_ESTABLISHMENT)
        put_address(out, NODE_ID, NODE_IPV4, session->own_address);
    if (type == PFCP_SESSION_ESTABLISHMENT)
        put_session(out, session);
    if (!is_of_session)
        put_element(out, RECOVERY_TIME_STAMP, RECOVERY_TIME, 4);
    end(out, start);
}

static gboolean read_elements(Cursor in, gboolean is_nested, PfcpMessage *message)
{
    while (in.size > 0) {
        guint16 type = cursor_u16(&in);
        Cursor value = cursor_vector(&in, 2);
        if (type == CAUSE) {
            message->cause = cursor_u8(&value);
        } else if (type == F_SEID) {
            cursor_u8(&value);
            message->upf_seid = (guint64)cursor_u32(&value) << 32;
            message->upf_seid |= cursor_u32(&value);
        } else if (type == F_TEID && (cursor_u8(&value) & TEID_IPV4)) {
            message->uplink_teid = cursor_u32(&value);
            message->uplink_address = cursor_u32(&value);
        }
        if (value.overrun || (type == CREATED_PDR && !is_nested && !read_elements(value, TRUE, message)))
            return FALSE;
    }
    return TRUE;
}

gboolean pfcp_read(Cursor in, PfcpMessage *message)
{
    guint8 flags = cursor_u8(&in);
    *message = (PfcpMessage){.type = cursor_u8(&in)};
    Cursor body = cursor_vector(&in, 2);
    cursor_take(&body, flags & HAS_SEID ? sizeof(guint64) : 0);
    message->sequence = cursor_u32(&body) >> 8;
    return (flags & VERSION_MASK) == VERSION_1 && !body.overrun && read_elements(body, FALSE, message);
}
