/* trace.h - `cstat trace`: print syscalls and tracepoints as they happen. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand trace_command;
