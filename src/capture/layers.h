/* Takes each frame through its mirrors, tunnels and fragments to the reader of its transport, once. */
#pragma once

#include "capture/file.h"
#include "capture/sessions.h"

typedef struct Layers Layers;

Layers *layers_new(Sessions *sessions);

/* Completes the totals. */
void layers_free(Layers *layers);

void layers_add(Layers *layers, const Frame *frame);
