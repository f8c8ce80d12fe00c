/* An Apple profile may be a binary property list, and either kind may be signed (CMS, RFC 5652). The signature is not
 * checked: it says who made the profile, not how strong its settings are. */
#include "config/formats.h"

#include <openssl/cms.h>
#include <plist/plist.h>

enum { TRAILER_BYTES = 32, MOST_DEPTH = 32, OBJECT_COST = 256, ARRAY = 10, DICTIONARY = 13 };

typedef struct {
    const guint8 *data;
    guint64 size;
    guint64 offset_bytes;
    guint64 reference_bytes;
    guint64 table;
    guint64 cost;
} BinaryList;

/* Past the end it returns a number larger than any file. */
static guint64 number_at(const BinaryList *list, guint64 offset, guint64 bytes)
{
    guint64 number = 0;
    if (bytes == 0 || bytes > 8 || offset > list->size - bytes)
        return G_MAXUINT32;
    for (guint64 i = 0; i < bytes; i++)
        number = number << 8 | list->data[offset + i];
    return MIN(number, G_MAXUINT32);
}

/* Objects are shared by reference and libplist copies each, so a small file can unfold without bound. */
static gboolean unfolds_in_bounds(BinaryList *list, guint64 object, guint depth)
{
    guint64 at = number_at(list, list->table + object * list->offset_bytes, list->offset_bytes);
    guint64 marker = number_at(list, at++, 1), kind = marker >> 4, count = marker & 15;
    if (marker > G_MAXUINT8 || depth > MOST_DEPTH)
        return FALSE;
    if (kind > 3 && count == 15) {
        guint64 bytes = 1U << (number_at(list, at++, 1) & 15);
        count = number_at(list, at, bytes);
        at += bytes;
    }
    list->cost += OBJECT_COST + count;
    guint64 references = kind == DICTIONARY ? 2 * count : kind >= ARRAY ? count : 0;
    for (guint64 i = 0; i < references && list->cost <= CONFIG_MOST_FILE_BYTES; i++)
        if (!unfolds_in_bounds(list, number_at(list, at + i * list->reference_bytes, list->reference_bytes), depth + 1))
            return FALSE;
    return list->cost <= CONFIG_MOST_FILE_BYTES;
}

static gboolean is_binary(const guint8 *data, gsize size)
{
    return size > TRAILER_BYTES && memcmp(data, "bplist00", strlen("bplist00")) == 0;
}

static GBytes *binary_to_xml(const guint8 *data, gsize size, const char *path, GError **error)
{
    BinaryList list = {data, size, data[size - 26], data[size - 25]};
    list.table = number_at(&list, size - 8, 8);
    plist_t tree = NULL;
    if (unfolds_in_bounds(&list, number_at(&list, size - 16, 8), 0))
        plist_from_bin((const char *)data, (guint32)size, &tree);
    char *xml = NULL;
    guint32 length = 0;
    if (tree)
        plist_to_xml(tree, &xml, &length);
    plist_free(tree);
    if (!xml)
        (void)error_input(error, "%s is a binary property list that is damaged, or unfolds beyond 16 MiB", path);
    return xml ? g_bytes_new_with_free_func(xml, length, free, xml) : NULL;
}

static GBytes *signed_content(const guint8 *data, gsize size)
{
    CMS_ContentInfo *message = size > 0 && *data == 0x30 ? d2i_CMS_ContentInfo(NULL, &data, (long)size) : NULL;
    gboolean is_signed = message && OBJ_obj2nid(CMS_get0_type(message)) == NID_pkcs7_signed;
    ASN1_OCTET_STRING **content = is_signed ? CMS_get0_content(message) : NULL;
    GBytes *bytes = content && *content && ASN1_STRING_length(*content) > 0
                        ? g_bytes_new(ASN1_STRING_get0_data(*content), (gsize)ASN1_STRING_length(*content))
                        : NULL;
    CMS_ContentInfo_free(message);
    ERR_clear_error();
    return bytes;
}

GBytes *apple_unwrap(GBytes *bytes, const char *path, GError **error)
{
    g_autoptr(GBytes) content = signed_content(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(content ? content : bytes, &size);
    return is_binary(data, size) ? binary_to_xml(data, size, path, error) : g_steal_pointer(&content);
}
