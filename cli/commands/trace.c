/* trace.c - `cstat trace`: print syscalls and tracepoints as they happen. */
#include "cli/commands/subcommand.h"

#include "cli/options/groups.h"
#include "display/display.h"
#include "measure/measure.h"
#include "outputs/trace/writers.h"
#include "trace/events/settings.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/text.h"

#define MOST_RING_BYTES (UINT64_C(1) << 30)
#define MOST_DURATION_MS 1e12

struct trace_options {
    struct trace_settings settings;
    int32_t max_events;
    bool has_summary_mode, sums_threads;
    bool only_summary, with_summary, errno_summary, force_syscalls, use_print_formats;
    struct cstat_writer writer;
};

#define OWN(option_kind, member)                                                                   \
    .kind = (option_kind), .offset = offsetof(struct trace_options, member)

static struct trace_settings *settings_of(void *options)
{
    return &((struct trace_options *)options)->settings;
}

static int add_events(void *options, const struct option_spec *spec, const char *arg,
                      struct error *err)
{
    /* strace writes its lists as trace=LIST. */
    const size_t skipped = text_starts_with(arg, "trace=") ? strlen("trace=") : 0;
    return selection_add(&settings_of(options)->selection, arg + skipped, err);
}

static int add_filter(void *options, const struct option_spec *spec, const char *arg,
                      struct error *err)
{
    return selection_add_filter(&settings_of(options)->selection, arg, err);
}

static int set_duration(void *options, const struct option_spec *spec, const char *arg,
                        struct error *err)
{
    double ms = 0;
    if (!number_parse_real(arg, &ms) || ms < 0 || ms > MOST_DURATION_MS)
        return error_set(err, EINVAL, "--duration takes milliseconds, such as 0.5, not '%s'", arg);
    settings_of(options)->filter.least_ns = (uint64_t)(ms * NS_PER_MS);
    return 0;
}

/* As in perf: a number of pages, or a size with a unit; rounded up to a power of two. */
static int set_ring_size(void *options, const struct option_spec *spec, const char *arg,
                         struct error *err)
{
    static const char units[] = "BKMG";
    const size_t digits = strspn(arg, "0123456789");
    const char *unit = arg[digits] && !arg[digits + 1] ? strchr(units, arg[digits]) : NULL;
    const uint64_t page = (uint64_t)getpagesize();
    const uint64_t scale = unit ? UINT64_C(1) << 10 * (unit - units) : page;
    AUTO_FREE char *number = xstrndup(arg, strlen(arg) - (unit != NULL));
    uint64_t count = 0;
    if (!number_parse_u64(number, 10, &count) || !count || count > MOST_RING_BYTES / scale)
        return error_set(err, EINVAL, "-m takes pages or a size up to 1G, such as 64M, not '%s'",
                         arg);
    uint32_t *pages = &settings_of(options)->ring_pages;
    for (*pages = 1; *pages * page < count * scale;)
        *pages *= 2;
    return 0;
}

static int hide_comm(void *options, const struct option_spec *spec, const char *arg,
                     struct error *err)
{
    settings_of(options)->always_name_thread = settings_of(options)->hides_comm = true;
    return 0;
}

static int set_summary_mode(void *options, const struct option_spec *spec, const char *arg,
                            struct error *err)
{
    ((struct trace_options *)options)->sums_threads = text_equal(arg, "total");
    ((struct trace_options *)options)->has_summary_mode = true;
    if (text_equal(arg, "total") || text_equal(arg, "thread"))
        return 0;
    error_format(err, text_equal(arg, "cgroup") ? ENOTSUP : EINVAL, false,
                 "--summary-mode takes thread or total, not '%s'", arg);
    return error_hint(err, "for a summary of each cgroup: cstat -s --for-each-cgroup LIST");
}

static void list_calls(void *shared, string_list *names)
{
    for (size_t i = 0; syscall_name_at(i); i++)
        string_list_add(names, syscall_name_at(i));
}

