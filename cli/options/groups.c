#include "cli/options/groups.h"

#include <ctype.h>
#include <string.h>

#include "aggr/modes.h"
#include "cli/list/list.h"
#include "util/buffer.h"
#include "util/text.h"

#define METRIC_VALUE(kind, member) CLI_VALUE(kind, metrics.request.member)
#define STAT_VALUE(kind, member) CLI_VALUE(kind, config.options.member)

static int add_event_step(void *settings, const struct option_spec *spec, const char *arg,
                          struct error *err)
{
    struct measure *measure = settings;
    TRY(spec->tag == STEP_EVENTS ? foreign_check_events(arg, err) : 0);
    *VEC_PUSH(&measure->events.steps) =
        (struct event_step){.kind = (enum event_step_kind)spec->tag, .text = arg};
    return 0;
}

/* The option --per-X asks for the mode whose key is X. */
static int ask_aggregation(void *settings, const struct option_spec *spec, const char *arg,
                           struct error *err)
{
    struct measure *measure = settings;
    const uint32_t mode =
        spec->tag ? (uint32_t)spec->tag : aggr_mode_named(spec->name + strlen("per-"));
    TRY(measure_ask_mode(measure, (enum aggr_mode)mode, err));
    if (!arg)
        return 0;
    if (strlen(arg) != 2 || toupper((unsigned char)arg[0]) != 'L' || arg[1] < '1' ||
        arg[1] > '0' + CACHE_LEVELS)
        return error_set(err, EINVAL, "--per-cache takes a level from L1 to L4, not '%s'", arg);
    measure->config.options.cache_level = arg[1] - '0';
    return 0;
}

/* Returns whether there was any. */
static bool append_words(struct buffer *list, const char *at)
{
    static const char spaces[] = " \t\r\n";
    const size_t before = list->length;
    while (*(at += strspn(at, spaces))) {
        const size_t length = strcspn(at, spaces);
        buffer_append_text(list, list->length ? "," : "");
        buffer_append(list, at, length);
        at += length;
    }
    return list->length > before;
}

/* An empty item is most likely a pidof that found nothing, so the target would lack a part. */
int option_add_ids(void *settings, const struct option_spec *spec, const char *arg,
                   struct error *err)
{
    const char **ids = (const char **)((char *)settings + spec->offset);
    AUTO(string_list_free) string_list items = {0};
    AUTO_BUFFER struct buffer list = {0};
    buffer_append_text(&list, *ids ? *ids : "");
    text_split(text_skip_byte_order_mark(arg), ',', &items);
    VEC_EACH (item, &items)
        if (!append_words(&list, *item))
            return error_set(err, EINVAL, "'' is not a %s id",
                             spec->letter == 'p' ? "process" : "thread");
    *ids = *VEC_PUSH(&((struct cli *)settings)->id_lists) = buffer_release(&list);
    return 0;
}

static void list_metric_names(void *shared, string_list *names)
{
    struct measure *measure = shared;
    metric_definition_list definitions = {0};
    metrics_list(&measure->config, &definitions, &(struct error){0});
    VEC_EACH (definition, &definitions)
        metric_definition_list_names(*definition, names);
    VEC_FREE(&definitions);
}

static int set_collector(void *settings, const struct option_spec *spec, const char *arg,
                         struct error *err)
{
    static const char names[][8] = {[COLLECTOR_AUTO] = "auto",
                                    [COLLECTOR_BPF] = "bpf",
                                    [COLLECTOR_PTRACE] = "ptrace",
                                    [COLLECTOR_SECCOMP] = "seccomp"};
    struct measure *measure = settings;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (text_equal(arg, names[i])) {
            measure->syscalls.collector = (enum syscall_collector)i;
            return 0;
        }
    }
    return error_set(err, EINVAL,
                     "--syscall-collector takes auto, bpf, ptrace or seccomp, not '%s'", arg);
}

