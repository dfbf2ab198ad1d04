#include "cli/commands/subcommand.h"

#include "cli/commands/compare.h"
#include "cli/commands/list.h"
#include "cli/commands/record.h"

const struct subcommand *const subcommands[] = {
    &record_command, &report_command, &compare_command, &list_command, &doctor_command, NULL,
};
