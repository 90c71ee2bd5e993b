/* A Jupyter notebook's code cells, as one script. */
#ifndef WHYLOAD_PYTHON_NOTEBOOK_H
#define WHYLOAD_PYTHON_NOTEBOOK_H

#include "base/text.h"

/* NULL if `json` is not a notebook. */
const char *notebook_source(struct arena *arena, struct str json);

#endif
