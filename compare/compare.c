/* compare.c - a comparison from its settings to its verdict. */

#include <sys/stat.h>

#include "compare/compare.h"
#include "compare/simulated.h"
#include "compare/streams.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

#define EXIT_REGRESSION 1
#define EXIT_UNDECIDED 2

/* In percent: how far a shared machine's speed may move between two sides that did not take turns.
 * A recording may be from another day; sides that follow each other are seconds apart. */
#define DRIFT_OF_RECORDINGS 25
#define DRIFT_IN_SEQUENCE 10

static bool can_be_overwritten(const char *path)
{
    struct stat file;
    return path && !text_equal(path, "-") && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return can_be_overwritten(a) && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           file_is_same(&first, &second);
}

/* The files of --stdin and --stdout may be other ones at each point. */
static int protect_files_of_point(const struct compare_session *session, uint32_t point,
                                  struct error *err)
{
    const struct compare_settings *settings = session->settings;
    const struct output_settings *outputs = &session->measure->outputs;
    const parameter_list *parameters = &session->comparison.parameters;
    AUTO_FREE char *input = parameters_fill_in(parameters, point, settings->input);
    AUTO_FREE char *output = parameters_fill_in(parameters, point, settings->output);
    if (can_be_overwritten(input) && outputs_spare_recording(outputs, input, err) < 0)
        return error_set(err, EINVAL, "an output would overwrite '%s', the file of --stdin", input);
    if (streams_stdout_kind(output, settings->show_output) != STDOUT_FILE)
        return 0;
    bool is_taken =
        are_one_file(input, output) || outputs_spare_recording(outputs, output, err) < 0;
    VEC_EACH (operand, &settings->operands)
        is_taken |= operand->is_recording && are_one_file(operand->text, output);
    return is_taken
               ? error_set(err, EINVAL,
                           "--stdout would overwrite '%s', which is also read or written", output)
               : 0;
}

static int protect_inputs(const struct compare_session *session, struct error *err)
{
    VEC_EACH (operand, &session->settings->operands)
        if (operand->is_recording && can_be_overwritten(operand->text))
            TRY(outputs_spare_recording(&session->measure->outputs, operand->text, err));
    for (uint32_t i = 0; i < parameters_count_points(&session->comparison.parameters); i++)
        TRY(protect_files_of_point(session, i, err));
    return 0;
}

static int read_settings(struct compare_session *session, struct error *err)
{
    const struct compare_settings *settings = session->settings;
    struct comparison *comparison = &session->comparison;
    bool has_command = false;
    TRY(compare_settings_check(settings, err));
    compare_ask_for_tree(&session->measure->metrics.request);
    VEC_EACH (text, &settings->gates)
        TRY(gate_parse(VEC_PUSH(&comparison->gates), *text, err));
    TRY(expand_sides(comparison, settings, err));
    TRY(protect_inputs(session, err));
    VEC_EACH (side, &comparison->sides)
        *(side->recording ? &session->has_recording : &has_command) = true;
    if (settings->has_drift && !session->has_recording && !settings->is_sequential)
        return error_set(err, EINVAL,
                         "--drift needs a recording or --no-interleave: turns cancel drift");
    comparison->goal = xstrdup_or_null(settings->goal);
    comparison->maximizes = settings->maximizes;
    comparison->is_sequential = settings->is_sequential;
    comparison->drift = settings->has_drift      ? settings->drift
                        : session->has_recording ? DRIFT_OF_RECORDINGS
                                                 : DRIFT_IN_SEQUENCE;
    if (has_command)
        session->live = live_new(session->measure, settings, comparison);
    session->measure->outputs.default_fd = STDOUT_FILENO;
    session->measure->outputs.needs_tables = true;
    session->measure->config.options.repeat = settings->runs;
    /* The scheduler splits each run differently among the kinds of core, but their sum is steady.
     */
    session->measure->config.options.hybrid_merge = !settings->splits_cores;
    return 0;
}

/* A scan is named by what was typed, and not by each of its points. */
static void name_report(struct target *target, const struct compare_session *session)
{
    const struct comparison *comparison = &session->comparison;
    struct buffer title = {0};
    for (size_t i = 0; i < session->settings->operands.length; i++)
        buffer_printf(&title, "%s'%s'", i ? " vs " : "", comparison->sides.items[i].pattern);
    free(target->title);
    target->title = buffer_release(&title);
    if (!comparison->parameters.length)
        return;
    free(target->command);
    target->command = xstrdup(comparison->sides.items[0].pattern);
}

