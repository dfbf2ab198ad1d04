#include "cli/commands/subcommand.h"

const struct subcommand *const subcommands[] = {
    NULL,
};
