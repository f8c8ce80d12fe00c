/* Tells, among the files that no reader judges, network configuration from notes, source code and the rest. The
 * patterns are in data/lookalikes.csv. */
#pragma once

#include <glib.h>

typedef struct Lookalikes Lookalikes;

Lookalikes *lookalikes_new(void);
void lookalikes_free(Lookalikes *lookalikes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookalikes, lookalikes_free)

/* What the first row of this kind that matches the path or text says; NULL where none does, or for NULL. */
const char *lookalikes_find(Lookalikes *lookalikes, const char *kind, const char *subject);
