#include "config/cisco/syntax.h"

#include "base/names.h"

/* The first words of a mode's commands tell where it ends in a file without indentation. */
static const struct {
    const char *opener;
    const char *commands;
} modes[] = {
    {"radius server", "address key pac dtls tls automate-tester timeout retransmit non-standard backoff"},
    {"radius-server local", "nas user group eapfast authentication no"},
    {"aaa group server radius", "server server-private deadtime ip ipv6 load-balance mac-delimiter subscriber"},
    {"aaa server radius dynamic-author", "client server-key auth-type port ignore domain dtls"},
    {"eap profile", "method pki-trustpoint description ciphersuite"},
    {"wlan", "security no shutdown client radio broadcast-ssid session-timeout wmm ccx description mac-filtering"},
    {"dot11 ssid", "authentication vlan guest-mode mbssid wpa-psk accounting"},
    {"crypto pki certificate chain", "certificate quit"},
};

const char *cisco_after(const Setting *command, const char *words)
{
    gsize length = strlen(words);
    if (!command || g_ascii_strncasecmp(command->name, words, length) != 0 || !strchr(" ", command->name[length]))
        return NULL;
    return command->name + length + (command->name[length] == ' ');
}

const Setting *cisco_find(const Setting *mode, const char *words)
{
    for (guint i = mode->children->len; i-- > 0;)
        if (cisco_after(mode->children->pdata[i], words))
            return mode->children->pdata[i];
    return NULL;
}

static const char *commands_of(const Setting *command)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        if (cisco_after(command, modes[i].opener))
            return modes[i].commands;
    return NULL;
}

static char *squeeze(char *line)
{
    char *to = g_strdelimit(g_strstrip(line), "\t", ' ');
    for (const char *from = line; *from; from++)
        if (*from != ' ' || from[1] != ' ')
            *to++ = *from;
    *to = '\0';
    return line;
}

/* "banner KIND ^C TEXT ^C" may span lines, and its text is no command. */
static void skip_banner(const char *line, char **text, guint *number)
{
    const char *start = strchr(line + strlen("banner "), ' ');
    if (!start || !*text)
        return;
    g_autofree char *delimiter = g_strndup(start + 1, g_str_has_prefix(start + 1, "^C") ? 2 : 1);
    const char *end = strstr(start + 1 + strlen(delimiter), delimiter) ? NULL : strstr(*text, delimiter);
    for (; end && *text && *text <= end; ++*number)
        strsep(text, "\n");
}

static gboolean belongs(const char *commands, const char *line)
{
    g_autofree char *first = g_strndup(line, strcspn(line, " "));
    return names_list_has(commands, first) ||
           (names_list_has(commands, "certificate") && line[strspn(line, G_CSET_DIGITS "ABCDEFabcdef ")] == '\0');
}

gboolean cisco_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error G_GNUC_UNUSED)
{
    Setting *mode = NULL;
    gsize mode_indent = 0;
    for (guint number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        gsize indent = strspn(line, " \t");
        line = squeeze(line);
        if (g_str_has_prefix(line, "banner "))
            skip_banner(line, &text, &number);
        if (!*line || *line == '!')
            continue;
        if (mode && (indent > mode_indent || belongs(commands_of(mode), line))) {
            tree_add_section(mode, line, NULL, location_at(root->where, number));
            continue;
        }
        mode = tree_add_section(root, line, NULL, location_at(root->where, number));
        mode = commands_of(mode) ? mode : NULL;
        mode_indent = indent;
    }
    return TRUE;
}

/* Type 7 is two decimal digits, an offset into this fixed text, and then the key XORed with it in hexadecimal. */
static char *decode_type_7(const char *text)
{
    static const char mask[] = "dsfd;kfoA,.iyewrkldJKDHSUBsgvca69834ncxv9873254k;fg87";
    gsize length = strcspn(text, " ");
    if (length < 4 || length % 2 || strspn(text, G_CSET_DIGITS) < 2 ||
        strspn(text, G_CSET_DIGITS "ABCDEFabcdef") != length)
        return NULL;
    g_autofree char *key = g_malloc0(length / 2);
    gsize offset = (gsize)g_ascii_digit_value(text[0]) * 10 + (gsize)g_ascii_digit_value(text[1]);
    for (gsize i = 0; 2 * i + 2 < length; i++) {
        int byte = g_ascii_xdigit_value(text[2 * i + 2]) * 16 + g_ascii_xdigit_value(text[2 * i + 3]);
        key[i] = (char)(byte ^ mask[(offset + i) % (sizeof mask - 1)]);
        if (!g_ascii_isprint(key[i]))
            return NULL;
    }
    return g_steal_pointer(&key);
}

char *cisco_decode_key(const char *text)
{
    if (g_str_has_prefix(text, "7 "))
        return decode_type_7(text + 2);
    text += g_str_has_prefix(text, "0 ") ? 2 : 0;
    /* Other types, other makers' encrypted keys, templates, and what backup tools leave in a key's place. */
    gboolean is_hidden = g_regex_match_simple("^(\\d |(cipher(text)?|encrypted|plaintext|simple) "
                                              "|<.*>$|\\{\\{|\\$\\{|\\*+$|x+$|\\[?(removed|redacted)\\]?$|$)",
                                              text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return is_hidden ? NULL : g_strdup(text);
}
