/* Other people's text, made safe for where it is going. */
#ifndef WHYLOAD_BASE_QUOTE_H
#define WHYLOAD_BASE_QUOTE_H

#include "base/text.h"

/* For either shell of Windows, what both read alike is written so that it runs in both. */
enum shell { SHELL_POSIX, SHELL_POWERSHELL, SHELL_CMD };

/* Bytes that are not UTF-8 become \xNN. */
const char *quote_utf8(struct arena *arena, const char *text);
/* So do control characters, and those that reorder text. */
const char *quote_terminal(struct arena *arena, const char *text);
/* The same document, with the controls escaped that JSON allows raw. */
const char *quote_json(struct arena *arena, const char *json);
const char *quote_word(struct arena *arena, enum shell shell, const char *word);
const char *quote_command(struct arena *arena, enum shell shell, names words);
/* Whether the command runs in only one of the shells of Windows. */
bool quote_needs_label(enum shell shell, names words);
/* Ends the line with a comment that names its shell. */
const char *quote_label(struct arena *arena, enum shell shell, const char *line);

#endif
