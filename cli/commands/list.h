/* list.h - `cstat list`: what can be counted on this machine. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand list_command;

/* For completion: append the names that -e takes. `shared` is a struct cli. */
void list_event_names(void *shared, string_list *names);
