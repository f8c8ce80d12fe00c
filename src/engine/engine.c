#include "engine/engine.h"

void batch_seed(const Batch *batch, GRand *random)
{
    g_rand_set_seed_array(random, (guint32[]){batch->seed, batch->next}, 2);
}

gboolean batch_retake(Batch *batch, guint attempts)
{
    if (attempts > batch->retakes_left)
        return FALSE;
    batch->retakes_left -= attempts;
    batch->retakes += attempts;
    return TRUE;
}
