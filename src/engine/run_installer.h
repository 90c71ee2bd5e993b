/* `run` of an installer. What fails there is no load, so its own output is read. */
#ifndef WHYLOAD_ENGINE_RUN_INSTALLER_H
#define WHYLOAD_ENGINE_RUN_INSTALLER_H

#include "engine/engine.h"

bool is_installer_command(struct arena *arena, names command);
struct run_outcome run_installer(struct engine *e, struct program program);

#endif
