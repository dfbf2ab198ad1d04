/* words.h - turn a command that was given as one string into the words to execute. */
#pragma once

#include "util/alloc.h"
#include "util/error.h"

/* Fill `words`, which ends with NULL. Quotes and backslashes work as in a shell. If the text uses
 * more of a shell's syntax than that, the words run it under one, and `*under_shell` is set. */
int words_of_command(const char *text, string_list *words, bool *under_shell, struct error *err);
