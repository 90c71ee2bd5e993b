/* XML that we read, through Expat, as a flat list of elements in document order. */
#ifndef WHYLOAD_BASE_XML_H
#define WHYLOAD_BASE_XML_H

#include "base/text.h"

struct xml_element {
    const char *name, *text;
    names attributes; /* name, value, name, value */
    size_t line, depth;
};

typedef VEC(struct xml_element) xml_elements;

/* What was read before any damage. `*past_limits` is set if sound XML was left unread. */
xml_elements xml_read(struct arena *arena, struct str text, bool *past_limits);
const char *xml_attribute(const struct xml_element *element, const char *name);

#endif
