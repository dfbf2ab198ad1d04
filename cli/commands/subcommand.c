#include "cli/commands/subcommand.h"

const struct subcommand *const subcommands[] = {
    &record_command,
    &report_command,
    &compare_command,
    &trace_command,
    &list_command,
    &doctor_command,
    NULL,
};
