/* `list` and `advise`. */
#ifndef WHYLOAD_REPORT_INVENTORY_H
#define WHYLOAD_REPORT_INVENTORY_H

#include "cuda/inventory.h"
#include "remedy/advice.h"
#include "report/report.h"

/* `plan->python` may be NULL. */
void report_inventory(const struct printer *p, const struct plan *plan, const struct inventory *inventory,
                      build_list builds);
void report_advice(const struct printer *p, const struct plan *plan, const struct advice *advice, const char *driver);

#endif
