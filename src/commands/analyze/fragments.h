/* RADIUS packets that need IP fragments: whether those were lost, and the EAP fragment size that avoids them. */
#pragma once

#include "capture/capture.h"

/* The most bytes of RADIUS in one IP packet at an MTU of 1,500. */
guint fragments_ethernet_room(const Authentication *seen);

/* The same, or less where the path has fragmented at less. */
guint fragments_room(const Authentication *seen);

/* For an authentication without a verdict. Empty where the packets do not point to lost fragments. */
Failure fragments_explain(const Authentication *seen);

/* Attributes differ by client and access point, so a size must hold for all that a capture shows. Starts as zeros. */
typedef struct {
    guint room;
    guint largest_bytes[DIRECTION_COUNT];
    guint extra_bytes[DIRECTION_COUNT];
} FragmentAdvice;

void fragment_advice_add(FragmentAdvice *advice, const Authentication *seen);

/* As a fix, it stands for the sizes that are known only once the capture is read. */
extern const char fragments_fix[];

/* The fix with those sizes in place of fragments_fix; any other as it is. Interned. */
const char *fragment_advice_word(const FragmentAdvice *advice, const char *fix);
