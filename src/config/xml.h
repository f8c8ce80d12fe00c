/* XML as a tree of settings, which xml_parse makes: each element is a section, whose value is its text. Namespaces do
 * not count. A document that declares entities is refused, and nothing is fetched. */
#pragma once

#include "config/formats.h"

/* The first element with one of these names at any depth below; NULL where there is none, or for NULL. */
Setting *xml_search(const Setting *element, const char *names);

/* All of them, in the document's order. The array does not own them. */
GPtrArray *xml_search_all(const Setting *element, const char *names);

/* Returns the texts of `elements`, each followed by a semicolon. Interned. `elements` may be NULL. */
const char *xml_join(const GPtrArray *elements);

/* Whether the element exists and its text is one of these words. */
gboolean xml_is(const Setting *element, const char *words);

/* The element's line, or that of `where` for NULL. */
Location xml_location(Location where, const Setting *element);