// clang-format off
const struct option_group event_options = {"Events", (const struct option_spec[]){
    {"event", 'e', "LIST", FROM_PERF, CLI_CALL(add_event_step, STEP_EVENTS),
     .list_values = list_event_names,
     .help = "count these events in place of the default ones"},
    {"filter", 0, "EXPR", FROM_PERF, CLI_CALL(add_event_step, STEP_FILTER),
     .help = "give the tracepoints of the last -e a kernel filter"},
    {"pfm-events", 0, "LIST", FROM_PERF, CLI_CALL(add_event_step, STEP_LIBPFM_EVENTS),
     .help = "as -e, with the names of libpfm4"},
    {"pmu-events", 0, "DIR", CLI_VALUE(OPTION_TEXT, config.catalog.tables_directory),
     .help = "take the vendor's events and metrics from these JSON tables"},
    {"cputype", 0, "TYPE", FROM_PERF, CLI_VALUE(OPTION_TEXT, config.catalog.pmu_filter),
     .help = "count on one kind of core only, such as core or atom"},
    {"pmu-filter", 0, "PMU", FROM_PERF, CLI_VALUE(OPTION_TEXT, config.catalog.pmu_filter),
     .help = "of the PMUs that have an event, use only this one"},
    {"hybrid-merge", FROM_PERF, STAT_VALUE(OPTION_FLAG, hybrid_merge),
     .help = "sum an event over the kinds of core"},
    {"detailed", 'd', FROM_PERF, CLI_VALUE(OPTION_COUNT, events.detail),
     .help = "add cache events; -dd and -ddd add more"},
    {"null", 'n', FROM_PERF, CLI_VALUE(OPTION_FLAG, events.no_defaults),
     .help = "count no default events, only time"},
    {"group", 'g', FROM_PERF, CLI_VALUE(OPTION_FLAG, events.one_group),
     .help = "put all events in one group"},
    {"all-user", FROM_PERF, STAT_VALUE(OPTION_FLAG, all_user),
     .help = "count every event in user space only"},
    {"all-kernel", FROM_PERF, STAT_VALUE(OPTION_FLAG, all_kernel),
     .help = "count every event in the kernel only"},
    {"no-multiplex", STAT_VALUE(OPTION_FLAG, in_passes),
     .help = "rerun the command in passes, so that no events take turns"},
    {"require", CLI_VALUE(OPTION_FLAG, events.require),
     .help = "exit 125 if any event cannot be counted"},
    {0},
}};

const struct option_group metric_options = {"Metrics", (const struct option_spec[]){
    {"metrics", 'M', "LIST", FROM_PERF, METRIC_VALUE(OPTION_LIST, lists),
     .list_values = list_metric_names,
     .help = "show these metrics or groups, such as Summary,Cache"},
    {"define-metric", 0, "NAME=EXPR", METRIC_VALUE(OPTION_LIST, definitions),
     .help = "show a formula over any events"},
    {"metrics-file", 0, "FILE", METRIC_VALUE(OPTION_LIST, files),
     .help = "read metrics in perf's JSON schema; without -M, show them all"},
    {"topdown", FROM_PERF, METRIC_VALUE(OPTION_FLAG, topdown),
     .help = "show where the CPU's pipeline loses its slots"},
    {"td-level", 0, "N", FROM_PERF, METRIC_VALUE(OPTION_INTEGER, topdown_level),
     .help = "show this level of topdown"},
    {"td-tree", METRIC_VALUE(OPTION_FLAG, tree),
     .help = "show topdown as a tree, to level 2 or --td-level; mark the bottleneck"},
    {"drilldown", STAT_VALUE(OPTION_FLAG, drilldown),
     .help = "rerun the command for each level of topdown, down to the bottleneck"},
    {"transaction", 'T', FROM_PERF, METRIC_VALUE(OPTION_FLAG, transaction),
     .help = "show the metrics of Intel's transactional memory"},
    {"smi-cost", FROM_PERF, METRIC_VALUE(OPTION_FLAG, smi_cost),
     .help = "show the share of cycles in system management interrupts"},
    {"metric-no-group", FROM_PERF, METRIC_VALUE(OPTION_FLAG, no_group),
     .help = "do not put a metric's events in a group"},
    {"metric-no-merge", FROM_PERF, METRIC_VALUE(OPTION_FLAG, no_merge),
     .help = "do not let metrics share their hardware events"},
    {"metric-no-threshold", FROM_PERF, METRIC_VALUE(OPTION_FLAG, no_threshold),
     .help = "do not colour metrics, or count events for that"},
    {0},
}};

const struct option_group syscall_options = {"Syscalls", (const struct option_spec[]){
    {"syscalls", 's', CLI_VALUE(OPTION_FLAG, syscalls.summary),
     .help = "add the calls, errors and times of every syscall that occurred"},
    {"errno-summary", CLI_VALUE(OPTION_FLAG, syscalls.errno_summary),
     .help = "as -s, with a count for each errno"},
    {"syscalls-top", 0, "N", CLI_VALUE(OPTION_INTEGER, syscalls.top), .least = 1,
     .help = "as -s, for the N syscalls that took longest"},
    {"syscall-collector", 0, "NAME", CLI_CALL(set_collector, 0),
     .help = "bpf, ptrace, seccomp, or auto: BPF, else ptrace"},
    {0},
}};

