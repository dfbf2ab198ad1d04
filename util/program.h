/* program.h - the file behind a command, and the privilege that running it gives. */
#pragma once

#include "util/base.h"

/* The file that execvp() would run, for the caller to free; or NULL. */
char *program_find(const char *name);

/* Whether it is set-user-ID, set-group-ID or has file capabilities. */
bool program_has_privilege(const char *path);
/* Whether that would be more than cstat's own user has. */
bool program_adds_privilege(const char *path);
