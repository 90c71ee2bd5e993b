/* A dictionary is a list of its keys and values in turn. */
#ifndef WHYLOAD_PYTHON_SCAN_TABLES_H
#define WHYLOAD_PYTHON_SCAN_TABLES_H

#include "python/scan/frame.h"

struct value table_new(struct scan *scan);
void table_set(struct scan *scan, struct list *entries, struct value key, struct value item);
struct value table_get(const struct list *entries, struct value key, struct value fallback);
/* `name` is items, keys or values. */
struct value table_view(struct scan *scan, const struct list *entries, struct str name);
struct value table_method(struct scan *scan, struct list *entries, struct str name, const struct arguments *arguments);

#endif
