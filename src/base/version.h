/* Dotted version numbers, kept as text because drivers have leading zeros. Text after the numbers is ignored. */
#ifndef WHYLOAD_BASE_VERSION_H
#define WHYLOAD_BASE_VERSION_H

#include "base/text.h"

/* 0 where there is no such field. */
long version_field(const char *version, size_t index);
size_t version_fields(const char *version);
/* Below, at or above zero. Missing fields count as 0. */
int version_compare(const char *a, const char *b);
/* Compares only the fields that `series` has: 10.1.243 is level with 10.1 and with 10. */
int version_compare_series(const char *version, const char *series);
/* The first `count` fields. */
const char *version_head(struct arena *arena, const char *version, size_t count);
/* The first run of at least `fields` dotted numbers in `text`, or NULL. */
const char *version_in(struct arena *arena, struct str text, size_t fields);
void versions_sort(names *versions);

#endif
