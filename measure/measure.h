/* measure.h - one measurement, live or replayed: sources, pipeline and writers joined.
 *
 *     measure_init, fill in the settings, count_run or replay_run, measure_free
 */
#pragma once

#include "display/display.h"
#include "metrics/metrics.h"
#include "sources/regions/memory.h"
#include "sources/simulation/simulation.h"
#include "sources/syscalls/settings.h"
#include "sources/tasks/tasks.h"
#include "stat/run/runner.h"

/* The number of a run, in the environment of the commands of a comparison. */
#define RUN_VARIABLE "CSTAT_RUN"

struct aux_files;

enum event_step_kind { STEP_EVENTS, STEP_LIBPFM_EVENTS, STEP_FILTER, STEP_CGROUPS };

/* These options act on what came before them, so they are kept in order. */
struct event_step {
    enum event_step_kind kind;
    const char *text;
};

struct event_settings {
    VEC(struct event_step) steps;
    const char *each_cgroup;
    int32_t detail;
    size_t implied; /* how many counters precede those that the user named */
    bool no_defaults, one_group, require;
};

struct metric_settings {
    struct metric_request request;
    char *freeze_on_smi; /* the sysfs file to set back to 0, or NULL */
};

struct output_settings {
    const char *format, *separator, *path;
    const char *recording; /* the file that `cstat record` writes, or NULL */
    string_list exports;   /* each NAME:FILE */
    int32_t log_fd;        /* -1 if not given */
    int default_fd;        /* stderr, unless a subcommand's results are its whole output */
    const struct cstat_writer *own_writer; /* a subcommand's, in place of the main one */
    bool needs_tables;                     /* a subcommand shows nothing else */
    bool json, metric_only, asked_for_counts, append, quiet;
    bool group_digits, asked_to_group_digits, decimal_comma;
    bool clear_intervals, label_summary;
    bool imitates_perf; /* cstat runs under that name */
};

struct task_options {
    bool waits, explain;
    size_t topdown_counters; /* the first counters, which --explain has added */
    struct task_settings source;
    struct profile profile;
};

struct measure {
    struct perf_stat_config config;
    struct runner *runner;
    uint64_t started_at_ns; /* since 1970, as the outputs were told */

    /* The settings that only measure/ acts on; the others are in config.options. */
    struct event_settings events;
    struct metric_settings metrics;
    struct output_settings outputs;
    struct target_request target;
    struct syscall_settings syscalls;
    struct simulation_settings simulation;
    struct region_memory regions;
    bool expects_regions; /* a counter of a region may be added after measure_prepare() */
    struct task_options tasks;
    enum aggr_mode asked_mode; /* AGGR_GLOBAL unless measure_ask_mode() was called */
    bool no_merge;
    bool writes_only_times; /* outputs_open() has opened one of hyperfine's formats */

    int failure_status; /* the exit status after an error */
    int die_by_signal;  /* once all is written, or 0 */
};

void measure_init(struct measure *measure);
void measure_free(struct measure *measure);

/* Ask for rows. Fails if that would override others, except where perf does so. */
int measure_ask_mode(struct measure *measure, enum aggr_mode mode, struct error *err);

/* count.c: a live measurement, from start to end. */

/* Someone who wants the rounds as well, such as a recording. Every callback may be NULL. */
struct count_listener {
    void *context;
    int (*opened)(void *context, struct error *err); /* the counters have their statuses */
    int (*started)(void *context, struct error *err);
    int (*round)(void *context, const struct round *round, struct error *err);
    /* Once opened, also after a failed run: `failure` is then its cause, and otherwise NULL. */
    int (*finished)(void *context, const char *failure, struct error *err);
};

/* `command` is NULL without one. Returns the exit status, or a negative errno. */
int count_run(struct measure *measure, const struct command *command,
              const struct count_listener *listener, struct error *err);

/* replay.c: show a recording, with the rows that the user asks for. */

