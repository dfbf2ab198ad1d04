/* help.h - --help, from the option tables. */
#pragma once

#include "cli/commands/subcommand.h"

void help_print(const struct subcommand *subcommand);
