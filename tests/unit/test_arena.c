/* An arena that grows without end stops the program, even where the system would go on promising memory. */
#include "base/arena.h"

#ifdef _WIN32
int main(void)
{
    return 0;
}
#else
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    int status = 0;
    if (!fork()) {
        struct arena arena = {0};
        arena_alloc(&arena, 3, 1 << 30);
        _exit(0);
    }
    return wait(&status) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != 2;
}
#endif
