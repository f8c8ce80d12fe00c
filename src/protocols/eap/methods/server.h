/* The server's end of a method, for the model. It says what FreeRADIUS 3.2 or hostapd 2.10 says, flight for flight. */
#pragma once

#include "protocols/eap/methods/mschap.h"

/* Where the two differ. */
typedef struct {
    const char *name;
    guint peap_version;
    gboolean sends_change_cipher_spec;
    gboolean adds_root;
    guint tickets;                /* after a full handshake, even with resumption off */
    gboolean confirms_resumption; /* else EAP-Success follows the client's Finished at once */
    gboolean resumes_twice;       /* the ticket from a resumed handshake works */
    const char *mschap_name;
    const char *mschap_message;
    guint state_bytes; /* of its RADIUS State attribute */
} Dialect;

/* By a server's name in data/limits.csv. */
const Dialect *eap_server_dialect(const char *name);

typedef struct EapServer EapServer;
struct EapServer {
    Account account;
    const Dialect *dialect;
    SSL *tunnel;
    Mschap mschap;
    Step (*state)(EapServer *server, Cursor in, GByteArray *out);
};

void eap_server_prepare(SSL_CTX *context, const Dialect *dialect, gboolean resumes);

EapServer eap_server_new(SSL_CTX *context, const Dialect *dialect, const Account *account);
void eap_server_clear(EapServer *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EapServer, eap_server_clear)

/* There is an answer only with STEP_GOES_ON. */
Step eap_server_step(EapServer *server, Cursor flight, GByteArray *answer);