/* Recordings are read after the launcher has started, whose size would count as the commands'. */
static int prepare(struct compare_session *session, struct error *err)
{
    struct measure *measure = session->measure;
    simulated_ask(measure, session->settings, &session->comparison);
    implied_prepare(measure, &session->comparison);
    TRY(session->live ? live_prepare(session->live, err) : outputs_check(&measure->outputs, err));

    if (session->has_recording)
        TRY(recorded_load(measure, session->settings, &session->comparison,
                          &session->recorded_metrics, err));
    if (session->live)
        implied_add_events(measure, &session->comparison, &session->recorded_metrics);
    name_report(&measure->config.target, session);
    TRY(pipeline_open(measure, clock_read_ns(CLOCK_REALTIME), err));
    if (session->live)
        TRY(live_open(session->live, err));
    fairness_check(&session->comparison, &measure->config);
    TRY(simulated_settle(measure, session->settings, &session->comparison, err));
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

static bool has_options_for_commands(const struct compare_session *session)
{
    const struct compare_settings *settings = session->settings;
    const struct stat_options *options = &session->measure->config.options;
    for (enum hook hook = 0; hook < HOOKS; hook++)
        if (settings->hooks[hook].length)
            return true;
    return settings->runs || settings->min_runs || settings->max_runs ||
           settings->max_seconds > 0 || settings->input || settings->output || settings->shell ||
           settings->is_sequential || session->measure->events.steps.length || options->warmup ||
           options->pin || options->timeout_ms;
}

static void note_drift(const struct comparison *comparison, note_list *notes)
{
    for (size_t side = 1; side < comparison->sides.length; side++) {
        if (comparison_pairs(comparison, 0, side))
            continue;
        if (comparison->drift > 0)
            note_add(notes, NOTE_INFO, 0,
                     "the sides did not take turns, so the intervals of times allow for a drift "
                     "of %g%% in the machine's speed between them; --drift sets that",
                     comparison->drift);
        else
            note_add(notes, NOTE_INFO, 0,
                     "the sides did not take turns, so a change in the machine's speed or load "
                     "between them passes for one in the command");
    }
}

/* Say what would decide it. Runs that were cut off get an error of their own. */
static void note_undecided(const struct compare_session *session, const struct gate *gate,
                           size_t side)
{
    const struct compare_settings *settings = session->settings;
    const struct change change = comparison_change(&session->comparison, gate->name, side);
    note_list *notes = &session->measure->config.notes;
    const bool ran_out_of_time = session->live && !settings->runs && !settings->max_runs;
    if (!change.known || gate_judge(gate, change.percent) != VERDICT_UNDECIDED)
        return;
    if (side_find(&session->comparison.sides.items[side], gate->name)->is_bucketed)
        note_add(notes, NOTE_WARNING, 0,
                 "a gate is undecided: however many runs there are, '%s' knows a change of a "
                 "percentile only to 3%%",
                 gate->text);
    else if (change.drift > 0)
        note_add(notes, NOTE_WARNING, 0,
                 "a gate is undecided: '%s' cannot tell a change under %g%% from drift; giving "
                 "both sides as interleaved commands would decide it, as may a gate on a count "
                 "such as instructions, or a smaller --drift on a steady machine",
                 gate->text, change.drift);
    else
        note_add(notes, NOTE_WARNING, 0,
                 "a gate is undecided, as its interval holds the threshold; %s may settle it",
                 ran_out_of_time ? "a longer --max-time" : "more runs");
}

static void add_notes(struct compare_session *session)
{
    note_list *notes = &session->measure->config.notes;
    const struct comparison *comparison = &session->comparison;
    drop_reasons_for_absence(&session->measure->config.counters);
    if (!session->live && has_options_for_commands(session))
        note_add(notes, NOTE_WARNING, 0,
                 "options such as -e and -r are for commands, and change nothing in recordings");
    if (!comparison->is_simulated)
        note_drift(comparison, notes);
    simulated_add_notes(comparison, notes);
    VEC_EACH (side, &comparison->sides)
        if (side_count_failed(side))
            note_alert(notes, "%u of %u runs of '%s' failed, and are included",
                       side_count_failed(side), side->runs, side->name);
    VEC_EACH (gate, &comparison->gates)
        for (size_t side = 1; side < comparison->sides.length; side++)
            note_undecided(session, gate, side);
}

static bool has_chosen_counters(const struct measure *measure)
{
    const struct metric_request *metrics = &measure->metrics.request;
    return measure->events.steps.length || measure->events.detail || measure->syscalls.summary ||
           measure->syscalls.errno_summary || metrics->lists.length ||
           metrics->definitions.length || metrics->files.length;
}

static int report(struct compare_session *session, struct error *err)
{
    struct perf_stat_config *config = &session->measure->config;
    comparison_conclude(&session->comparison, &config->notes);
    add_notes(session);
    pipeline_start(session->measure);
    comparison_display(config->outputs, &session->comparison,
                       has_chosen_counters(session->measure));
    functions_table_show(config->outputs, &session->comparison, session->settings);
    TRY(display_close(config->outputs, err));
    TRY(live_check_cleanups(session->live, err));
    if (session->measure->metrics.request.tree)
        TRY(comparison_check_topdown(&session->comparison, err));
    TRY(comparison_check_gates(&session->comparison, err));
    const enum verdict verdict = comparison_worst_verdict(&session->comparison);
    if (verdict == VERDICT_UNDECIDED && session->settings->fail_undecided)
        return EXIT_UNDECIDED;
    return verdict == VERDICT_FAIL ? EXIT_REGRESSION : 0;
}

int compare_run(struct compare_session *session, struct error *err)
{
    TRY(read_settings(session, err));
    TRY(prepare(session, err));
    if (session->live)
        TRY(live_run(session->live, err));
    const int status = report(session, err);
    if (session->live && !session->measure->die_by_signal)
        session->measure->die_by_signal = runner_fatal_signal(session->measure->runner);
    return status;
}

void compare_session_free(struct compare_session *session)
{
    /* The runner has borrowed from `live`. */
    runner_free(session->measure->runner);
    session->measure->runner = NULL;
    live_free(session->live);
    comparison_free(&session->comparison);
    metric_request_free(&session->recorded_metrics);
}
