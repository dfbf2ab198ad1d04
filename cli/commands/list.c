/* list.c - `cstat list`: what can be counted on this machine. */
#include "cli/list/list.h"
#include "cli/commands/subcommand.h"
#include "cli/options/groups.h"

static int list_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    return list_run(&cli->measure, settings, args, err);
}

#define OWN(option_kind, member)                                                                   \
    .kind = (option_kind), .offset = offsetof(struct list_settings, member)

// clang-format off
static const struct option_group list_options = {"List", (const struct option_spec[]){
    {"no-desc", FROM_PERF, OWN(OPTION_FLAG, style.no_descriptions), .help = "leave out the descriptions"},
    {"desc", 'd', FROM_PERF, .kind = OPTION_IGNORED, .help = "show the descriptions, as is the default"},
    {"long-desc", 'v', FROM_PERF, OWN(OPTION_FLAG, style.long_descriptions),
     .help = "show the long descriptions"},
    {"details", FROM_PERF, OWN(OPTION_FLAG, style.details), .help = "show encodings and expressions"},
    {"deprecated", FROM_PERF, OWN(OPTION_FLAG, deprecated), .help = "include deprecated events"},
    {"unit", 0, "PMU", FROM_PERF, OWN(OPTION_TEXT, unit), .help = "list what belongs to this PMU"},
    {"json", 'j', FROM_PERF, OWN(OPTION_FLAG, json), .help = "write one JSON array"},
    {"output", 'o', "FILE", FROM_PERF, OWN(OPTION_TEXT, path), .help = "write the list to FILE"},
    {"debug", FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect: cstat has no debugging output"},
    {"raw-dump", FROM_PERF, OWN(OPTION_FLAG, names_only), .help = "write only the names, on one line"},
    {0},
}, .is_subcommands_own = true};
// clang-format on

const struct subcommand list_command = {
    .name = "list",
    .usage = "list [options] [hw|sw|tool|cache|pmu|pfm|tracepoint|metric|metricgroup|GLOB]...",
    .summary = "List the events and metrics of this machine.",
    .is_perf_command = true,
    .mixes_arguments = true,
    .options = (const struct option_use[]){{&list_options},
                                           {&event_options, " pmu-events cputype pmu-filter "},
                                           {&general_options, " help "},
                                           {0}},
    .settings_size = sizeof(struct list_settings),
    .run = list_main,
};
