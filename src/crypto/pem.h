/* Normalises PEM text. */
#pragma once

#include <glib.h>
#include <openssl/bio.h>

/* Returns the file as OpenSSL can parse it, whatever its encoding, line ends and indentation; NULL if it is binary. */
char *pem_tidy(GBytes *bytes);

/* Returns a copy of what was written to a memory BIO. */
char *pem_take_text(BIO *memory);
