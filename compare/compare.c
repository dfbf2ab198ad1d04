/* compare.c - a comparison from its settings to its verdict. */

#include <sys/stat.h>

#include "compare/compare.h"
#include "util/clock.h"
#include "util/text.h"

#define EXIT_REGRESSION 1
#define EXIT_UNDECIDED 2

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

static int read_settings(struct compare_session *session, struct error *err)
{
    const struct compare_settings *settings = session->settings;
    struct comparison *comparison = &session->comparison;
    bool has_command = false;
    TRY(compare_settings_check(settings, err));
    TRY(protect_inputs(settings, &session->measure->outputs, err));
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
        session->live = live_new(session->measure, settings, comparison);
    session->measure->outputs.default_fd = STDOUT_FILENO;
    session->measure->outputs.needs_tables = true;
    session->measure->config.options.repeat = settings->runs;
    /* The scheduler splits each run differently among the kinds of core, but their sum is steady.
     */
    session->measure->config.options.hybrid_merge = !settings->splits_cores;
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
static int prepare(struct compare_session *session, struct error *err)
{
    struct measure *measure = session->measure;
    TRY(session->live ? live_prepare(session->live, err) : outputs_check(&measure->outputs, err));

    if (session->has_recording)
        TRY(recorded_load(measure, session->settings, &session->comparison,
                          &session->recorded_metrics, err));
    if (session->live)
        implied_add_events(measure, &session->comparison, &session->recorded_metrics);
    name_report(&measure->config.target, &session->comparison);
    TRY(pipeline_open(measure, clock_read_ns(CLOCK_REALTIME), err));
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

static bool has_options_for_commands(const struct compare_session *session)
{
    const struct compare_settings *settings = session->settings;
    const struct stat_options *options = &session->measure->config.options;
    return settings->runs || settings->max_seconds > 0 || settings->input ||
           session->measure->events.steps.length || options->warmup || options->pre ||
           options->post || options->timeout_ms;
}

static void add_notes(struct compare_session *session)
{
    note_list *notes = &session->measure->config.notes;
    const struct comparison *comparison = &session->comparison;
    drop_reasons_for_absence(&session->measure->config.counters);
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

static int report(struct compare_session *session, struct error *err)
{
    struct perf_stat_config *config = &session->measure->config;
    comparison_conclude(&session->comparison, &config->notes);
    add_notes(session);
    pipeline_start(session->measure);
    comparison_display(config->outputs, &session->comparison);
    TRY(display_close(config->outputs, err));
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
    return report(session, err);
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
