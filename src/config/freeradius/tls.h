/* FreeRADIUS's eap modules and RadSec sections, with the defaults of src/main/tls.c. */
#pragma once

#include "config/freeradius/tunnels.h"

void freeradius_judge_eap(Audit *audit, const Setting *eap, const VirtualServers *servers);
void freeradius_judge_radsec(Audit *audit, Setting *tls, gboolean is_client);
