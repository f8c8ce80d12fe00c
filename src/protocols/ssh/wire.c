#include "protocols/ssh/wire.h"

/* RFC 4253 section 5.1: 1.99 is a server of version 2 that also speaks version 1. */
static const char *const line_starts[] = {"SSH-2.0-", "SSH-1.99-"};

/* OpenSSH's limit. The RFC asks only for 35,000. */
enum { MOST_PACKET_BYTES = 256 << 10 };

enum { COOKIE_BYTES = 16, LANGUAGE_LISTS = 2, MOST_SEARCHED_BYTES = 1500 };

static char printable(guint8 byte)
{
    return g_ascii_isprint(byte) ? (char)byte : '?';
}

static gboolean may_start_line(Cursor bytes)
{
    for (gsize i = 0; bytes.size > 0 && i < G_N_ELEMENTS(line_starts); i++)
        if (bytes.data[0] == 'S' && memcmp(bytes.data, line_starts[i], MIN(bytes.size, strlen(line_starts[i]))) == 0)
            return TRUE;
    return FALSE;
}

gboolean ssh_may_start_stream(Cursor bytes, gboolean is_server)
{
    /* With a lone S, a PostgreSQL server agrees to TLS. */
    if (may_start_line(bytes))
        return !is_server || bytes.size > 1;
    bytes = cursor_over(bytes.data, is_server ? MIN(bytes.size, MOST_SEARCHED_BYTES) : 0);
    while (bytes.size > 0) {
        guint8 byte = cursor_u8(&bytes);
        if (byte < ' ' && !g_ascii_isspace(byte))
            return FALSE;
        if (byte == '\n' && bytes.size >= strlen("SSH-") && may_start_line(bytes))
            return TRUE;
    }
    return FALSE;
}

const char *ssh_reader_software(const SshReader *reader)
{
    for (gsize i = 0; i < G_N_ELEMENTS(line_starts); i++)
        if (g_str_has_prefix(reader->line, line_starts[i]))
            return reader->line + strlen(line_starts[i]);
    return NULL;
}

/* RFC 4253 section 4.2: other lines may come first. No line starts with a zero, and every packet does. */
static void read_line_byte(SshReader *reader, Cursor *in)
{
    if (reader->line_bytes == 0 && in->data[0] == 0) {
        reader->phase = SSH_IN_PACKETS;
        return;
    }
    guint8 byte = cursor_u8(in);
    reader->has_identified = byte == '\n' && ssh_reader_software(reader);
    if (reader->has_identified)
        reader->phase = SSH_IN_PACKETS;
    else if (byte == '\n')
        reader->line_bytes = 0;
    else if (byte != '\r' && reader->line_bytes < SSH_MOST_LINE_BYTES)
        reader->line[reader->line_bytes++] = printable(byte);
    reader->line[reader->line_bytes] = '\0';
}

/* RFC 4253 section 6. */
static void read_header_byte(SshReader *reader, Cursor *in)
{
    reader->header[reader->header_bytes++] = cursor_u8(in);
    if (reader->header_bytes < SSH_HEADER_BYTES)
        return;
    reader->header_bytes = 0;
    Cursor header = cursor_over(reader->header, SSH_HEADER_BYTES);
    guint32 length = cursor_u32(&header);
    guint8 padding = cursor_u8(&header), type = cursor_u8(&header);
    if (length > MOST_PACKET_BYTES || padding < 4 || length < padding + 2U) {
        reader->phase = SSH_MALFORMED;
        return;
    }
    reader->left_bytes = length - 2;
    reader->kex_messages += type >= SSH_FIRST_KEX_MESSAGE && type <= SSH_LAST_KEX_MESSAGE;
    reader->has_disconnected |= type == SSH_DISCONNECT;
    reader->is_kept = type == SSH_KEXINIT && !reader->kexinit;
    if (reader->is_kept)
        reader->kexinit = g_byte_array_new();
}

/* Returns how many of `size` bytes belong to the current packet. */
static gsize pass_body(SshReader *reader, gsize size)
{
    size = MIN(size, reader->left_bytes);
    reader->left_bytes -= (guint)size;
    if (reader->left_bytes == 0 && reader->header[SSH_HEADER_BYTES - 1] == SSH_NEWKEYS)
        reader->phase = SSH_ENCRYPTED;
    return size;
}

