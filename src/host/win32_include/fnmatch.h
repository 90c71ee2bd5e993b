#ifndef WHYLOAD_HOST_FNMATCH_H
#define WHYLOAD_HOST_FNMATCH_H

enum { FNM_NOESCAPE = 1, FNM_NOMATCH = 1 };

/* Always as with FNM_NOESCAPE, and without character classes. */
int fnmatch(const char *pattern, const char *text, int flags);

#endif
