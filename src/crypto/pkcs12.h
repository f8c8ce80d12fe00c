/* PKCS#12 files (RFC 7292), opened with the library's password. */
#pragma once

#include "crypto/library.h"

/* 600,000 is the most that is commonly advised. */
enum { PKCS12_MOST_ITERATIONS = 5000000 };

typedef enum { PKCS12_CERTIFICATES, PKCS12_KEYS } Pkcs12Part;

/* Whether the file is PKCS#12, in DER, BER or base64. If so, `pem` gets that part of it as PEM that is not encrypted,
 * or NULL with an error. `path` is for errors. */
gboolean pkcs12_unpack(const Library *library, GBytes *bytes, Pkcs12Part part, const char *path, char **pem,
                       GError **error);
