/* measure.h - set up a live measurement from the options, for every subcommand that makes one. */
#pragma once

#include "cli/cli.h"

/* Check the options, start the launcher, and fill in the target and the counters. The commands
 * are borrowed; the first names the target. Then come runner_open() and the runs. */
int measure_prepare(struct cli *cli, const struct command *commands, size_t count,
                    struct error *err);

/* A `say` for the run hooks. */
void measure_say(void *context, const char *line);

/* After the runs, which gave `result`: the exit status, or the error. */
int measure_conclude(struct cli *cli, int result);
