/* For formats that end up in hostapd. */
#pragma once

#include "config/tree.h"

/* A section with the names of hostapd.conf. Where its place has another format, that format's table gives the changes,
 * and this machine's OpenSSL configuration does not apply. */
void hostapd_judge(Audit *audit, Setting *bss);
