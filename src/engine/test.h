#ifndef WHYLOAD_ENGINE_TEST_H
#define WHYLOAD_ENGINE_TEST_H

#include "engine/engine.h"

/* As engine_try. `trials` starts empty, and gets one for each verdict. With staged packages, only imports are tried. */
bool engine_try_with(struct engine *e, struct trial_setup setup, verdict_list verdicts, trial_list *trials);

#endif
