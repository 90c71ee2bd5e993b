/*
 * The watcher: a small library that `whyload run` has the loader put into a command's processes, through LD_PRELOAD.
 * It takes itself out of the variable at once, and adds itself again only for a program that can load it. So nothing
 * sees it, and nothing carries it to another user or machine. Where it cannot watch, it stands aside.
 *
 * LD_DEBUG keeps a descriptor and writes without bound. LD_AUDIT slows every call before glibc 2.35, and on Arm
 * corrupts some. ptrace would disarm sudo and shut out debuggers.
 *
 * It is linked to no C library, so that one copy serves every glibc and musl. A library has no context to keep things
 * in, so this alone of whyload's code has variables outside functions.
 */
#ifndef WHYLOAD_HOST_WATCHER_WATCHER_H
#define WHYLOAD_HOST_WATCHER_WATCHER_H

#include "host/watcher/fit.h"
#include "host/watcher/news.h"

#define STANDS_IN __attribute__((visibility("default")))

typedef void (*any_function)(void);

/* telling.c */
extern struct watcher_address address;
/* The pipe at `path`, or -1 if whyload has gone or this process may not reach it. */
long news_open(const char *path);
/* `fields` has NEWS_FIELDS entries, which may be NULL. */
bool news_write(long pipe, enum news_kind kind, uint32_t thread, const char *const *fields);
bool news_tell(const char *path, enum news_kind kind, const char *first);
/* With the working directory and the search path, on which its loads depend. */
bool news_of_program(long pipe, enum news_kind kind, const char *path, char *const *environment, const char *last);

/* objects.c */
struct dl_phdr_info;
void objects_start(void);
/* As dl_iterate_phdr, but never across a fork. False if it could not. */
bool objects_walk(int (*visit)(struct dl_phdr_info *object, size_t size, void *context), void *context);

/* next.c. The function that would have been called without us, or NULL. */
any_function next_function(const char *name);

/* launching.c */
void launching_start(void);

#endif