const struct option_group simulation_options = {"Simulation", (const struct option_spec[]){
    {"simulate", CLI_VALUE(OPTION_FLAG, simulation.is_asked),
     .help = "count instructions and branches under valgrind, without a PMU"},
    {"annotate", 0, "FUNCTION", CLI_VALUE(OPTION_TEXT, simulation.annotate),
     .help = "show its instructions, with their simulated counts"},
    {0},
}};

const struct option_group wait_options = {"Waits", (const struct option_spec[]){
    {"waits", CLI_VALUE(OPTION_FLAG, tasks.waits),
     .help = "add the time spent waiting for a CPU, blocked, and in I/O"},
    {"explain", CLI_VALUE(OPTION_FLAG, tasks.explain),
     .help = "show where the elapsed time went, and name the largest cause"},
    {0},
}};

const struct option_group target_options = {"Target", (const struct option_spec[]){
    {"pid", 'p', "LIST", FROM_PERF, CLI_IDS(target.pids),
     .help = "attach to running processes"},
    {"tid", 't', "LIST", FROM_PERF, CLI_IDS(target.tids),
     .help = "attach to running threads"},
    {"children", CLI_VALUE(OPTION_FLAG, target.children),
     .help = "with -p, include the descendants that are already running"},
    {"all-cpus", 'a', FROM_PERF, CLI_VALUE(OPTION_FLAG, target.all_cpus),
     .help = "count on all CPUs (the default without a command)"},
    {"cpu", 'C', "LIST", FROM_PERF, CLI_VALUE(OPTION_TEXT, target.cpus),
     .help = "count on these CPUs, such as 0,2-3"},
    {"cgroup", 'G', "LIST", FROM_PERF, CLI_CALL(add_event_step, STEP_CGROUPS),
     .help = "count the events so far in these cgroups, one each"},
    {"for-each-cgroup", 0, "LIST", FROM_PERF, CLI_VALUE(OPTION_TEXT, events.each_cgroup),
     .help = "count all events in each cgroup, by name or regex"},
    {"no-inherit", 'i', FROM_PERF, STAT_VALUE(OPTION_NO_FLAG, inherit),
     .help = "leave out the threads and processes that it starts"},
    {0},
}};

const struct option_group run_options = {"Runs", (const struct option_spec[]){
    {"repeat", 'r', "N", FROM_PERF, STAT_VALUE(OPTION_INTEGER, repeat),
     .help = "run N times and show means; 0 is until interrupted"},
    {"warmup", 'w', "N", STAT_VALUE(OPTION_INTEGER, warmup),
     .help = "first run N times without counting"},
    {"table", FROM_PERF, STAT_VALUE(OPTION_FLAG, table),
     .help = "list the time of each run of -r"},
    {"pre", 0, "COMMAND", FROM_PERF, STAT_VALUE(OPTION_TEXT, pre),
     .help = "run this shell command, uncounted, before each run"},
    {"post", 0, "COMMAND", FROM_PERF, STAT_VALUE(OPTION_TEXT, post),
     .help = "run this shell command, uncounted, after each run"},
    {"sync", 'S', FROM_PERF, STAT_VALUE(OPTION_FLAG, sync),
     .help = "flush the file systems before each run"},
    {"pin", 0, "CPUS", STAT_VALUE(OPTION_TEXT, pin),
     .help = "run the command on these CPUs only, such as 0,2-3"},
    {"wait-descendants", STAT_VALUE(OPTION_FLAG, wait_descendants),
     .help = "count until the command's descendants have exited too"},
    {0},
}};

const struct option_group time_options = {"Time", (const struct option_spec[]){
    {"delay", 'D', "MS", FROM_PERF, STAT_VALUE(OPTION_INTEGER, delay_ms),
     .least = DELAY_UNTIL_ENABLED,
     .help = "start counting after MS; -1 waits for --control"},
    {"timeout", 0, "MS", FROM_PERF, STAT_VALUE(OPTION_INTEGER, timeout_ms),
     .help = "end the run, and the command, after MS"},
    {"interval-print", 'I', "MS", FROM_PERF, STAT_VALUE(OPTION_INTEGER, interval_ms),
     .help = "show the counts of every MS"},
    {"interval-count", 0, "N", FROM_PERF, STAT_VALUE(OPTION_INTEGER, interval_count),
     .help = "stop showing intervals after N"},
    {"summary", FROM_PERF, STAT_VALUE(OPTION_FLAG, summary),
     .help = "show the totals after the intervals"},
    {"control", 0, "SPEC", FROM_PERF, STAT_VALUE(OPTION_TEXT, control),
     .help = "take enable and disable from fd:CTL[,ACK] or fifo:CTL[,ACK]"},
    {0},
}};

