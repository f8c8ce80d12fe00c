/* For formats that end up in hostapd. */
#pragma once

#include "config/formats.h"

/* Describes one section with the names of hostapd.conf. Where its location has another format, it runs on another
 * device, to which this machine's OpenSSL configuration does not apply. */
void hostapd_describe_bss(ConfigFacts *facts, Setting *bss);
