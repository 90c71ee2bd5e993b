/* Finds the messages in a stream of plain text, of which it holds only a window. */
#ifndef WHYLOAD_EXPLAIN_SCANNER_H
#define WHYLOAD_EXPLAIN_SCANNER_H

#include "explain/hit.h"

struct scanner *scanner_start(struct arena *arena, signature_list signatures);
void scanner_add(struct scanner *scanner, struct str text);
/* In the order of the log. A message that is repeated is given once. */
hit_list scanner_finish(struct scanner *scanner);
/* As build_log_error finds it, or NULL. */
const char *scanner_first_error(const struct scanner *scanner);

#endif