/* Ways to undo an option that was given when recording. */
enum replay_undo {
    UNDO_AGGREGATION = 1 << 0,
    UNDO_SUMMARY = 1 << 1,
    UNDO_TABLE = 1 << 2,
    UNDO_NO_SCALE = 1 << 3,
};

/* `undo` has bits of the above; `aux` may be NULL. */
int replay_run(struct measure *measure, const char *path, uint32_t undo, struct aux_files *aux,
               struct error *err);
/* The same for the recordings of a job, as one. `name` is for messages. */
int replay_job(struct measure *measure, const string_list *paths, const char *name, uint32_t undo,
               struct error *err);

/* prepare.c: the steps around the runs of any live measurement. */

/* Check the options, start the launcher, and fill in the target and the counters. The commands
 * are borrowed; the first names the target. Then come runner_open() and the runs. */
int measure_prepare(struct measure *measure, const struct command *commands, size_t count,
                    struct error *err);

/* A `say` for the run hooks. */
void measure_say(void *context, const char *line);

/* After the runs, which gave `result`: the exit status, or the error. */
int measure_conclude(struct measure *measure, int result);

/* conditions.c: how the measurement is made, as config.conditions. */

/* Once the sources are open. Others may set conditions of their own before that. */
void conditions_add(struct perf_stat_config *config, const char *stdout_kind,
                    const char *stderr_kind);
/* The kind of a descriptor: "/dev/null", "a pipe", "a file" or "a terminal". */
const char *conditions_name_stream(int fd);

/* events.c: from the options that name events to the list of counters. */

/* Offer the sources, and add the events that the user named. */
int events_add_named(struct measure *measure, struct error *err);
/* Add the events that depend on the target, and copy them all for the cgroups. */
int events_complete(struct measure *measure, struct error *err);

/* With --require: fail if a counter has no value, once the sources are open. */
int events_check_required(const struct measure *measure, struct error *err);

/* constants.c. The offer's settings are the target_request. */
extern const struct source_ops constant_source;

/* simulated.c: the simulated counters. */

/* Add those that the options imply, after the events and metrics that the user named. */
int simulated_add_events(struct measure *measure, struct error *err);
/* Once all counters are there: fit the others to rows of simulated counts. */
void simulated_adapt_rows(struct perf_stat_config *config);
int simulated_check_rows(const struct perf_stat_config *config, struct error *err);
bool simulated_has_counter(const counter_list *counters);
/* Once the sources are open: point to --simulate if instructions cannot be counted. */
void simulated_suggest(struct perf_stat_config *config);

/* annotation_table.c: show the tables of --annotate, if any, after the runs. */
int annotation_tables_show(struct measure *measure, struct error *err);

/* metrics.c: from the options that name metrics to config.metrics. */

/* Add the metrics and their counters, after the events that the user named. */
int metric_options_add(struct measure *measure, struct error *err);

/* The same over recorded counters. `saved` is from metrics_save(), or NULL. */
int metric_options_replay(struct measure *measure, const char *saved, struct error *err);

/* Choose --metric-only, where the format has that form and the user has not refused it. */
void metric_options_prefer_columns(struct measure *measure);

void metric_settings_free(struct metric_settings *settings);

/* empty_table.c: fail if no metric can have a value, once the sources are open; and if no topdown
 * share has one, once the runs are over. */
int empty_table_foresee(const struct measure *measure, struct error *err);
int empty_table_check(const struct perf_stat_config *config, const struct tally *total,
                      struct error *err);

/* regions.c: --per-region and --region. */

/* Before the launcher starts. */
int region_options_prepare(struct measure *measure, struct error *err);
/* Before a replay's rows are chosen. */
int region_options_replay(struct measure *measure, const struct stat_options *asked,
                          const char *recording, struct error *err);
/* Limit a recording of all regions to one. Its rounds must then pass through region_narrow(), which
 * returns `round` or `copy`. That starts as zeros, and the caller frees it. */
