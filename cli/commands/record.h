/* record.h - the subcommands that write and replay a recording. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand record_command, report_command;
