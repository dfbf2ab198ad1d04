#include "cli/commands/compare.h"

#include <sys/stat.h>

#include "cli/compare/implied.h"
#include "cli/compare/live.h"
#include "cli/compare/recorded.h"
#include "cli/options/groups.h"
#include "cli/pipeline.h"
#include "display/comparison.h"
#include "util/clock.h"
#include "util/text.h"

#define EXIT_REGRESSION 1
#define EXIT_UNDECIDED 2

struct session {
    struct cli *cli;
    const struct compare_settings *settings;
    struct comparison comparison;
    struct live *live; /* NULL if every side is a recording */
    bool has_recording;
    struct metric_request recorded_metrics;
};

static bool can_be_overwritten(const char *path)
{
    struct stat file;
    return path && !text_equal(path, "-") && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static int protect_inputs(const struct compare_settings *settings,
                          const struct output_settings *outputs, struct error *err)
{
    VEC_EACH (operand, &settings->operands)
        if (operand->is_recording && can_be_overwritten(operand->text))
            TRY(outputs_spare_recording(outputs, operand->text, err));
    if (can_be_overwritten(settings->input) &&
        outputs_spare_recording(outputs, settings->input, err) < 0)
        return error_set(err, EINVAL, "an output would overwrite '%s', the file of --stdin",
                         settings->input);
    return 0;
}

static int read_settings(struct session *session, struct error *err)
{
    const struct compare_settings *settings = session->settings;
    struct comparison *comparison = &session->comparison;
    bool has_command = false;
    TRY(compare_settings_check(settings, err));
    TRY(protect_inputs(settings, &session->cli->outputs, err));
    VEC_EACH (text, &settings->gates)
        TRY(gate_parse(VEC_PUSH(&comparison->gates), *text, err));
    for (size_t i = 0; i < settings->operands.length; i++) {
        const struct compare_operand *operand = &settings->operands.items[i];
        struct side *side = VEC_PUSH(&comparison->sides);
        side->name = xstrdup(i < settings->names.length ? settings->names.items[i] : operand->text);
        *(operand->is_recording ? &side->recording : &side->command) = xstrdup(operand->text);
        session->has_recording |= operand->is_recording;
        has_command |= !operand->is_recording;
    }
    if (has_command)
        session->live = live_new(session->cli, settings, comparison);
    session->cli->outputs.default_fd = STDOUT_FILENO;
    session->cli->outputs.needs_tables = true;
    session->cli->config.options.repeat = settings->runs;
    /* How a run is shared among the kinds of core is the scheduler's whim; the sum is steady. */
    session->cli->config.options.hybrid_merge = !settings->splits_cores;
    return 0;
}

static void name_report(struct target *target, const struct comparison *comparison)
{
    struct buffer title = {0};
    VEC_EACH (side, &comparison->sides)
        buffer_printf(&title, "%s'%s'", title.length ? " vs " : "", side->name);
    free(target->title);
    target->title = buffer_release(&title);
}

/* Recordings are read after the launcher has started, whose size would count as the commands'. */
static int prepare(struct session *session, struct error *err)
{
    struct cli *cli = session->cli;
    TRY(session->live ? live_prepare(session->live, err) : outputs_check(&cli->outputs, err));
    TRY(logarithms_load(&session->comparison.logarithms, err));
    if (session->has_recording)
        TRY(recorded_load(cli, session->settings, &session->comparison, &session->recorded_metrics,
                          err));
    if (session->live)
        implied_add_events(cli, &session->comparison, &session->recorded_metrics);
    name_report(&cli->config.target, &session->comparison);
    TRY(pipeline_open(cli, clock_read_ns(CLOCK_REALTIME), err));
    if (session->live)
        TRY(live_open(session->live, err));
    return comparison_bind_gates(&session->comparison, err);
}

/* The comparison's own notes name what was left out, with these reasons. */
static void drop_reasons_for_absence(counter_list *counters)
{
    VEC_EACH (counter, counters) {
        if (count_has_value(counter->status))
            continue;
        free(counter->reason);
        counter->reason = NULL;
    }
}

static bool has_options_for_commands(const struct session *session)
{
    const struct compare_settings *settings = session->settings;
    const struct stat_options *options = &session->cli->config.options;
    return settings->runs || settings->max_seconds > 0 || settings->input ||
           session->cli->events.steps.length || options->warmup || options->pre || options->post ||
           options->timeout_ms;
}

static void add_notes(struct session *session)
{
    note_list *notes = &session->cli->config.notes;
    const struct comparison *comparison = &session->comparison;
    drop_reasons_for_absence(&session->cli->config.counters);
    if (!session->live && has_options_for_commands(session))
        note_add(notes, NOTE_WARNING, 0,
                 "options such as -e and -r are for commands, and change nothing in recordings");
    VEC_EACH (side, &comparison->sides)
        if (side->failed_runs)
            note_add(notes, NOTE_WARNING, 0, "%u of %u runs of '%s' failed, and are included",
                     side->failed_runs, side->runs, side->name);
    if (comparison_worst_verdict(comparison) == VERDICT_UNDECIDED)
        note_add(notes, NOTE_WARNING, 0,
                 "a gate is undecided, as its interval holds the threshold; %s may settle it",
                 session->live && !session->settings->runs ? "a longer --max-time" : "more runs");
}

static int report(struct session *session, struct error *err)
{
    struct perf_stat_config *config = &session->cli->config;
    comparison_conclude(&session->comparison, &config->notes);
    add_notes(session);
    pipeline_start(session->cli);
    display_comparison(config->outputs, &session->comparison);
    TRY(display_close(config->outputs, err));
    TRY(comparison_check_gates(&session->comparison, err));
    const enum verdict verdict = comparison_worst_verdict(&session->comparison);
    if (verdict == VERDICT_UNDECIDED && session->settings->fail_undecided)
        return EXIT_UNDECIDED;
    return verdict == VERDICT_FAIL ? EXIT_REGRESSION : 0;
}

static int compare(struct session *session, struct error *err)
{
    TRY(read_settings(session, err));
    TRY(prepare(session, err));
    if (session->live)
        TRY(live_run(session->live, err));
    return report(session, err);
}

static int compare_main(struct cli *cli, void *settings, char **args, struct error *err)
{
    struct session session = {.cli = cli, .settings = settings};
    const int status = compare(&session, err);
    if (status < 0) {
        cli_print_error(err);
        outputs_report_other_failures(cli, err);
        live_explain_failure(session.live);
    }
    /* The runner has borrowed from `live`. */
    runner_free(cli->runner);
    cli->runner = NULL;
    live_free(session.live);
    comparison_free(&session.comparison);
    metric_request_free(&session.recorded_metrics);
    return status < 0 ? EXIT_CSTAT_FAILED : status;
}

const struct subcommand compare_command = {
    .name = "compare",
    .usage = "compare [options] 'COMMAND A' 'COMMAND B'...",
    .summary = "Compare commands or recordings with the first, and gate on the result.",
    .mixes_arguments = true,
    .options =
        (const struct option_use[]){
            {&compare_options},
            {&event_options, " event filter pfm-events pmu-events cputype pmu-filter detailed null "
                             "group all-user all-kernel require "},
            {&metric_options,
             " metrics define-metric metrics-file metric-no-group metric-no-merge "},
            {&syscall_options, " syscalls errno-summary syscall-collector "},
            {&run_options, " warmup pre post sync wait-descendants "},
            {&time_options, " timeout "},
            {&output_options, " format export field-separator json-output output append log-fd "
                              "big-num no-big-num decimal-comma quiet "},
            {&general_options, " help version "},
            {0},
        },
    .settings_size = sizeof(struct compare_settings),
    .take_argument = compare_settings_add_command,
    .free_settings = compare_settings_free,
    .run = compare_main,
};
