/* `run` where the loader cannot be heard. */
#ifndef WHYLOAD_ENGINE_RUN_OBSERVED_H
#define WHYLOAD_ENGINE_RUN_OBSERVED_H

#include "engine/engine.h"

/* Its verdict is empty if no Python was seen to fail for a cause that whyload knows. */
struct run_outcome run_observed(struct engine *e, struct request request, struct program program, bool explain_all);

#endif