const struct option_group aggregation_options = {"Rows", (const struct option_spec[]){
    {"no-aggr", 'A', FROM_PERF, CLI_CALL(ask_aggregation, AGGR_CPU),
     .help = "a row for each CPU"},
    {"no-merge", FROM_PERF, CLI_VALUE(OPTION_FLAG, no_merge),
     .help = "as -A where CPUs are counted"},
    {"per-thread", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each thread"},
    {"per-process", CLI_CALL(ask_aggregation, 0),
     .help = "a row for each process"},
    {"per-comm", CLI_CALL(ask_aggregation, 0),
     .help = "a row for each program, with its number of processes"},
    {"per-function", CLI_CALL(ask_aggregation, 0),
     .help = "a row for each function, with simulated counts"},
    {"per-region", CLI_CALL(ask_aggregation, 0),
     .help = "a row for each region that the command marks with <cstat/region.h>"},
    {"region", 0, "NAME", STAT_VALUE(OPTION_TEXT, region),
     .help = "count only inside this region"},
    {"per-rank", CLI_CALL(ask_aggregation, 0),
     .help = "with report, a row for each rank of a job"},
    {"per-host", CLI_CALL(ask_aggregation, 0),
     .help = "with report, a row for each host of a job or fleet"},
    {"sort", 0, "NAME", STAT_VALUE(OPTION_TEXT, sort),
     .help = "order such rows by this counter or metric, the largest first"},
    {"top", 0, "N", STAT_VALUE(OPTION_INTEGER, top), .least = 1,
     .help = "show the first N such rows, and the sum of the others"},
    {"per-core", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each core"},
    {"per-cache", 0, "LEVEL", .arg_is_optional = true, FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each cache of L1 to L4, or of the last level"},
    {"per-cluster", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each cluster"},
    {"per-die", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each die"},
    {"per-socket", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each socket"},
    {"per-node", FROM_PERF, CLI_CALL(ask_aggregation, 0),
     .help = "a row for each NUMA node"},
    {"percore-show-thread", FROM_PERF, STAT_VALUE(OPTION_FLAG, percore_show_thread),
     .help = "with -A, show a percore event's sum on each CPU of the core"},
    {"hide-zero-events", FROM_PERF, STAT_VALUE(OPTION_FLAG, hide_zero),
     .help = "leave out the rows that counted 0"},
    {"no-scale", FROM_PERF, STAT_VALUE(OPTION_NO_FLAG, scale),
     .help = "do not correct for counters that took turns"},
    {0},
}};

const struct option_group general_options = {"General", (const struct option_spec[]){
    {"verbose", 'v', FROM_PERF, STAT_VALUE(OPTION_COUNT, verbosity),
     .help = "show raw readings; twice, also each perf_event_open"},
    {"help", 'h', "TOPIC", .arg_is_optional = true, FROM_PERF, .kind = OPTION_TEXT,
     .offset = offsetof(struct cli, help_topic), .help = "show this help, or one group of options"},
    {"version", .kind = OPTION_FLAG, .offset = offsetof(struct cli, wants_version),
     .help = "show the version"},
    {0},
}};

const struct option_group perf_only_options = {"Accepted for perf's sake", (const struct option_spec[]){
    {"bpf-counters", FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect: the counts are the same"},
    {"bpf-attr-map", 0, "PATH", FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect"},
    {"no-affinity", FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect: cstat never moves itself"},
    {"bpf-prog", 'b', "ID", FROM_PERF, .kind = OPTION_REFUSED,
     .help = "cstat does not count inside BPF programs; try bpftool prog profile"},
    {"iostat", 0, "PORTS", .arg_is_optional = true, FROM_PERF, .kind = OPTION_REFUSED,
     .help = "cstat does not map PCIe ports; count the uncore_iio events with -e"},
    {"record-tpebs", FROM_PERF, .kind = OPTION_REFUSED, .help = "retire latencies need sampling"},
    {"tpebs-mode", 0, "MODE", FROM_PERF, .kind = OPTION_REFUSED,
     .help = "retire latencies need sampling"},
    {0},
}};
// clang-format on
