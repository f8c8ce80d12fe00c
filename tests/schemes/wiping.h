/* Checks that operations on secrets leave nothing behind. Both take a Scheme. */
#pragma once

/* At each processor level, each runs on a stack of its own, where no more than the outermost frames may stay unwiped.
 */
void wiping_check_stack(const void *scheme);
/* Each block that closing a secret key frees is all zeros. */
void wiping_check_heap(const void *scheme);
