/* record.h - the subcommands that write and replay a recording. */
#pragma once

#include "cli/commands/subcommand.h"

extern const struct subcommand record_command, report_command;

/* Fail if -o or --export names the recording at `path`, and so would overwrite it. */
int record_check_outputs(const struct output_settings *outputs, const char *path,
                         struct error *err);
