#include "engine/engine.h"

#include "base/names.h"
#include "speed/speed.h"

const Engine *const engines[] = {&testbed_engine, &model_engine, &radio_engine, &tls_engine,
                                 &speed_engine,   &live_engine,  NULL};

const Engine *engine_choose(const char *kind, const char *typed, GError **error)
{
    const char *names[G_N_ELEMENTS(engines)] = {0};
    const Engine *of_kind[G_N_ELEMENTS(engines)] = {0};
    gsize count = 0;
    for (const Engine *const *engine = engines; *engine; engine++) {
        if (g_str_equal((*engine)->kind, kind)) {
            names[count] = (*engine)->name;
            of_kind[count++] = *engine;
        }
    }
    const char *name = typed ? names_choose(typed, names, "engine", error) : names[0];
    for (gsize i = 0; i < count; i++)
        if (names[i] == name)
            return of_kind[i];
    return NULL;
}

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
