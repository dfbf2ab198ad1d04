#include "cli/syscall_options.h"

#include "cli/options/groups.h"
#include "util/text.h"

static int set_collector(void *settings, const struct option_spec *spec, const char *arg,
                         struct error *err)
{
    static const char names[][8] = {
        [COLLECTOR_AUTO] = "auto", [COLLECTOR_BPF] = "bpf", [COLLECTOR_PTRACE] = "ptrace"};
    struct cli *cli = settings;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (text_equal(arg, names[i])) {
            cli->syscalls.collector = (enum syscall_collector)i;
            return 0;
        }
    }
    return error_set(err, EINVAL, "--syscall-collector takes auto, bpf or ptrace, not '%s'", arg);
}

bool syscall_options_want_summary(const struct cli *cli)
{
    return cli->syscalls.summary || cli->syscalls.errno_summary || cli->config.options.syscalls_top;
}

// clang-format off
const struct option_group syscall_options = {"Syscalls", (const struct option_spec[]){
    {"syscalls", 's', CLI_VALUE(OPTION_FLAG, syscalls.summary),
     .help = "add the calls, errors and times of every syscall that occurred"},
    {"errno-summary", CLI_VALUE(OPTION_FLAG, syscalls.errno_summary),
     .help = "as -s, with a count for each errno"},
    {"syscalls-top", 0, "N", CLI_VALUE(OPTION_INTEGER, config.options.syscalls_top), .least = 1,
     .help = "as -s, for the N syscalls that took longest"},
    {"syscall-collector", 0, "NAME", CLI_CALL(set_collector, 0),
     .help = "bpf, ptrace, or auto: ptrace only where BPF is refused"},
    {0},
}};
// clang-format on
