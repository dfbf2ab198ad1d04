/* list.h - `cstat list`: what can be counted on this machine. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand list_command;
