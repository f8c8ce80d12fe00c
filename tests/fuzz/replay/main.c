/* Stands in for libFuzzer: gives the target each file that is named, and prints how many. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        g_autofree char *content = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(argv[i], &content, &size, NULL));
        /* Without the NUL after it, so that a sanitizer sees a read past the end. */
        g_autofree uint8_t *data = memcpy(g_malloc(MAX(size, 1)), content, size);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(data, size);
    }
    printf("%d\n", argc - 1);
    return 0;
}
