#include "cli/options/groups.h"

#include <ctype.h>
#include <string.h>

#include "cli/commands/list.h"

#define STAT_VALUE(kind, member) CLI_VALUE(kind, config.options.member)

static int add_event_step(void *settings, const struct option_spec *spec, const char *arg,
                          struct error *err)
{
    struct cli *cli = settings;
    *VEC_PUSH(&cli->events.steps) =
        (struct event_step){.kind = (enum event_step_kind)spec->tag, .text = arg};
    return 0;
}

static int ask_aggregation(void *settings, const struct option_spec *spec, const char *arg,
                           struct error *err)
{
    struct cli *cli = settings;
    cli->aggregations_asked |= 1U << spec->tag;
    if (!arg)
        return 0;
    if (strlen(arg) != 2 || toupper((unsigned char)arg[0]) != 'L' || arg[1] < '1' ||
        arg[1] > '0' + CACHE_LEVELS)
        return error_set(err, EINVAL, "--per-cache takes a level from L1 to L4, not '%s'", arg);
    cli->config.options.cache_level = arg[1] - '0';
    return 0;
}

// clang-format off
const struct option_group event_options = {"Events", (const struct option_spec[]){
    {"event", 'e', "LIST", PERFS, CLI_CALL(add_event_step, STEP_EVENTS),
     .list_values = list_event_names,
     .help = "count these events in place of the default ones"},
    {"filter", 0, "EXPR", PERFS, CLI_CALL(add_event_step, STEP_FILTER),
     .help = "give the tracepoints of the last -e a kernel filter"},
    {"pfm-events", 0, "LIST", PERFS, CLI_CALL(add_event_step, STEP_LIBPFM_EVENTS),
     .help = "as -e, with the names of libpfm4"},
    {"pmu-events", 0, "DIR", CLI_VALUE(OPTION_TEXT, config.catalog.tables_directory),
     .help = "take the vendor's events and metrics from these JSON tables"},
    {"cputype", 0, "TYPE", PERFS, CLI_VALUE(OPTION_TEXT, config.catalog.pmu_filter),
     .help = "count on one kind of core only, such as core or atom"},
    {"pmu-filter", 0, "PMU", PERFS, CLI_VALUE(OPTION_TEXT, config.catalog.pmu_filter),
     .help = "of the PMUs that have an event, use only this one"},
    {"hybrid-merge", PERFS, STAT_VALUE(OPTION_FLAG, hybrid_merge),
     .help = "sum an event over the kinds of core"},
    {"detailed", 'd', PERFS, CLI_VALUE(OPTION_COUNT, events.detail),
     .help = "add cache events; -dd and -ddd add more"},
    {"null", 'n', PERFS, CLI_VALUE(OPTION_FLAG, events.no_defaults),
     .help = "count no default events, only time"},
    {"group", 'g', PERFS, CLI_VALUE(OPTION_FLAG, events.one_group),
     .help = "put all events in one group"},
    {"all-user", PERFS, STAT_VALUE(OPTION_FLAG, all_user),
     .help = "count every event in user space only"},
    {"all-kernel", PERFS, STAT_VALUE(OPTION_FLAG, all_kernel),
     .help = "count every event in the kernel only"},
    {"require", CLI_VALUE(OPTION_FLAG, events.require),
     .help = "exit 125 if any event cannot be counted"},
    {0},
}};

const struct option_group target_options = {"Target", (const struct option_spec[]){
    {"pid", 'p', "LIST", PERFS, CLI_VALUE(OPTION_TEXT, target.pids),
     .help = "attach to running processes"},
    {"tid", 't', "LIST", PERFS, CLI_VALUE(OPTION_TEXT, target.tids),
     .help = "attach to running threads"},
    {"all-cpus", 'a', PERFS, CLI_VALUE(OPTION_FLAG, target.all_cpus),
     .help = "count on all CPUs (the default without a command)"},
    {"cpu", 'C', "LIST", PERFS, CLI_VALUE(OPTION_TEXT, target.cpus),
     .help = "count on these CPUs, such as 0,2-3"},
    {"cgroup", 'G', "LIST", PERFS, CLI_CALL(add_event_step, STEP_CGROUPS),
     .help = "count the events so far in these cgroups, one each"},
    {"for-each-cgroup", 0, "LIST", PERFS, CLI_VALUE(OPTION_TEXT, events.each_cgroup),
     .help = "count all events in each cgroup, by name or regex"},
    {"no-inherit", 'i', PERFS, STAT_VALUE(OPTION_NO_FLAG, inherit),
     .help = "leave out the threads and processes that it starts"},
    {0},
}};

const struct option_group run_options = {"Runs", (const struct option_spec[]){
    {"repeat", 'r', "N", PERFS, STAT_VALUE(OPTION_INTEGER, repeat),
     .help = "run N times and show means; 0 is until interrupted"},
    {"warmup", 0, "N", STAT_VALUE(OPTION_INTEGER, warmup),
     .help = "first run N times without counting"},
    {"table", PERFS, STAT_VALUE(OPTION_FLAG, table),
     .help = "list the time of each run of -r"},
    {"pre", 0, "COMMAND", PERFS, STAT_VALUE(OPTION_TEXT, pre),
     .help = "run this shell command, uncounted, before each run"},
    {"post", 0, "COMMAND", PERFS, STAT_VALUE(OPTION_TEXT, post),
     .help = "run this shell command, uncounted, after each run"},
    {"sync", 'S', PERFS, STAT_VALUE(OPTION_FLAG, sync),
     .help = "flush the file systems before each run"},
    {"wait-descendants", STAT_VALUE(OPTION_FLAG, wait_descendants),
     .help = "count until the command's descendants have exited too"},
    {0},
}};

