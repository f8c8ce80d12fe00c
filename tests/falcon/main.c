#include "schemes/properties.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_tests(scheme_cases);
    return g_test_run();
}
