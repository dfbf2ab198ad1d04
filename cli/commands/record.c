/* record.c - `cstat record`: count, and keep the rounds in a recording. */
#include "cli/commands/subcommand.h"

#include "cli/options/groups.h"
#include "measure/measure.h"
#include "synth/recorder.h"
#include "synth/recording.h"
#include "util/text.h"

struct record_settings {
    const char *path, *directory;
};

struct recording_run {
    struct measure *measure;
    struct record_file out_file;
    struct recorded_settings settings;
    struct recorder *recorder; /* NULL until the command has started */
    struct error failure;      /* after the first, nothing more is written */
};

static int on_opened(void *context, struct error *err)
{
    struct recording_run *run = context;
    if (run->out_file.path) {
        AUTO_FREE char *old = xasprintf("%s.old", run->out_file.path);
        TRY(outputs_spare_recording(&run->measure->outputs, run->out_file.path, err));
        TRY(outputs_spare_recording(&run->measure->outputs, old, err));
    }
    machine_load_identity(&run->measure->config.machine);
    /* Only rows by CPU need it, and a chroot may have no sysfs. */
    const int has_topology = machine_load_topology(&run->measure->config.machine, err);
    TRY(run->measure->config.target.kind == TARGET_CPUS ? has_topology : 0);
    conditions_add(&run->measure->config, conditions_name_stream(STDOUT_FILENO),
                   conditions_name_stream(STDERR_FILENO));
    const struct metric_request *request = &run->measure->metrics.request;
    run->settings.definitions = metrics_save(&run->measure->config);
    run->settings.as_columns = request->topdown || request->smi_cost;
    run->settings.syscalls_top = run->measure->syscalls.top;
    run->settings.no_threshold = request->no_threshold;
    return 0;
}

/* As for other outputs, a closed pipe ends the command and a full disk does not. */
static int stop_if_pointless(const struct recording_run *run, struct error *err)
{
    const struct perf_stat_config *config = &run->measure->config;
    if (!run->failure.code || (run->failure.code != EPIPE && config->target.command &&
                               config->options.repeat != REPEAT_FOREVER))
        return 0;
    *err = run->failure;
    return error_result(err);
}

static int on_started(void *context, struct error *err)
{
    struct recording_run *run = context;
    /* Only now is it known which nodes were measured. */
    if (run->measure->config.options.drilldown) {
        free(run->settings.definitions);
        run->settings.definitions = metrics_save(&run->measure->config);
    }
    if (record_file_start(&run->out_file, &run->failure) == 0)
        run->recorder = recorder_new(&run->out_file, &run->measure->config, run->settings,
                                     run->measure->started_at_ns);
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

/* A short rank may have ended, and so have unlocked the file, before the next one starts. */
static int spare_other_rank(const struct recording_run *run, struct error *err)
{
    const struct job_rank *own = &run->settings.rank;
    if (!run->out_file.path || run->out_file.was_created || !own->job ||
        !rank_is_one_of_several(own))
        return 0;
    AUTO(config_free) struct perf_stat_config config = {0};
    struct recording *recording = NULL;
    recording_open(&recording, run->out_file.path, NULL, &config, err);
    const struct job_rank other = recording_settings(recording).rank;
    const bool collides = text_equal(other.job, own->job) && other.rank != own->rank;
    recording_close(recording);
    AUTO_FREE char *who = xasprintf("rank %d of this job has written it", other.rank);
    return collides ? record_file_refuse_sharing(&run->out_file, who, err)
                    : record_file_lock(&run->out_file, err);
}

static int open_destination(struct recording_run *run, const struct record_settings *settings,
                            struct error *err)
{
    if (settings->directory)
        return record_file_open_in(&run->out_file, settings->directory, &run->settings.rank, err);
    TRY(record_file_open(&run->out_file, settings->path, err));
    return spare_other_rank(run, err);
}

static int check_annotation(const struct measure *measure, struct error *err)
{
    if (measure->simulation.annotate && measure->outputs.quiet && !measure->outputs.exports.length)
        return error_set(err, EINVAL,
                         "--annotate is not kept in recordings, and no other output would show it");
    return 0;
}

static int record_main(struct cli *cli, void *own, char **args, struct error *err)
{
    const struct record_settings *settings = own;
    const struct command command = {.argv = args};
    struct recording_run run = {.measure = &cli->measure};
    const struct count_listener listener = {&run, on_opened, on_started, on_round, on_finished};
    TRY(outputs_check(&cli->measure.outputs, err));
    if (settings->path && settings->directory)
        return error_set(err, EINVAL, "-o and --output-dir exclude each other");
    run.settings.rank = rank_from_environment();
    run.settings.sort = (char *)cli->measure.config.options.sort;
    run.settings.top = cli->measure.config.options.top;
    int result = open_destination(&run, settings, err);
    cli->measure.outputs.recording = settings->path;
    cli->measure.config.options.name_threads = true;
    cli->measure.config.options.relays_signals = settings->directory || run.settings.rank.is_known;
    /* Whoever reads the stream shows the counts, most likely on the same terminal. A job's
     * are shown together, afterwards. */
    cli->measure.outputs.quiet |= (run.out_file.is_stdout || settings->directory) &&
                                  !cli->measure.outputs.path && cli->measure.outputs.log_fd < 0;
    if (result == 0)
        result = check_annotation(&cli->measure, err);
    if (result == 0)
        result = count_run(&cli->measure, *args ? &command : NULL, &listener, err);
    recorder_free(run.recorder);
    free(run.settings.definitions);
    free(run.settings.rank.job);
    record_file_free(&run.out_file);
    return result;
}

// clang-format off
static const struct option_group record_options = {"Recording", (const struct option_spec[]){
    {"output", 'o', "FILE", FROM_PERF, .kind = OPTION_TEXT,
     .offset = offsetof(struct record_settings, path),
     .help = "record to FILE ('-' is stdout); else to a piped stdout or perf.data"},
    {"output-dir", 0, "DIR", .kind = OPTION_TEXT,
     .offset = offsetof(struct record_settings, directory),
     .help = "record to a new file in DIR and print nothing, as each rank of a job does"},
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
