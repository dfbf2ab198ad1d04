#include "cli/commands/record.h"

#include "cli/commands/count.h"
#include "cli/options/groups.h"
#include "synth/recorder.h"

struct record_settings {
    const char *path;
};

struct recording_run {
    struct cli *cli;
    struct outlet outlet;
    struct recorded_metrics metrics;
    struct recorder *recorder; /* NULL until the command has started */
    struct error failure;      /* after the first, nothing more is written */
};

static int on_opened(void *context, struct error *err)
{
    struct recording_run *run = context;
    if (run->outlet.path) {
        AUTO_FREE char *old = xasprintf("%s.old", run->outlet.path);
        TRY(outputs_spare_recording(&run->cli->outputs, run->outlet.path, err));
        TRY(outputs_spare_recording(&run->cli->outputs, old, err));
    }
    machine_load_identity(&run->cli->config.machine);
    /* Only rows by CPU need it, and a chroot may have no sysfs. */
    const int has_topology = machine_load_topology(&run->cli->config.machine, err);
    TRY(run->cli->config.target.kind == TARGET_CPUS ? has_topology : 0);
    const struct metric_request *request = &run->cli->metrics.request;
    run->metrics.definitions = metrics_save(&run->cli->config);
    run->metrics.as_columns = request->topdown || request->smi_cost;
    run->metrics.no_threshold = request->no_threshold;
    return 0;
}

/* As for other outputs, a command outlives a full disk, but not a closed pipe. */
static int stop_if_pointless(const struct recording_run *run, struct error *err)
{
    const struct perf_stat_config *config = &run->cli->config;
    if (!run->failure.code || (run->failure.code != EPIPE && config->target.command &&
                               config->options.repeat != REPEAT_FOREVER))
        return 0;
    *err = run->failure;
    return error_result(err);
}

static int on_started(void *context, struct error *err)
{
    struct recording_run *run = context;
    if (outlet_start(&run->outlet, &run->failure) == 0)
        run->recorder =
            recorder_new(&run->outlet, &run->cli->config, run->metrics, run->cli->started_at_ns);
    return stop_if_pointless(run, err);
}

static int on_round(void *context, const struct round *round, struct error *err)
{
    struct recording_run *run = context;
    if (!run->failure.code)
        recorder_add_round(run->recorder, round, &run->failure);
    return stop_if_pointless(run, err);
}

static int on_finished(void *context, const char *failure, struct error *err)
{
    struct recording_run *run = context;
    if (run->recorder && !run->failure.code)
        recorder_finish(run->recorder, failure, &run->failure);
    if (!run->failure.code)
        return 0;
    *err = run->failure;
    return error_result(err);
}

static int record_main(struct cli *cli, void *own, char **args, struct error *err)
{
    const struct record_settings *settings = own;
    const struct command command = {.argv = args};
    struct recording_run run = {.cli = cli};
    const struct count_listener listener = {&run, on_opened, on_started, on_round, on_finished};
    TRY(outputs_check(&cli->outputs, err));
    int result = outlet_open(&run.outlet, settings->path, err);
    cli->config.options.name_threads = true;
    /* Whoever reads the stream shows the counts, most likely on the same terminal. */
    cli->outputs.quiet |= run.outlet.is_stdout && !cli->outputs.path && cli->outputs.log_fd < 0;
    if (result == 0)
        result = count_run(cli, *args ? &command : NULL, &listener, err);
    recorder_free(run.recorder);
    free(run.metrics.definitions);
    outlet_free(&run.outlet);
    return result;
}

// clang-format off
static const struct option_group record_options = {"Recording", (const struct option_spec[]){
    {"output", 'o', "FILE", PERFS, .kind = OPTION_TEXT,
     .offset = offsetof(struct record_settings, path),
     .help = "record to FILE ('-' is stdout); else to a piped stdout or perf.data"},
    {0},
}, .is_subcommands_own = true};
// clang-format on

const struct subcommand record_command = {
    .name = "record",
    .usage = "record [options] [--] [COMMAND [ARGUMENT...]]",
    .summary = "Count, and keep the counts in a recording.",
    .follows_options = true,
    .options = (const struct option_use[]){{&record_options}, COUNTING_OPTIONS, {0}},
    .settings_size = sizeof(struct record_settings),
    .run = record_main,
};
