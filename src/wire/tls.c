#include "wire/tls.h"

#include "record/finding.h"

enum { CLIENT_HELLO = 1, SERVER_HELLO = 2, CERTIFICATE = 11, SERVER_KEY_EXCHANGE = 12 };
enum { PRE_SHARED_KEY = 41, SUPPORTED_VERSIONS = 43, KEY_SHARE = 51 };
enum { RANDOM_BYTES = 32, NAMED_CURVE = 3 };

/* RFC 8446 section 4.1.3: the SHA-256 of "HelloRetryRequest" stands in place of the random. */
static const guint8 retry_random[RANDOM_BYTES] = {0xcf, 0x21, 0xad, 0x74, 0xe5, 0x9a, 0x61, 0x11, 0xbe, 0x1d, 0x8c,
                                                  0x02, 0x1e, 0x65, 0xb8, 0x91, 0xc2, 0xa2, 0x11, 0x16, 0x7a, 0xbb,
                                                  0x8c, 0x5e, 0x07, 0x9e, 0x09, 0xe2, 0xc8, 0xa8, 0x33, 0x9c};

typedef struct {
    guint8 type;
    guint16 length;
    Cursor body; /* overrun where the record is cut short */
} Record;

static gboolean next_record(Cursor *flight, Record *record)
{
    record->type = cursor_u8(flight);
    cursor_u16(flight); /* the legacy version */
    record->length = cursor_u16(flight);
    if (flight->overrun)
        return FALSE;
    record->body = cursor_take(flight, record->length);
    return TRUE;
}

/* The extension's body, which is overrun where it is absent. */
static Cursor find_extension(Cursor extensions, guint16 wanted)
{
    while (extensions.size > 0) {
        guint16 type = cursor_u16(&extensions);
        Cursor body = cursor_vector(&extensions, 2);
        if (type == wanted)
            return body;
    }
    return (Cursor){.overrun = TRUE};
}

static void read_client_hello(TlsView *view, Cursor hello)
{
    cursor_take(&hello, 2 + RANDOM_BYTES);
    cursor_vector(&hello, 1); /* session id */
    cursor_vector(&hello, 2); /* cipher suites */
    cursor_vector(&hello, 1); /* compression methods */
    Cursor extensions = cursor_vector(&hello, 2);
    view->client_hello = TRUE;
    view->resumption_offered = !find_extension(extensions, PRE_SHARED_KEY).overrun;
}

static void read_server_hello(TlsView *view, Cursor hello)
{
    guint16 legacy_version = cursor_u16(&hello);
    Cursor random = cursor_take(&hello, RANDOM_BYTES);
    cursor_vector(&hello, 1); /* session id */
    cursor_take(&hello, 3);   /* cipher suite and compression method */
    if (hello.overrun)
        return;
    if (memcmp(random.data, retry_random, RANDOM_BYTES) == 0) {
        view->hello_retry = TRUE;
        return;
    }
    Cursor extensions = cursor_vector(&hello, 2);
    Cursor version = find_extension(extensions, SUPPORTED_VERSIONS);
    Cursor key_share = find_extension(extensions, KEY_SHARE);
    view->version = version.overrun ? legacy_version : cursor_u16(&version);
    view->group = cursor_u16(&key_share);
    view->resumed = !find_extension(extensions, PRE_SHARED_KEY).overrun;
}

static void read_messages(TlsView *view, Direction direction, Cursor messages)
{
    while (messages.size > 0) {
        guint8 type = cursor_u8(&messages);
        Cursor body = cursor_vector(&messages, 3);
        if (type == CERTIFICATE && direction == DIRECTION_DOWN)
            view->certificate = TRUE;
        if (body.overrun)
            return;
        if (type == CLIENT_HELLO && direction == DIRECTION_UP)
            read_client_hello(view, body);
        else if (type == SERVER_HELLO && direction == DIRECTION_DOWN)
            read_server_hello(view, body);
        else if (type == SERVER_KEY_EXCHANGE && cursor_u8(&body) == NAMED_CURVE)
            view->group = cursor_u16(&body);
    }
}

static gboolean is_before_tls_1_3(const TlsView *view)
{
    return view->version != 0 && view->version < TLS_1_3;
}

static void read_other_record(TlsView *view, Direction direction, Record *record)
{
    if (record->type == TLS_CHANGE_CIPHER_SPEC && is_before_tls_1_3(view)) {
        /* RFC 5246 section 7.3: only in an abbreviated handshake does the server finish first. */
        view->resumed |= direction == DIRECTION_DOWN && !view->certificate && !view->encrypted[DIRECTION_UP];
        view->encrypted[direction] = TRUE;
    } else if (record->type == TLS_ALERT && !view->alert) {
        cursor_u8(&record->body); /* the level */
        view->alert = TRUE;
        view->alert_direction = direction;
        view->alert_description = record->length == 2 ? cursor_u8(&record->body) : -1;
    }
}

void tls_view_read(TlsView *view, Direction direction, Cursor flight)
{
    /* A handshake message may span records. */
    g_autoptr(GByteArray) messages = g_byte_array_new();
    Record record;
    while (next_record(&flight, &record)) {
        if (record.type == TLS_HANDSHAKE && !view->encrypted[direction]) {
            put_bytes(messages, record.body);
            continue;
        }
        read_messages(view, direction, cursor_over_array(messages));
        g_byte_array_set_size(messages, 0);
        read_other_record(view, direction, &record);
    }
    read_messages(view, direction, cursor_over_array(messages));
}

gsize tls_encrypted_record_offset(Cursor flight, guint index)
{
    Record record;
    for (gsize offset = 0; next_record(&flight, &record); offset += TLS_RECORD_HEADER_BYTES + record.length)
        if (record.type == TLS_APPLICATION_DATA && index-- == 0)
            return offset;
    return 0;
}

gsize tls_flight_least_bytes(Cursor flight)
{
    gsize seen = flight.size, declared = 0;
    Record record;
    while (next_record(&flight, &record))
        declared += TLS_RECORD_HEADER_BYTES + record.length;
    return declared < seen ? declared + TLS_RECORD_HEADER_BYTES : declared;
}

const char *tls_version_name(guint16 version)
{
    if (version > 0x0300 && version <= TLS_1_3)
        return intern_printf("1.%d", version - 0x0301);
    return intern_printf("0x%04x", version);
}

const char *tls_alert_name(gint description)
{
    static const char *const names[] = {
        [0] = "close_notify",
        [10] = "unexpected_message",
        [20] = "bad_record_mac",
        [22] = "record_overflow",
        [40] = "handshake_failure",
        [42] = "bad_certificate",
        [43] = "unsupported_certificate",
        [44] = "certificate_revoked",
        [45] = "certificate_expired",
        [46] = "certificate_unknown",
        [47] = "illegal_parameter",
        [48] = "unknown_ca",
        [49] = "access_denied",
        [50] = "decode_error",
        [51] = "decrypt_error",
        [70] = "protocol_version",
        [71] = "insufficient_security",
        [80] = "internal_error",
        [109] = "missing_extension",
        [116] = "certificate_required",
    };
    if (description < 0)
        return "encrypted";
    if ((gsize)description < G_N_ELEMENTS(names) && names[description])
        return names[description];
    return intern_printf("number %d", description);
}
