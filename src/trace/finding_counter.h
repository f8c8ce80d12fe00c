/* Counts the findings about a capture's handshakes. Each kind keeps one message, so that memory stays flat. */
#pragma once

#include "record/finding.h"

typedef struct {
    GArray *kinds;
    guint64 frame; /* the first frame of the handshake that is being counted */
} FindingCounter;

/* The caller frees `kinds`. */
FindingCounter finding_counter_new(void);

/* Counts a case. For the first with this id and fix, returns the finding whose message is to be set; else NULL. */
Finding *finding_counter_add(FindingCounter *counter, const char *id, Severity severity, const char *fix);

/* Counts a case. The remaining arguments format the message, and are evaluated for the first case only. */
#define COUNT_FINDING(counter, id, severity, fix, ...)                                                                 \
    do {                                                                                                               \
        Finding *first = finding_counter_add(counter, id, severity, fix);                                              \
        if (first)                                                                                                     \
            first->message = intern_printf(__VA_ARGS__);                                                               \
    } while (0)

void finding_counter_add_failure(FindingCounter *counter, const Failure *failure);

/* Sets the fix of each kind whose fix is the pointer `placeholder`. */
void finding_counter_replace_fix(FindingCounter *counter, const char *placeholder, const char *fix);

/* Adds a finding for each kind, with its number of cases among `total` and the first one's frame. */
void finding_counter_report(const FindingCounter *counter, guint64 total, GArray *findings);
