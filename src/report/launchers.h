/* `env`. */
#ifndef WHYLOAD_REPORT_LAUNCHERS_H
#define WHYLOAD_REPORT_LAUNCHERS_H

#include "report/report.h"

struct launcher_row {
    const char *source, *python;
    const char *problem; /* why it could not be checked, or NULL */
    const struct environment *environment, *deciding;
    struct verdict verdict;
};

typedef VEC(struct launcher_row) launcher_rows;

void report_launchers(const struct printer *p, struct verdict *verdict, launcher_rows rows);

#endif
