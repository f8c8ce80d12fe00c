/* Reads what one side of an SSH connection sends in the clear (RFC 4253): its identification line, and its packets up
 * to NEWKEYS. The bytes may be cut anywhere, and a capture may lack some. */
#pragma once

#include "base/cursor.h"

/* RFC 4250 section 4.1.2. */
enum { SSH_DISCONNECT = 1, SSH_KEXINIT = 20, SSH_NEWKEYS = 21, SSH_FIRST_KEX_MESSAGE = 30, SSH_LAST_KEX_MESSAGE = 49 };

enum { SSH_MOST_LINE_BYTES = 255, SSH_MOST_NAME_BYTES = 64, SSH_HEADER_BYTES = 6, SSH_MOST_KEPT_BYTES = 8192 };

/* Nothing can be read from SSH_ENCRYPTED on. */
typedef enum { SSH_IN_LINES, SSH_IN_PACKETS, SSH_ENCRYPTED, SSH_LOST_IN_GAP, SSH_MALFORMED } SshPhase;

/* Starts as zeros. */
typedef struct {
    SshPhase phase;
    char line[SSH_MOST_LINE_BYTES + 1]; /* the current one, and in the end the identification; printable ASCII */
    guint line_bytes;
    gboolean has_identified; /* the identification was seen to its end */

    guint8 header[SSH_HEADER_BYTES]; /* of the current packet: its length, its padding's, and its type */
    guint header_bytes;
    guint left_bytes;    /* of that packet, after the header */
    gboolean is_kept;    /* its next bytes are added to `kexinit` */
    GByteArray *kexinit; /* the start of that message after its type, or NULL */

    guint kex_messages; /* those of the chosen method that have begun */
    gboolean has_disconnected;
} SshReader;

/* Whether a side's first bytes may be an identification line, or are lines of text followed by one. */
gboolean ssh_may_start_stream(Cursor bytes, gboolean is_server);

/* Reads the next bytes, after which `missing_bytes` were not seen. Returns how many of both came after the clear part.
 */
gsize ssh_reader_add(SshReader *reader, Cursor bytes, gsize missing_bytes);
void ssh_reader_clear(SshReader *reader);

/* Returns the identification line after "SSH-2.0-", or NULL if there is none yet. */
const char *ssh_reader_software(const SshReader *reader);

/* The name-lists of a KEXINIT, in their order. */
typedef enum {
    SSH_LIST_KEX,
    SSH_LIST_HOST_KEY,
    SSH_LIST_CIPHER_UP,
    SSH_LIST_CIPHER_DOWN,
    SSH_LIST_MAC_UP,
    SSH_LIST_MAC_DOWN,
    SSH_LIST_COMPRESSION_UP,
    SSH_LIST_COMPRESSION_DOWN,
    SSH_LIST_COUNT,
} SshList;

/* The cursor is overrun if the list was not seen whole. */
Cursor ssh_reader_list(const SshReader *reader, SshList which);

/* Whether the KEXINIT says that a guessed first message of the key exchange follows. */
gboolean ssh_reader_guesses(const SshReader *reader);

/* Whether the KEXINIT has the name that only a client may send (RFC 8308 section 2.1). */
gboolean ssh_reader_claims_client(const SshReader *reader);

typedef char SshName[SSH_MOST_NAME_BYTES + 1];

/* Takes the next whole name from a list, in printable ASCII. Returns FALSE if there is none. It skips the names that
 * only announce an extension (RFC 8308, OpenSSH's strict key exchange, and Dropbear's way to guess). */
gboolean ssh_list_next(Cursor *list, SshName name);

typedef enum { SSH_CHOSEN, SSH_NONE_IN_COMMON, SSH_CHOICE_UNKNOWN } SshChoice;

/* RFC 4253 section 7.1: the client's first name that the server has. `name` is empty unless one is chosen. */
SshChoice ssh_choose(Cursor clients_list, Cursor servers_list, SshName name);
