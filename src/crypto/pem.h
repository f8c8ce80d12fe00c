/* PEM text as people save it. */
#pragma once

#include <glib.h>
#include <openssl/bio.h>

/* The file as OpenSSL wants it, whatever its encoding, line ends and indentation; NULL where it is binary. */
char *pem_tidy(GBytes *bytes);

/* What was written to a memory BIO. */
char *pem_take_text(BIO *memory);
