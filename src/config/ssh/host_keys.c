/* The types of sshd's host keys. Nothing else of a key is kept. */
#include "config/ssh/lists.h"

#include "base/cursor.h"
#include "base/text.h"
#include "config/ssh/syntax.h"

#define PRIVATE_KEY "-----BEGIN OPENSSH PRIVATE KEY-----"

/* By OpenSSH's PROTOCOL.key: a magic text, the cipher, the key derivation, its options, a count, and the public key. */
static char *private_key_type(const char *base64)
{
    gsize size = 0;
    g_autofree guint8 *data = g_base64_decode(base64, &size);
    Cursor in = cursor_over(data, size);
    cursor_take(&in, sizeof "openssh-key-v1");
    for (guint i = 0; i < 3; i++)
        cursor_vector(&in, 4);
    cursor_u32(&in);
    Cursor key = cursor_vector(&in, 4), type = cursor_vector(&key, 4);
    return type.overrun ? NULL : g_strndup((const char *)type.data, type.size);
}

/* Reads a private key in OpenSSH's format, or a public one. Returns NULL for anything else. */
static const char *read_type(ConfigFiles *files, const Setting *root, const char *path)
{
    g_autoptr(GBytes) bytes = ssh_is_outside_copy(root, path) ? NULL : config_open(files, path, NULL);
    g_autofree char *text = bytes ? text_decode(bytes) : NULL;
    if (!text)
        return NULL;
    g_autofree char *type = g_str_has_prefix(text, PRIVATE_KEY "\n") ? private_key_type(text + strlen(PRIVATE_KEY))
                                                                     : g_strndup(text, strcspn(text, " "));
    return type && config_matches(files, "\\A(ssh|ecdsa|sk)-[-a-z0-9.@]{1,60}\\z", 0, type) ? g_intern_string(type)
                                                                                            : NULL;
}

/* Only root may read the private key, so its public half stands in. Returns whether the type was added. */
static gboolean add_key(ConfigFiles *files, const Setting *root, const char *path, GPtrArray *types)
{
    const char *type = path ? read_type(files, root, path) : NULL;
    type = type || !path ? type : read_type(files, root, intern_printf("%s.pub", path));
    if (type)
        g_ptr_array_add(types, (gpointer)type);
    return type != NULL;
}

GPtrArray *ssh_read_host_keys(ConfigFiles *files, const Setting *root, const Implementation *release)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new(), settings = ssh_find_all(root, "hostkey");
    g_autoptr(GPtrArray) defaults = ssh_names(release, "host_keys");
    gboolean are_read = !root->unresolved && !ssh_is_part(root);
    for (guint i = 0; i < settings->len; i++)
        are_read &= add_key(files, root, ssh_locate(files, root, ((const Setting *)settings->pdata[i])->value), types);
    /* Without HostKey, sshd takes those of its default keys that exist. */
    for (guint i = 0; settings->len == 0 && i < defaults->len; i++) {
        const char *path = ssh_locate(files, root, intern_printf("ssh_host_%s_key", (char *)defaults->pdata[i]));
        are_read &= add_key(files, root, path, types) || !g_file_test(path, G_FILE_TEST_EXISTS);
    }
    return are_read && types->len ? g_steal_pointer(&types) : NULL;
}

gboolean ssh_keys_can_sign(const GPtrArray *types, const char *algorithm)
{
    algorithm = g_str_has_prefix(algorithm, "rsa-sha2-") ? "ssh-rsa" : algorithm;
    const char *certificate = strstr(algorithm, "-cert");
    gsize length = certificate ? (gsize)(certificate - algorithm) : strcspn(algorithm, "@");
    for (guint i = 0; i < types->len; i++)
        if (strcspn(types->pdata[i], "@") == length && strncmp(types->pdata[i], algorithm, length) == 0)
            return TRUE;
    return FALSE;
}
