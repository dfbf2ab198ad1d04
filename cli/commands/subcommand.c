#include "cli/commands/subcommand.h"

#include "cli/commands/compare.h"
#include "cli/commands/list.h"
#include "cli/commands/record.h"
#include "cli/commands/trace.h"

const struct subcommand *const subcommands[] = {
    &record_command,
    &report_command,
    &compare_command,
    &trace_command,
    &list_command,
    &doctor_command,
    NULL,
};