const struct option_group time_options = {"Time", (const struct option_spec[]){
    {"delay", 'D', "MS", PERFS, STAT_VALUE(OPTION_INTEGER, delay_ms),
     .least = DELAY_UNTIL_ENABLED,
     .help = "start counting after MS; -1 waits for --control"},
    {"timeout", 0, "MS", PERFS, STAT_VALUE(OPTION_INTEGER, timeout_ms),
     .help = "end the run, and the command, after MS"},
    {"interval-print", 'I', "MS", PERFS, STAT_VALUE(OPTION_INTEGER, interval_ms),
     .help = "show the counts of every MS"},
    {"interval-count", 0, "N", PERFS, STAT_VALUE(OPTION_INTEGER, interval_count),
     .help = "stop showing intervals after N"},
    {"summary", PERFS, STAT_VALUE(OPTION_FLAG, summary),
     .help = "show the totals after the intervals"},
    {"control", 0, "SPEC", PERFS, STAT_VALUE(OPTION_TEXT, control),
     .help = "take enable and disable from fd:CTL[,ACK] or fifo:CTL[,ACK]"},
    {0},
}};

const struct option_group aggregation_options = {"Rows", (const struct option_spec[]){
    {"no-aggr", 'A', PERFS, CLI_CALL(ask_aggregation, AGGR_CPU),
     .help = "a row for each CPU"},
    {"no-merge", PERFS, CLI_VALUE(OPTION_FLAG, no_merge),
     .help = "as -A where CPUs are counted"},
    {"per-thread", PERFS, CLI_CALL(ask_aggregation, AGGR_THREAD),
     .help = "a row for each thread"},
    {"per-core", PERFS, CLI_CALL(ask_aggregation, AGGR_CORE),
     .help = "a row for each core"},
    {"per-cache", 0, "LEVEL", .arg_is_optional = true, PERFS, CLI_CALL(ask_aggregation, AGGR_CACHE),
     .help = "a row for each cache of L1 to L4, or of the last level"},
    {"per-cluster", PERFS, CLI_CALL(ask_aggregation, AGGR_CLUSTER),
     .help = "a row for each cluster"},
    {"per-die", PERFS, CLI_CALL(ask_aggregation, AGGR_DIE),
     .help = "a row for each die"},
    {"per-socket", PERFS, CLI_CALL(ask_aggregation, AGGR_SOCKET),
     .help = "a row for each socket"},
    {"per-node", PERFS, CLI_CALL(ask_aggregation, AGGR_NODE),
     .help = "a row for each NUMA node"},
    {"percore-show-thread", PERFS, STAT_VALUE(OPTION_FLAG, percore_show_thread),
     .help = "with -A, show a percore event's sum on each CPU of the core"},
    {"hide-zero-events", PERFS, STAT_VALUE(OPTION_FLAG, hide_zero),
     .help = "leave out the rows that counted 0"},
    {"no-scale", PERFS, STAT_VALUE(OPTION_NO_FLAG, scale),
     .help = "do not correct for counters that took turns"},
    {0},
}};

const struct option_group general_options = {"General", (const struct option_spec[]){
    {"verbose", 'v', PERFS, STAT_VALUE(OPTION_COUNT, verbosity),
     .help = "show raw readings; twice, also each perf_event_open"},
    {"help", 'h', PERFS, CLI_VALUE(OPTION_FLAG, wants_help), .help = "show this help"},
    {"version", CLI_VALUE(OPTION_FLAG, wants_version), .help = "show the version"},
    {0},
}};

const struct option_group perf_only_options = {"Accepted for perf's sake", (const struct option_spec[]){
    {"bpf-counters", PERFS, .kind = OPTION_MOOT, .help = "no effect: the counts are the same"},
    {"bpf-attr-map", 0, "PATH", PERFS, .kind = OPTION_MOOT, .help = "no effect"},
    {"no-affinity", PERFS, .kind = OPTION_MOOT, .help = "no effect: cstat never moves itself"},
    {"bpf-prog", 'b', "ID", PERFS, .kind = OPTION_REFUSED,
     .help = "cstat does not count inside BPF programs; try bpftool prog profile"},
    {"iostat", 0, "PORTS", .arg_is_optional = true, PERFS, .kind = OPTION_REFUSED,
     .help = "cstat does not map PCIe ports; count the uncore_iio events with -e"},
    {"record-tpebs", PERFS, .kind = OPTION_REFUSED, .help = "retire latencies need sampling"},
    {"tpebs-mode", 0, "MODE", PERFS, .kind = OPTION_REFUSED,
     .help = "retire latencies need sampling"},
    {0},
}};
// clang-format on