int region_choose_recorded(struct perf_stat_config *config, const char *name, const char *recording,
                           struct error *err);
const struct round *region_narrow(const struct perf_stat_config *config, const struct round *round,
                                  struct round *copy);
/* After some runs: fail if the region of --region has not appeared. */
int region_check_found(const struct perf_stat_config *config, struct error *err);

/* tasks.c: the options that follow threads. The steps are those of measure_prepare(). */

int task_options_check(struct measure *measure, struct error *err);
/* After the other events. `has_defaults` says that the user named none. */
int task_options_add_counters(struct measure *measure, bool has_defaults, struct error *err);
/* Once the metrics are bound and the outputs are open: hide what --explain counts for itself, and
 * keep a profile if anything will show it. */
void task_options_finish(struct measure *measure);

/* The tables of the blocked time by syscall, and of --explain, as round_tables. */
void blocked_table_print(const void *measure, const struct shown_round *shown);
void explain_print(const void *context, const struct shown_round *shown);
/* profile_tables.c: for the writers with CSTAT_WANTS_TIMELINE, after the last round. */
void timeline_tables_print(const struct measure *measure);

/* outputs.c: from the output options to the active writers. */

/* Check the options against each other. Call before cstat has opened a descriptor of its own. */
int outputs_check(const struct output_settings *settings, struct error *err);

/* Make config.outputs, and open each writer and destination. */
int outputs_open(struct measure *measure, uint64_t started_at_ns, struct error *err);

/* hyperfine's formats hold only the whole command's times, and no caveat. Fail if one is open and
 * counts made in this way would give it others. outputs_open() checks measure->config itself. */
int outputs_check_times(const struct measure *measure, const condition_list *conditions,
                        bool is_simulated, struct error *err);
/* Once the sources are open: alert the user if such a format gets times that ptrace inflates. */
void outputs_note_traced_times(struct measure *measure);
/* Whether the target ran under ptrace, live or when it was recorded. */
bool outputs_times_are_traced(const struct perf_stat_config *config);

/* Fail if -o or --export names the recording at `path`, and so would overwrite it. */
int outputs_spare_recording(const struct output_settings *settings, const char *path,
                            struct error *err);

/* inputs.c: fail if an output is a file that cstat or one of the commands reads. */
int inputs_spare(const struct measure *measure, const struct command *commands, size_t count,
                 struct error *err);

/* pipeline.c: the way of a round: aggregation, derived metrics, display. */

/* The target and the counters must be in place. No file is touched until pipeline_start(). */
int pipeline_open(struct measure *measure, uint64_t started_at_ns, struct error *err);
void pipeline_start(struct measure *measure);

/* Fails only when there is no point in going on, because nothing can be shown any more. */
int pipeline_take_round(struct measure *measure, const struct round *round, struct error *err);
/* The same test, for what is shown between rounds. */
int pipeline_check_outputs(const struct measure *measure, struct error *err);

bool pipeline_shows_total(const struct measure *measure);
/* Show the totals and the notes, and close the outputs. */
int pipeline_finish(struct measure *measure, struct error *err);

/* histogram_table.c: --histogram. The tables are round_tables, and take the syscall settings. */
void histogram_tables_print(const void *syscall_settings, const struct shown_round *shown);
int histogram_check_counters(const struct perf_stat_config *config, struct error *err);
void histogram_note_missing(struct perf_stat_config *config, const struct tally *total);

/* runs_table.c and syscall_table.c, as round_tables. The latter take the syscall settings. */
void runs_table_print(const void *context, const struct shown_round *shown);
void tree_tables_print(const void *context, const struct shown_round *shown); /* tree_table.c */
bool syscall_has_summary(const struct perf_stat_config *config);
void syscall_tables_print(const void *settings, const struct shown_round *shown);
bool *syscall_tables_cut_cells(const void *settings, const struct shown_round *shown);
