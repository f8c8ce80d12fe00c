#include "crypto/password.h"

#include <openssl/err.h>

#include "base/files.h"
#include "base/text.h"

#define VARIABLE "PQTOLL_KEY_PASSWORD"

/* OpenSSL's buffer for a key's password has 1,024 bytes. */
enum { MOST_FILE_BYTES = 1024 };

char *password_take_from_environment(void)
{
    char *value = getenv(VARIABLE), *password = g_strdup(value ? value : "");
    /* /proc shows the environment that a process started with, in forked children too. */
    if (value)
        OPENSSL_cleanse(value, strlen(value));
    g_unsetenv(VARIABLE);
    return password;
}

char *password_read_file(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = files_read(path, MOST_FILE_BYTES, error);
    char *text = bytes ? text_decode_secret(bytes) : NULL;
    if (text)
        text[strcspn(text, "\r\n")] = '\0';
    else if (bytes)
        (void)error_input(error, "%s must hold the password as a line of text", path);
    return text;
}

gboolean password_refuse(const Library *library, const char *path, GError **error)
{
    if (!*library->password)
        return error_input(error, "%s needs its password. Give it with --key-password-file FILE, or in " VARIABLE ".",
                           path);
    return error_input(error, "%s does not open: the password is wrong, or the file is damaged%s", path,
                       OSSL_PROVIDER_available(library->context, "legacy")
                           ? ""
                           : ", or it has an old cipher such as RC2, and this OpenSSL no legacy provider");
}

OSSL_PROVIDER *password_load_old_ciphers(OSSL_LIB_CTX *context)
{
    OSSL_PROVIDER *legacy = OSSL_PROVIDER_try_load(context, "legacy", TRUE);
    ERR_clear_error();
    return legacy;
}
