/* What the declared requirements allow, worked out without an index. */
#ifndef WHYLOAD_PLAN_BOUNDS_H
#define WHYLOAD_PLAN_BOUNDS_H

#include "install/order.h"
#include "process/plan.h"
#include "python/demands.h"

/* Adds the clauses of `more`, and drops those that another implies. */
void bounds_narrow(struct arena *arena, struct requirement *bounds, const struct requirement *more);
/* Whether some version could meet them. */
bool bounds_can_hold(struct arena *arena, const struct requirement *bounds);
/* What the installed packages surely ask of this one. `unmet` gets those that it does not satisfy. */
struct requirement bounds_on(const struct plan *plan, const struct package *package, package_list *unmet);
/* A requirement that is met now, and that the order would break unless its package moved too. Or NULL. */
const struct demand *bounds_objection(const struct plan *plan, const struct order *order);
/* "NAME VERSION requires BOUNDS" */
const char *demand_text(struct arena *arena, const struct demand *demand);
/* The first of the requirements that is about that package. False if none is. */
bool requirements_name(struct arena *arena, names requirements, const char *key, struct requirement *found);

#endif
