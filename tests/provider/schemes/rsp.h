/* NIST's known-answer files: records of "name = value" lines, each beginning with its count. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The lines of a file under algorithms/vectors in the public test material. Where that is absent, skips the test and
 * gives NULL. */
GStrv vector_lines(const char *name);

/* Such a file's records, at least one, or NULL as above. Each is a GHashTable that the array owns. */
GPtrArray *rsp_read(const char *name);
GPtrArray *rsp_parse(GStrv lines);

/* A field in hexadecimal, which must be there. The caller owns the bytes. */
GByteArray *rsp_bytes(GHashTable *record, const char *field);
GByteArray *bytes_from_hex(const char *hex);

/* Appends the line "field = HEX". */
void rsp_append(GString *text, const char *field, const uint8_t *bytes, size_t size);
