#include "remedy/foreign.h"

bool remedy_foreign(const struct remedy *r, struct finding *finding)
{
    enum loader_kind kind = r->d->run->process->loader->kind;
    return kind == LOADER_WINDOWS ? remedy_windows(r, finding) : kind == LOADER_DYLD && remedy_macos(r, finding);
}
