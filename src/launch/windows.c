/* What Windows gives a program that is started from the desktop. */
#include "launch/launcher.h"

const char *launch_windows(struct launch *launch)
{
    return NULL;
}
