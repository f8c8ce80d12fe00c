/* For the sanitized build. GLib abandons its table of interned strings on purpose each time that it grows. So
 * LeakSanitizer passes over the first, which is allocated before the program's own code runs, and the later ones. */
#include <sanitizer/lsan_interface.h>

__attribute__((section(".preinit_array"), used)) static void (*const before_libraries)(void) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void)
{
    __lsan_enable();
}

/* The linker's --wrap gives these their names. */
const char *__real_g_intern_string(const char *text);
const char *__wrap_g_intern_string(const char *text);

const char *__wrap_g_intern_string(const char *text)
{
    __lsan_disable();
    const char *interned = __real_g_intern_string(text);
    __lsan_enable();
    return interned;
}
