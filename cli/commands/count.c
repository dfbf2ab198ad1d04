/* count.c - what cstat does when no subcommand is named. */
#include "cli/commands/subcommand.h"
#include "cli/options/groups.h"

static int count_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    const struct command command = {.argv = args};
    return count_run(&cli->measure, *args ? &command : NULL, &(struct count_listener){0}, err);
}

const struct subcommand count_command = {
    .name = "stat",
    .usage = "[options] [--] [COMMAND [ARGUMENT...]]",
    .summary = "Count what a command, a process or a machine does.",
    .options = (const struct option_use[]){COUNTING_OPTIONS, {&foreign_counting_options}, {0}},
    .run = count_main,
};
