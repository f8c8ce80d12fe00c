/* Small additions to GLib, which the whole program uses. */
#pragma once

#include <glib.h>

/* Allocates a structure with the given initialiser. g_free frees it. */
#define heap_new(Type, ...) ((Type *)g_memdup2(&(Type){__VA_ARGS__}, sizeof(Type)))

#define array_new(Type) g_array_new(FALSE, FALSE, sizeof(Type))

/* Appends a structure with the given initialiser to a GArray. */
#define array_add(array, Type, ...) g_array_append_vals(array, &(Type){__VA_ARGS__}, 1)

/* Interned texts last as long as the process. intern_take frees its argument. */
const char *intern_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *intern_take(char *text);

/* Appends `item`, after `separator` unless the list is empty. */
void list_append(GString *list, const char *separator, const char *item);

/* Closes the descriptor unless it is -1, and keeps errno. AUTO_CLOSE does that at the end of a variable's scope. */
void descriptor_close(const int *fd);
#define AUTO_CLOSE __attribute__((cleanup(descriptor_close)))
