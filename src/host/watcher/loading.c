/* Telling of each dlopen, and of what came of it. */
#include "host/watcher/watcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

/* The process that whyload knows all this of, and how many objects it had loaded when it last said. */
static long introduced;
static unsigned long long objects_told;
/* Found once, since a copy of a process may call these where the loader's lock is held for ever. */
static any_function next_dlopen, next_dlclose, next_dlerror;

struct walk {
    long pipe;
    uintptr_t caller;
    const char *caller_name;
    unsigned long long count, ever, skipped;
};

static int count_object(struct dl_phdr_info *object, size_t size, void *context)
{
    struct walk *walk = context;
    for (unsigned i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            walk->caller - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr < object->dlpi_phdr[i].p_memsz)
            walk->caller_name = object->dlpi_name;
    walk->count++;
    walk->ever = object->dlpi_adds;
    return 0;
}

static int tell_object(struct dl_phdr_info *object, size_t size, void *context)
{
    struct walk *walk = context;
    if (walk->skipped)
        walk->skipped--;
    else if (object->dlpi_name && strchr(object->dlpi_name, '/') && strcmp(object->dlpi_name, address.library))
        news_write(walk->pipe, NEWS_OBJECT, 0, (const char *[NEWS_FIELDS]){object->dlpi_name});
    return 0;
}

/* Gives the object that holds `caller`. musl counts calls, not objects, so there all are told of again. */
static const char *catch_up(long pipe, const void *caller)
{
    struct walk walk = {.pipe = pipe, .caller = (uintptr_t)caller};
    long process = syscall(SYS_getpid);
    if (!introduced)
        news_of_program(pipe, NEWS_PROCESS, (const char *)getauxval(AT_EXECFN), environ, program_invocation_name);
    else if (introduced != process)
        news_write(pipe, NEWS_FORKED, (uint32_t)introduced, (const char *[NEWS_FIELDS]){0});
    introduced = process;
    if (!objects_walk(count_object, &walk))
        return NULL;
    if (walk.ever >= walk.count && walk.ever - objects_told < walk.count)
        walk.skipped = walk.count - (walk.ever - objects_told);
    if (objects_walk(tell_object, &walk))
        objects_told = walk.ever;
    return walk.caller_name;
}

/* Out of line, so that dlopen has no frame to keep. `name` may be NULL. */
__attribute__((noinline)) static void tell_of_load(const char *name, int flags, const void *caller)
{
    static const char *const manners[] = {"", "l", "g", "gl"};
    int error = errno;
    long pipe = news_open(address.pipe);
    if (pipe >= 0) {
        const char *fields[NEWS_FIELDS] = {name, catch_up(pipe, caller),
                                           manners[(flags & RTLD_GLOBAL ? 2 : 0) + !(flags & RTLD_NOW)]};
        if (name && !(flags & RTLD_NOLOAD))
            news_write(pipe, NEWS_OPENING, 0, fields);
        syscall(SYS_close, pipe);
    }
    errno = error;
}

/* The loader searches the run path of whoever calls it. So the last call must be a jump, and a test holds it to that.
 */
STANDS_IN void *dlopen(const char *name, int flags)
{
    tell_of_load(name, flags, __builtin_return_address(0));
    next_dlopen = next_dlopen ? next_dlopen : next_function("dlopen");
    return next_dlopen ? ((void *(*)(const char *, int))next_dlopen)(name, flags) : NULL;
}

STANDS_IN int dlclose(void *handle)
{
    tell_of_load(NULL, 0, NULL);
    next_dlclose = next_dlclose ? next_dlclose : next_function("dlclose");
    return ((int (*)(void *))next_dlclose)(handle);
}

STANDS_IN char *dlerror(void)
{
    next_dlerror = next_dlerror ? next_dlerror : next_function("dlerror");
    char *message = next_dlerror ? ((char *(*)(void))next_dlerror)() : NULL;
    int error = errno;
    if (message && introduced)
        news_tell(address.pipe, NEWS_ERROR, message);
    errno = error;
    return message;
}

__attribute__((constructor)) static void begin(void)
{
    int error = errno;
    launching_start();
    objects_start();
    next_dlopen = next_function("dlopen");
    next_dlclose = next_function("dlclose");
    next_dlerror = next_function("dlerror");
    news_tell(address.pipe, NEWS_BEGUN, (const char *)getauxval(AT_EXECFN));
    if (syscall(SYS_getppid) == address.whyload)
        tell_of_load(NULL, 0, NULL);
    errno = error;
}

__attribute__((destructor)) static void end(void)
{
    if (introduced == syscall(SYS_getpid))
        tell_of_load(NULL, 0, NULL);
}
