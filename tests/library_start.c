/* For the sanitized build. GLib allocates its table of interned strings when it is loaded, and abandons that on purpose
 * once the table grows. So LeakSanitizer passes over what libraries allocate before the program's own code runs. */
#include <sanitizer/lsan_interface.h>

__attribute__((section(".preinit_array"), used)) static void (*const before_libraries)(void) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void)
{
    __lsan_enable();
}
