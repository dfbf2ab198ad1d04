/* report.c - `cstat report`: choose the inputs, and replay or dump it. */
#include <inttypes.h>
#include <sys/stat.h>

#include "aggr/modes.h"
#include "cli/commands/subcommand.h"
#include "cli/options/groups.h"
#include "measure/measure.h"
#include "synth/aux_files.h"
#include "synth/job.h"
#include "synth/recording.h"
#include "util/text.h"

struct report_settings {
    string_list inputs;
    bool dumps, extracts;
    uint32_t undo; /* enum replay_undo */
};

static bool is_pipe(const struct stat *file)
{
    return S_ISFIFO(file->st_mode) || S_ISSOCK(file->st_mode);
}

static bool stdin_has_recording(void)
{
    struct stat input;
    uint64_t magic = 0;
    if (fstat(STDIN_FILENO, &input) < 0)
        return false;
    return is_pipe(&input) ||
           (S_ISREG(input.st_mode) && pread(STDIN_FILENO, &magic, sizeof(magic), 0) > 0 &&
            (magic == PERF_MAGIC || magic == __builtin_bswap64(PERF_MAGIC)));
}

static void do_nothing(int signal_number)
{
}

/* Ctrl-C reaches both ends of `cstat record | cstat report`, and the counts come only after it. */
static void outlast_one_interrupt(void)
{
    const struct sigaction once = {.sa_handler = do_nothing, .sa_flags = SA_RESETHAND | SA_RESTART};
    struct sigaction before;
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &once, NULL);
}

static const char *choose_aux_directory(const struct perfconfig *perfconfig)
{
    const char *directory = perfconfig_text(perfconfig, "auxtrace.dumpdir");
    struct stat status;
    if (!directory)
        return ".";
    if (stat(directory, &status) == 0 && S_ISDIR(status.st_mode))
        return directory;
    AUTO_FREE char *printable = text_printable(directory);
    fprintf(stderr,
            "cstat: warning: auxtrace.dumpdir '%s' is missing; using the current directory\n",
            printable);
    return ".";
}

static int dump(const struct output_settings *outputs, const char *path, struct aux_files *aux,
                struct error *err)
{
    if (outputs->path || outputs->log_fd >= 0 || outputs->exports.length)
        return error_set(err, EINVAL, "-D writes to stdout, and takes no other output");
    const int result = dump_recording(path, stdout, aux, err);
    fflush(stdout); /* before any message */
    return result;
}

static int read_input(struct cli *cli, const struct report_settings *settings, const char *path,
                      struct aux_files *aux, struct error *err)
{
    return settings->dumps ? dump(&cli->measure.outputs, path, aux, err)
                           : replay_run(&cli->measure, path, settings->undo, aux, err);
}

static int read_and_extract(struct cli *cli, const struct report_settings *settings,
                            const char *path, struct error *err)
{
    AUTO(aux_files_free)
    struct aux_files aux = {.directory = choose_aux_directory(&cli->perfconfig)};
    const int result = read_input(cli, settings, path, &aux, err);
    if (result < 0 && result != -NOT_A_STAT_RECORDING)
        return result;
    AUTO_FREE char *directory = text_printable(aux.directory);
    fprintf(stderr, "# cstat: wrote %" PRIu64 " bytes of AUXTRACE data to %u file%s in '%s'\n",
            aux.bytes, aux.file_count, aux.file_count == 1 ? "" : "s", directory);
    return 0;
}

/* These could stand before the word `report`, and would change nothing. */
static bool asks_to_measure(const struct cli *cli)
{
    const struct stat_options *options = &cli->measure.config.options;
    return cli->measure.events.steps.length || cli->measure.events.each_cgroup ||
           cli->measure.events.detail || cli->measure.target.pids || cli->measure.target.tids ||
           cli->measure.target.cpus || options->interval_ms || options->repeat != 1 ||
           options->delay_ms;
}

static int list_recordings(const string_list *inputs, string_list *paths, struct error *err)
{
    size_t from_stdin = 0;
    VEC_EACH (input, inputs) {
        TRY(job_list_recordings(*input, paths, err));
        from_stdin += text_equal(*input, "-");
    }
    if (!paths->items)
        *VEC_PUSH(paths) = xstrdup(stdin_has_recording() ? "-" : DEFAULT_RECORDING);
    return from_stdin > 1 ? error_set(err, EINVAL, "stdin can be only one of the inputs") : 0;
}

