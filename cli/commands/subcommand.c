#include "cli/commands/subcommand.h"

#include "cli/commands/compare.h"

const struct subcommand *const subcommands[] = {
    &compare_command,
    &doctor_command,
    NULL,
};
