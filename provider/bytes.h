/* Borrowed byte strings, and appending to OpenSSL's growing buffer, which wipes what it frees. */
#pragma once

#include <openssl/buffer.h>
#include <string.h>

#include "scheme.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Frees a variable when it leaves its scope: AUTO(EVP_PKEY) key = ...; */
#define AUTO(Type) __attribute__((cleanup(auto_free_##Type))) __typeof__(Type) *
#define DEFINE_AUTO(Type, function)                                                                                    \
    static inline void auto_free_##Type(__typeof__(Type) **pointer)                                                    \
    {                                                                                                                  \
        function(*pointer);                                                                                            \
    }
DEFINE_AUTO(BUF_MEM, BUF_MEM_free)

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

enum { LENGTH_PREFIX_BYTES = 4 };

/* Moves the first size bytes of in to out. */
MUST_USE static inline bool bytes_take(Bytes *in, size_t size, Bytes *out)
{
    if (size > in->size)
        return false;
    *out = (Bytes){in->data, size};
    *in = (Bytes){in->data + size, in->size - size};
    return true;
}

MUST_USE static inline bool bytes_take_length(Bytes *in, size_t *length)
{
    Bytes prefix;
    if (!bytes_take(in, LENGTH_PREFIX_BYTES, &prefix))
        return false;
    *length = 0;
    for (size_t i = 0; i < prefix.size; i++)
        *length = *length << 8 | prefix.data[i];
    return true;
}

static inline void bytes_put_length(uint8_t *out, size_t length)
{
    for (size_t i = LENGTH_PREFIX_BYTES; i-- > 0; length >>= 8)
        out[i] = (uint8_t)length;
}

/* Its running time depends only on the sizes. */
static inline bool bytes_equal(Bytes first, Bytes second)
{
    return first.size == second.size && CRYPTO_memcmp(first.data, second.data, first.size) == 0;
}

static inline Bytes buffer_bytes(const BUF_MEM *buffer)
{
    return (Bytes){buffer->data ? (const uint8_t *)buffer->data : (const uint8_t *)"", buffer->length};
}

/* Extends the buffer, and returns the start of the new bytes. */
static inline uint8_t *buffer_extend(BUF_MEM *buffer, size_t size)
{
    size_t start = buffer->length;
    return BUF_MEM_grow_clean(buffer, start + size) ? (uint8_t *)buffer->data + start : NULL;
}

MUST_USE static inline bool buffer_append(BUF_MEM *buffer, Bytes bytes)
{
    if (bytes.size == 0)
        return true;
    uint8_t *room = buffer_extend(buffer, bytes.size);
    return room && memcpy(room, bytes.data, bytes.size);
}
