/* Checks that operations on secrets leave nothing behind. */
#pragma once

#include "scheme.h"

/* Each runs on a stack of its own, where it may not reach far, and no more than the outermost frames may stay unwiped.
 */
void wiping_check_stack(const Scheme *scheme);
/* Each block that closing a secret key frees is all zeros. */
void wiping_check_heap(const Scheme *scheme);
