/* Fields of nested JSON objects by path, as "ms.total.median". Any object may be NULL. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns the field, borrowed, or NULL. */
json_t *json_at(const json_t *object, const char *path);

/* These return NULL and NAN where the field is missing or has another type. */
const char *json_text_at(const json_t *object, const char *path);
double json_number_at(const json_t *object, const char *path);

/* Takes `value` over, and makes the objects on the way to it. */
void json_set_at(json_t *object, const char *path, json_t *value);
