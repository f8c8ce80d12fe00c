/* FreeRADIUS's eap modules and RadSec sections, with the defaults of src/main/tls.c. */
#pragma once

#include "assess/audit/tree.h"

/* An inner module runs only inside another's tunnel. */
void freeradius_judge_eap(Audit *audit, const Setting *eap, gboolean is_inner);
void freeradius_judge_radsec(Audit *audit, Setting *tls, gboolean is_client);
