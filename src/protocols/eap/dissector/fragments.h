/* RADIUS packets that need IP fragments: whether those were lost, and the EAP fragment size that avoids them. */
#pragma once

#include "protocols/eap/dissector/session.h"

/* The most bytes of RADIUS in one IP packet at an MTU of 1,500. */
guint fragments_ethernet_room(const EapSession *session);

/* The same, or the smaller size at which the path was seen to fragment. */
guint fragments_room(const EapSession *session);

/* For an authentication without a verdict. Empty where the packets do not point to lost fragments. */
Failure fragments_explain(const EapSession *session);

void fragment_advice_add(FragmentAdvice *advice, const EapSession *session);

/* A placeholder for the fix that states fragment sizes, which are known only once the capture is read. */
extern const char fragments_fix[];

/* Returns the fix that states those sizes, interned. */
const char *fragment_advice_word(const FragmentAdvice *advice);
