/* syscall_options.h - the options of the syscall counters. Their group is in options/groups.h. */
#pragma once

#include "cli/cli.h"

bool syscall_options_want_summary(const struct cli *cli);
