#include "net/processors.h"

Processors processors_divide(void)
{
    Processors processors = {0};
    int present = sched_getcpu();
    sched_getaffinity(0, sizeof processors.all, &processors.all);
    processors.relay = processors.others = processors.all;
    if (present >= 0 && CPU_COUNT(&processors.all) > 1) {
        CPU_ZERO(&processors.relay);
        CPU_SET(present, &processors.relay);
        CPU_CLR(present, &processors.others);
    }
    return processors;
}

void processors_use(const cpu_set_t *set)
{
    sched_setaffinity(0, sizeof *set, set);
}

gboolean processors_are_several(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}
