/* The server's end of a method, for the model. It sends the same flights as the server given as `dialect`. */
#pragma once

#include "protocols/eap/methods/mschap.h"
#include "software/software.h"

typedef struct EapServer EapServer;
struct EapServer {
    Account account;
    const Implementation *dialect;
    SSL *tunnel;
    Mschap mschap;
    Step (*state)(EapServer *server, Cursor in, GByteArray *out);
};

void eap_server_prepare(SSL_CTX *context, const Implementation *dialect, gboolean resumes);

EapServer eap_server_new(SSL_CTX *context, const Implementation *dialect, const Account *account);
void eap_server_clear(EapServer *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EapServer, eap_server_clear)

/* There is an answer only with STEP_GOES_ON. */
Step eap_server_step(EapServer *server, Cursor flight, GByteArray *answer);
