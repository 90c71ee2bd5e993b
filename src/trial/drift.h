/* Versions that have drifted apart, as the traceback of a real import shows them. */
#ifndef WHYLOAD_TRIAL_DRIFT_H
#define WHYLOAD_TRIAL_DRIFT_H

#include "trial/trial.h"

struct drift {
    enum drift_kind {
        DRIFT_NONE,
        DRIFT_SUSPECTED, /* an error came as one called the other, or used its object. That proves nothing */
        DRIFT_LACK,
        DRIFT_CALL,         /* `wanted.name` takes other arguments */
        DRIFT_VERSION_TEST, /* by the importer, of the provider */
    } kind;
    const struct package *importer; /* NULL for the user's code */
    const struct package *provider;
    struct lack wanted;
    const struct requirement *requirement; /* of the importer, that the provider does not meet; or NULL */
};

/* Of the error that ended the trial's imports. */
struct drift trial_drift(const struct plan *plan, const struct trial *trial);
/* The packages that this error passed through, the innermost first. */
package_list trial_culprits(const struct plan *plan, const struct trial *trial);

static inline bool drift_is_proved(struct drift drift)
{
    return drift.kind > DRIFT_SUSPECTED;
}

/* surprise.c. For a drift that is proved. */
struct finding *drift_report(struct diagnosis *d, struct drift drift);

#endif
