/* A bounds-checked reader for wire bytes. A read past the end returns zeros and sets `overrun`, so a parser reads a
 * whole structure and checks once. Numbers are big-endian. A cursor borrows its bytes. */
#pragma once

#include <glib.h>

/* For functions that run for each field of a captured packet, and that GCC does not inline at -O2. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

typedef struct {
    const guint8 *data;
    gsize size; /* what is left */
    gboolean overrun;
} Cursor;

static inline Cursor cursor_over(const void *data, gsize size)
{
    return (Cursor){data, size, FALSE};
}

/* Returns the next `size` bytes as a cursor. If fewer are left, it returns those and marks both cursors as overrun. */
ALWAYS_INLINE Cursor cursor_take(Cursor *in, gsize size)
{
    in->overrun |= size > in->size;
    Cursor part = {in->data, MIN(size, in->size), in->overrun};
    if (part.size > 0) {
        in->data += part.size;
        in->size -= part.size;
    }
    return part;
}

static inline Cursor cursor_rest(Cursor *in)
{
    return cursor_take(in, in->size);
}

ALWAYS_INLINE guint32 cursor_number(Cursor *in, gsize width)
{
    if (G_UNLIKELY(width == 0 || width > in->size || in->overrun)) {
        cursor_take(in, width);
        return 0;
    }
    guint32 value = 0;
    for (gsize i = 0; i < width; i++)
        value = value << 8 | in->data[i];
    in->data += width;
    in->size -= width;
    return value;
}

ALWAYS_INLINE guint8 cursor_u8(Cursor *in)
{
    return (guint8)cursor_number(in, 1);
}

ALWAYS_INLINE guint16 cursor_u16(Cursor *in)
{
    return (guint16)cursor_number(in, 2);
}

ALWAYS_INLINE guint32 cursor_u32(Cursor *in)
{
    return cursor_number(in, 4);
}

/* Reads a length of `length_width` bytes, and returns that many bytes. */
ALWAYS_INLINE Cursor cursor_vector(Cursor *in, gsize length_width)
{
    return cursor_take(in, cursor_number(in, length_width));
}

static inline void put_number(GByteArray *out, guint32 value, gsize width)
{
    guint8 bytes[4];
    for (gsize i = 0; i < width; i++)
        bytes[i] = (guint8)(value >> (8 * (width - 1 - i)));
    g_byte_array_append(out, bytes, (guint)width);
}

static inline void put_bytes(GByteArray *out, Cursor bytes)
{
    if (bytes.size > 0)
        g_byte_array_append(out, bytes.data, (guint)bytes.size);
}

static inline Cursor cursor_over_array(const GByteArray *array)
{
    return cursor_over(array->data, array->len);
}
