/* compare.h - compare commands or recordings, and gate on the result. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand compare_command;
