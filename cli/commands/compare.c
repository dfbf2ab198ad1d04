#include "cli/commands/compare.h"

#include "cli/compare/live.h"
#include "cli/options/groups.h"
#include "cli/pipeline.h"
#include "display/comparison.h"
#include "stat/events/parse.h"
#include "util/clock.h"
#include "util/text.h"

#define EXIT_REGRESSION 1
#define EXIT_UNDECIDED 2

struct session {
    struct cli *cli;
    const struct compare_settings *settings;
    struct comparison comparison;
    struct live *live; /* NULL if every side is a recording */
};

static int read_settings(struct session *session, struct error *err)
{
    const struct compare_settings *settings = session->settings;
    struct comparison *comparison = &session->comparison;
    bool has_command = false;
    TRY(compare_settings_check(settings, err));
    VEC_EACH (text, &settings->gates)
        TRY(gate_parse(VEC_PUSH(&comparison->gates), *text, err));
    for (size_t i = 0; i < settings->operands.length; i++) {
        const struct compare_operand *operand = &settings->operands.items[i];
        struct side *side = VEC_PUSH(&comparison->sides);
        side->name = xstrdup(i < settings->names.length ? settings->names.items[i] : operand->text);
        *(operand->is_recording ? &side->recording : &side->command) = xstrdup(operand->text);
        has_command |= !operand->is_recording;
    }
    if (has_command)
        session->live = live_new(session->cli, settings, comparison);
    session->cli->outputs.default_fd = STDOUT_FILENO;
    session->cli->config.options.repeat = settings->runs;
    return 0;
}

/* A name that is no event may be a metric's, so the gates are checked later. */
static void count_also(struct perf_stat_config *config, const char *name)
{
    struct error ignored;
    VEC_EACH (counter, &config->counters)
        if (!counter->hidden && text_equal(counter->name, name))
            return;
    if (!text_equal(name, ELAPSED_NAME) && !text_equal(name, PEAK_MEMORY_NAME))
        events_add_one(config, name, &ignored);
}

static int prepare_commands(struct session *session, struct error *err)
{
    struct perf_stat_config *config = &session->cli->config;
    TRY(live_prepare(session->live, err));
    if (!session->cli->events.no_defaults)
        count_also(config, CPU_TIME_NAME);
    VEC_EACH (gate, &session->comparison.gates)
        count_also(config, gate->name);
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

static int check_runs(const struct comparison *comparison, bool recorded, struct error *err)
{
    VEC_EACH (side, &comparison->sides) {
        if (side->runs >= 2 || (side->recording != NULL) != recorded)
            continue;
        error_format(err, EINVAL, false,
                     "'%s' has %u run%s, and a comparison needs at least two on each side",
                     recorded ? side->recording : side->command, side->runs,
                     side->runs == 1 ? "" : "s");
        return recorded ? error_hint(err, "record it with cstat record -r N") : error_result(err);
    }
    return 0;
}

static int measure(struct session *session, struct error *err)
{
    struct cli *cli = session->cli;
    TRY(logarithms_load(&session->comparison.logarithms, err));
    TRY(session->live ? prepare_commands(session, err) : outputs_check(&cli->outputs, err));
    TRY(check_runs(&session->comparison, true, err));
    name_report(&cli->config.target, &session->comparison);
    TRY(pipeline_open(cli, clock_read_ns(CLOCK_REALTIME), err));
    if (session->live)
        TRY(live_open(session->live, err));
    TRY(comparison_bind_gates(&session->comparison, err));
    if (session->live)
        TRY(live_run(session->live, err));
    return check_runs(&session->comparison, false, err);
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

static void add_notes(struct session *session)
{
    note_list *notes = &session->cli->config.notes;
    const struct comparison *comparison = &session->comparison;
    drop_reasons_for_absence(&session->cli->config.counters);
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
    TRY(measure(session, err));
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
            {&event_options},
            {&metric_options},
            {&run_options, " warmup pre post sync wait-descendants "},
            {&time_options, " timeout "},
            {&output_options, " format export field-separator json-output output append log-fd "
                              "big-num no-big-num decimal-comma quiet "},
            {&general_options},
            {0},
        },
    .settings_size = sizeof(struct compare_settings),
    .take_argument = compare_settings_add_command,
    .free_settings = compare_settings_free,
    .run = compare_main,
};