static int read_job(struct cli *cli, const struct report_settings *settings,
                    const string_list *paths, struct error *err)
{
    const string_list *inputs = settings->inputs.length ? &settings->inputs : paths;
    if (settings->dumps || settings->extracts)
        return error_set(err, EINVAL, "-D and --itrace read one recording, and not a job");
    AUTO_FREE char *name = inputs->length > 1 ? xasprintf("the %zu inputs", inputs->length)
                                              : xasprintf("'%s'", inputs->items[0]);
    return replay_job(&cli->measure, paths, name, settings->undo, err);
}

static int report_main(struct cli *cli, void *own, char **args, struct error *err)
{
    const struct report_settings *settings = own;
    AUTO(string_list_free) string_list paths = {0};
    if (*args) {
        error_format(err, EINVAL, false, "report takes no argument such as '%s'", *args);
        return error_hint(err, "name the recording with -i FILE");
    }
    if (asks_to_measure(cli))
        return error_set(err, EINVAL, "a recording has its events, target and timing already");
    TRY(outputs_check(&cli->measure.outputs, err));
    TRY(list_recordings(&settings->inputs, &paths, err));
    VEC_EACH (path, &paths) {
        const bool is_stdin = strcmp(*path, "-") == 0;
        struct stat input;
        TRY(outputs_spare_recording(&cli->measure.outputs, is_stdin ? "/dev/stdin" : *path, err));
        if ((is_stdin ? fstat(STDIN_FILENO, &input) : stat(*path, &input)) == 0 && is_pipe(&input))
            outlast_one_interrupt();
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const char *path = paths.items[0];
    const enum scope_kind rows_by = aggr_modes[cli->measure.asked_mode].rows_by;
    if (paths.length > 1 ||
        (settings->inputs.length && !text_equal(path, settings->inputs.items[0])) ||
        scope_kind_is_of_job(rows_by))
        return read_job(cli, settings, &paths, err);
    return settings->extracts ? read_and_extract(cli, settings, path, err)
                              : read_input(cli, settings, path, NULL, err);
}

static int set_itrace(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    ((struct report_settings *)own)->extracts = true;
    return text_equal(arg, "d")
               ? 0
               : error_set(err, ENOTSUP, "--itrace takes only 'd': cstat decodes no traces");
}

static int set_undo(void *own, const struct option_spec *spec, const char *arg, struct error *err)
{
    ((struct report_settings *)own)->undo |= (uint32_t)spec->tag;
    return 0;
}

static void free_settings(void *own)
{
    string_list_free(&((struct report_settings *)own)->inputs);
}

#define OWN_VALUE(option_kind, member)                                                             \
    .kind = (option_kind), .offset = offsetof(struct report_settings, member)

// clang-format off
static const struct option_group report_options = {"Recording", (const struct option_spec[]){
    {"input", 'i', "FILE", FROM_PERF, OWN_VALUE(OPTION_LIST, inputs),
     .help = "read FILE ('-' is stdin) or a job's directory, and merge several; else a pipe or perf.data"},
    {"dump-raw-trace", 'D', FROM_PERF, OWN_VALUE(OPTION_FLAG, dumps),
     .help = "list the records of any perf.data on stdout"},
    {"itrace", 0, "d", FROM_PERF, CLI_CALL(set_itrace, 0),
     .help = "write the AUXTRACE payloads to aux.smp.XX"},
    {"global", CLI_CALL(set_undo, UNDO_AGGREGATION),
     .help = "sum over all CPUs and threads, whatever rows were recorded"},
    {"no-summary", CLI_CALL(set_undo, UNDO_SUMMARY), .help = "undo a recorded --summary"},
    {"no-table", CLI_CALL(set_undo, UNDO_TABLE), .help = "undo a recorded --table"},
    {"scale", CLI_CALL(set_undo, UNDO_NO_SCALE), .help = "undo a recorded --no-scale"},
    {0},
}, .is_subcommands_own = true};
// clang-format on

const struct subcommand report_command = {
    .name = "report",
    .usage = "report [options]",
    .summary = "Show the counts in a recording of cstat or perf stat.",
    .follows_options = true,
    .options = (const struct option_use[]){{&report_options},
                                           {&run_options, " table "},
                                           {&time_options, " summary "},
                                           {&syscall_options, " syscalls-top "},
                                           {&metric_options,
                                            " metrics define-metric metrics-file topdown td-level "
                                            "td-tree transaction smi-cost metric-no-threshold "},
                                           {&event_options, " pmu-events "},
                                           {&aggregation_options},
                                           {&output_options},
                                           {&general_options},
                                           {0}},
    .settings_size = sizeof(struct report_settings),
    .run = report_main,
    .free_settings = free_settings,
};
