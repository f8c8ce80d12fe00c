#include "assess/audit/formats.h"

#define LINE "^[ \\t]*+"
#define ELEMENT "\\A\\s*+<(?s:.*?)(?<=[<:])"

/* The first whose pattern matches. */
static const Format formats[] = {
    {"mobileconfig", ELEMENT "plist[\\s>]", apple_read},
    {"windows", ELEMENT "(W?LANProfile|EapHostConfig)[\\s>]", windows_read},
    {"eap-config", ELEMENT "EAPIdentityProvider(List)?[\\s>]", eap_config_read},
    {"wpa_supplicant", LINE "(network|cred) *= *\\{", wpa_supplicant_read},
    {"networkmanager", LINE "\\[(connection|802-1x)\\]", network_manager_read},
    {"openssl", LINE "openssl_conf[ \\t]*=", openssl_read},
    {"freeradius", LINE "(\\$-?INCLUDE |(eap|client|home_server|realm|listen|modules)\\b[^=;\\n{]*+\\{)",
     freeradius_read},
    {"hostapd", LINE "(ssid2?|ieee8021x|eap_server|auth_server_addr|radius_server_clients|wpa) *=", hostapd_read},
    {FORMAT_CERTIFICATE, "-----BEGIN (\\w+ )?(CERTIFICATE|PKCS7|CMS)-----"},
};

const Format *formats_recognise(Audit *audit, const char *text)
{
    for (gsize i = 0; text && i < G_N_ELEMENTS(formats); i++) {
        if (i == audit->patterns->len)
            g_ptr_array_add(audit->patterns, g_regex_new(formats[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL));
        if (g_regex_match(audit->patterns->pdata[i], text, 0, NULL))
            return &formats[i];
    }
    return NULL;
}