// clang-format off
static const struct option_group trace_options = {"Trace", (const struct option_spec[]){
    {"event", 'e', "LIST", FROM_PERF, CLI_CALL(add_events, 0), .list_values = list_calls,
     .help = "trace these syscalls and tracepoints; globs and !NAME work"},
    {"expr", 0, "LIST", FROM_PERF, CLI_CALL(add_events, 0), .help = "the same as -e"},
    {"filter", 0, "EXPR", FROM_PERF, CLI_CALL(add_filter, 0),
     .help = "give the tracepoints of the last -e a kernel filter"},
    {"syscalls", FROM_PERF, OWN(OPTION_FLAG, force_syscalls),
     .help = "trace all syscalls besides the tracepoints of -e"},
    {"failure", FROM_PERF, OWN(OPTION_FLAG, settings.filter.only_failures),
     .help = "show only the calls that failed"},
    {"duration", 0, "MS", FROM_PERF, CLI_CALL(set_duration, 0),
     .help = "show only the calls that took at least MS"},
    {"max-events", 0, "N", FROM_PERF, OWN(OPTION_INTEGER, max_events), .least = 1,
     .help = "end the trace, and the command, after N events"},
    {"summary", 's', FROM_PERF, OWN(OPTION_FLAG, only_summary),
     .help = "show only a summary for each thread"},
    {"with-summary", 'S', FROM_PERF, OWN(OPTION_FLAG, with_summary),
     .help = "show the events and then the summary"},
    {"summary-mode", 0, "MODE", FROM_PERF, CLI_CALL(set_summary_mode, 0),
     .help = "a summary for each thread, or one total; alone it implies -s"},
    {"errno-summary", FROM_PERF, OWN(OPTION_FLAG, errno_summary),
     .help = "list each call's errors in the summary; alone it implies -s"},
    {"libtraceevent_print", FROM_PERF, OWN(OPTION_FLAG, use_print_formats),
     .help = "show tracepoints through their own print formats"},
    {"time", 'T', FROM_PERF, OWN(OPTION_FLAG, settings.full_time),
     .help = "show the monotonic clock, not the time since the start"},
    {"no-comm", FROM_PERF, CLI_CALL(hide_comm, 0), .help = "show the id of every thread, and not its name"},
    {"comm", FROM_PERF, OWN(OPTION_FLAG, settings.always_name_thread),
     .help = "name the thread of every tracepoint, also the command's own"},
    {"cgroup", 'G', "NAME", FROM_PERF, OWN(OPTION_TEXT, settings.cgroup),
     .help = "trace the tasks of this cgroup"},
    {"mmap-pages", 'm', "SIZE", FROM_PERF, CLI_CALL(set_ring_size, 0),
     .help = "the size of each ring buffer, in pages or with B, K, M or G"},
    {"sort-events", FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect: they always are"},
    {"force", 'f', FROM_PERF, .kind = OPTION_IGNORED, .help = "no effect"},
    {"input", 'i', "FILE", FROM_PERF, .kind = OPTION_REFUSED,
     .help = "cstat traces live only; its recordings hold counts"},
    {"summary-only", 'c', .kind = OPTION_REFUSED, .help = "strace's -c is -s here"},
    {"call-graph", 0, "MODE", FROM_PERF, .kind = OPTION_REFUSED, .help = "cstat takes no stack traces"},
    {"pf", 'F', "WHICH", .arg_is_optional = true, FROM_PERF, .kind = OPTION_REFUSED,
     .help = "trace page faults as tracepoints: -e 'exceptions:*'"},
    {0},
}, .is_subcommands_own = true};

static const struct option_group trace_target_options = {"Target", (const struct option_spec[]){
    {"pid", 'p', "LIST", FROM_PERF, CLI_IDS(target.pids),
     .help = "attach to running processes"},
    {"tid", 't', "LIST", FROM_PERF, CLI_IDS(target.tids),
     .help = "attach to running threads"},
    {"all-cpus", 'a', FROM_PERF, CLI_VALUE(OPTION_FLAG, target.all_cpus),
     .help = "trace all tasks but cstat (the default without a command)"},
    {"cpu", 'C', "LIST", FROM_PERF, CLI_VALUE(OPTION_TEXT, target.cpus),
     .help = "trace what happens on these CPUs, such as 0,2-3"},
    {"no-inherit", FROM_PERF, CLI_VALUE(OPTION_NO_FLAG, config.options.inherit),
     .help = "leave out the threads and processes that it starts"},
    {"delay", 'D', "MS", FROM_PERF, CLI_VALUE(OPTION_INTEGER, config.options.delay_ms),
     .help = "start tracing after MS"},
    {0},
}};
// clang-format on

static int read_config(const struct perfconfig *config, struct trace_options *options,
                       struct error *err)
{
    const char *printers = perfconfig_text(config, "trace.tracepoint_beautifiers");
    const bool use_print_formats = text_equal(printers, "libtraceevent");
    if (printers && !use_print_formats && !text_equal(printers, "libbeauty"))
        return error_set(err, EINVAL,
                         "trace.tracepoint_beautifiers is libbeauty or libtraceevent, not '%s'",
                         printers);
    options->settings.selection.formats.use_print_formats =
        options->use_print_formats || use_print_formats;
    return perfconfig_flag(config, "trace.show_zeros", &options->settings.show_zeros, err);
}

static int choose_target(struct cli *cli, const struct trace_settings *settings, struct error *err)
{
    if (!settings->cgroup)
        return 0;
    if (cli->measure.target.pids || cli->measure.target.tids)
        return error_set(err, EINVAL, "-G takes all the tasks of a cgroup, so not -p or -t");
    if (!*settings->cgroup)
        return error_set(err, EINVAL, "the name of -G is empty");
    cli->measure.target.all_cpus |= !cli->measure.target.cpus;
    cli->measure.target.cgroup = settings->cgroup;
    return 0;
}

static void print_event(void *measure, const struct cstat_table *event)
{
    display_hold_table(((struct measure *)measure)->config.outputs, event);
}

static int flush_events(void *measure, struct error *err)
{
    display_flush(((struct measure *)measure)->config.outputs);
    return pipeline_check_outputs(measure, err);
}

static bool is_selected(const void *selection, const char *name)
{
    return selection_has_call(selection, name);
}

static bool chooses_lines(const struct trace_settings *settings)
{
    return filter_is_set(&settings->filter) || settings->max_events ||
           settings->selection.tracepoints.length;
}

static void ask_for_summary(struct cli *cli, const struct trace_options *options)
{
    cli->measure.syscalls.summary = true;
    cli->measure.syscalls.errno_summary = options->errno_summary;
    cli->measure.syscalls.filter = is_selected;
    cli->measure.syscalls.filter_context = &options->settings.selection;
    cli->measure.target.sources_name_threads = true;
    cli->measure.asked_mode = options->sums_threads ? AGGR_GLOBAL : AGGR_THREAD;
    if (!options->settings.prints_events && chooses_lines(&options->settings))
        note_add(&cli->measure.config.notes, NOTE_WARNING, 0,
                 "--failure, --duration, --max-events and tracepoints do not affect the summary; "
                 "-S prints the lines too");
}

static int trace_main(struct cli *cli, void *own, char **args, struct error *err)
{
    struct trace_options *options = own;
    struct trace_settings *settings = &options->settings;
    const struct command command = {.argv = args};
    const bool has_summary = options->only_summary || options->with_summary ||
                             options->errno_summary || options->has_summary_mode ||
                             cli->measure.syscalls.top;
    TRY(read_config(&cli->perfconfig, options, err));
    TRY(choose_target(cli, settings, err));
    TRY(selection_check(&settings->selection, err));
    if (options->force_syscalls && !selection_has_any_call(&settings->selection))
        TRY(selection_add(&settings->selection, "*", err));
    settings->collector = cli->measure.syscalls.collector;
    settings->max_events = (uint32_t)options->max_events;
    settings->splits_calls = !cli->measure.outputs.json;
    settings->prints_events = options->with_summary || !has_summary;
    settings->sink = (struct trace_sink){&cli->measure, print_event, flush_events};
    options->writer = cli->measure.outputs.json ? trace_json_writer() : trace_text_writer();
    cli->measure.outputs.own_writer = &options->writer;
    cli->measure.events.no_defaults = true;
    *VEC_PUSH(&cli->measure.config.sources) = (struct source_offer){&trace_source, settings};
    if (has_summary)
        ask_for_summary(cli, options);
    return count_run(&cli->measure, *args ? &command : NULL, &(struct count_listener){0}, err);
}

static void free_options(void *options)
{
    selection_free(&settings_of(options)->selection);
}

const struct subcommand trace_command = {
    .name = "trace",
    .usage = "trace [options] [--] [COMMAND [ARGUMENT...]]",
    .summary = "Print syscalls and tracepoints as they happen.",
    .is_perf_command = true,
    .options =
        (const struct option_use[]){
            {&trace_options, .unabbreviated = " summary-mode no-comm "},
            {&trace_target_options},
            {&syscall_options, " syscall-collector syscalls-top "},
            {&run_options, " wait-descendants "},
            {&time_options, " timeout "},
            {&output_options, " json-output output append log-fd "},
            {&general_options},
            {0},
        },
    .settings_size = sizeof(struct trace_options),
    .free_settings = free_options,
    .run = trace_main,
};
