#include "base/json_path.h"

#include <math.h>

json_t *json_at(const json_t *object, const char *path)
{
    gsize length = strcspn(path, ".");
    json_t *field = json_object_getn(object, path, length);
    return path[length] ? json_at(field, path + length + 1) : field;
}

const char *json_text_at(const json_t *object, const char *path)
{
    return json_string_value(json_at(object, path));
}

double json_number_at(const json_t *object, const char *path)
{
    const json_t *field = json_at(object, path);
    return json_is_number(field) ? json_number_value(field) : NAN;
}

void json_set_at(json_t *object, const char *path, json_t *value)
{
    gsize length = strcspn(path, ".");
    if (!path[length] || !json_is_object(json_object_getn(object, path, length)))
        json_object_setn_new(object, path, length, path[length] ? json_object() : value);
    if (path[length])
        json_set_at(json_object_getn(object, path, length), path + length + 1, value);
}