static void read_body(SshReader *reader, Cursor *in)
{
    Cursor body = cursor_take(in, pass_body(reader, in->size));
    if (reader->is_kept)
        put_bytes(reader->kexinit, cursor_take(&body, SSH_MOST_KEPT_BYTES - reader->kexinit->len));
}

gsize ssh_reader_add(SshReader *reader, Cursor bytes, gsize missing_bytes)
{
    bytes.overrun = FALSE;
    while (bytes.size > 0 && reader->phase < SSH_ENCRYPTED) {
        if (reader->phase == SSH_IN_LINES)
            read_line_byte(reader, &bytes);
        else if (reader->left_bytes == 0)
            read_header_byte(reader, &bytes);
        else
            read_body(reader, &bytes);
    }
    if (missing_bytes > 0 && reader->left_bytes > 0) {
        reader->is_kept = FALSE;
        missing_bytes -= pass_body(reader, missing_bytes);
    }
    if (missing_bytes > 0 && reader->phase < SSH_ENCRYPTED)
        reader->phase = SSH_LOST_IN_GAP;
    return bytes.size + missing_bytes;
}

void ssh_reader_clear(SshReader *reader)
{
    g_clear_pointer(&reader->kexinit, g_byte_array_unref);
}

/* Returns the KEXINIT from after its first `count` name-lists. */
static Cursor skip_lists(const SshReader *reader, guint count)
{
    Cursor in = reader->kexinit ? cursor_over_array(reader->kexinit) : cursor_over(NULL, 0);
    cursor_take(&in, COOKIE_BYTES);
    for (guint i = 0; i < count; i++)
        cursor_vector(&in, 4);
    return in;
}

Cursor ssh_reader_list(const SshReader *reader, SshList which)
{
    Cursor in = skip_lists(reader, which);
    return cursor_vector(&in, 4);
}

gboolean ssh_reader_guesses(const SshReader *reader)
{
    Cursor in = skip_lists(reader, SSH_LIST_COUNT + LANGUAGE_LISTS);
    return cursor_u8(&in) != 0;
}

static gboolean take_name(Cursor *list, SshName name)
{
    const guint8 *comma = list->size > 0 ? memchr(list->data, ',', list->size) : NULL;
    if (list->size == 0 || (!comma && list->overrun))
        return FALSE;
    Cursor whole = cursor_take(list, comma ? (gsize)(comma - list->data) : list->size);
    cursor_take(list, comma != NULL);
    gsize size = MIN(whole.size, SSH_MOST_NAME_BYTES);
    for (gsize i = 0; i < size; i++)
        name[i] = whole.data[i] == ' ' ? '?' : printable(whole.data[i]);
    name[size] = '\0';
    return TRUE;
}

gboolean ssh_reader_claims_client(const SshReader *reader)
{
    Cursor list = ssh_reader_list(reader, SSH_LIST_KEX);
    for (SshName name; take_name(&list, name);)
        if (g_str_equal(name, "ext-info-c"))
            return TRUE;
    return FALSE;
}

gboolean ssh_list_next(Cursor *list, SshName name)
{
    while (take_name(list, name))
        if (*name && !g_str_has_prefix(name, "ext-info-") && !g_str_has_prefix(name, "kex-strict-") &&
            !g_str_has_prefix(name, "kexguess2@"))
            return TRUE;
    return FALSE;
}

static gboolean list_has(Cursor list, const char *wanted)
{
    for (SshName name; ssh_list_next(&list, name);)
        if (g_str_equal(name, wanted))
            return TRUE;
    return FALSE;
}

SshChoice ssh_choose(Cursor clients_list, Cursor servers_list, SshName name)
{
    /* No real list is this long, and the search takes quadratic time. */
    enum { MOST_NAMES = 128 };
    guint count = 0;
    while (count++ < MOST_NAMES && ssh_list_next(&clients_list, name)) {
        if (list_has(servers_list, name))
            return SSH_CHOSEN;
        if (servers_list.overrun)
            break; /* the part that was not seen may have it */
    }
    *name = '\0';
    return clients_list.size > 0 || clients_list.overrun || servers_list.overrun ? SSH_CHOICE_UNKNOWN
                                                                                 : SSH_NONE_IN_COMMON;
}
