/* pipeline.c - the way of a round, live or replayed. */
#include "measure/measure.h"

#include <inttypes.h>
#include <signal.h>

#include "display/ranking.h"
#include "shadow/shadow.h"
#include "util/text.h"

static bool needs_topology(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->encoding.percore && config->options.aggregation == AGGR_CPU)
            return true;
    return aggr_mode_is_topological(config->options.aggregation);
}

static int check_ranking(const struct measure *measure, struct error *err)
{
    const struct perf_stat_config *config = &measure->config;
    const struct stat_options *options = &config->options;
    if ((options->sort || options->top) && !options->rows_by)
        return error_set(err, EINVAL,
                         "%s needs rows such as those of --per-process or --per-thread",
                         options->sort ? "--sort" : "--top");
    if (!measure->outputs.clear_intervals || !ranking_applies(options) || options->top ||
        !(options->histogram || syscall_has_summary(config)))
        return 0;
    error_format(err, EINVAL, false, "--interval-clear has no room for each row's table of %s",
                 options->histogram ? "--histogram" : "-s");
    return error_hint(err, "add --top 1, or name counters, as in -e syscall.read,syscall.read.p99");
}

/* A table that comes after the first rows brings new columns to a sheet. */
static bool may_have_late_tables(const struct measure *measure)
{
    const struct perf_stat_config *config = &measure->config;
    bool has_blocked_table = false;
    VEC_EACH (counter, &config->counters)
        has_blocked_table |= text_equal(counter->name, WAIT_BLOCKED);
    return config->options.histogram || (has_blocked_table && pipeline_shows_total(measure));
}

int pipeline_open(struct measure *measure, uint64_t started_at_ns, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    measure->started_at_ns = started_at_ns;
    TRY(check_ranking(measure, err));
    config->counters_may_grow |= may_have_late_tables(measure);
    if (config->options.rows_by == SCOPE_REGION && !config->options.sort)
        config->options.sort = "duration_time";
    TRY(histogram_check_counters(config, err));
    if (needs_topology(config))
        TRY(machine_load_topology(&config->machine, err));
    TRY(aggregation_new(&config->aggregation, config, err));
    config->shadow = shadow_new();
    TRY(outputs_open(measure, started_at_ns, err));
    display_add_tables(
        config->outputs,
        (struct round_tables){&measure->syscalls, syscall_tables_print, syscall_tables_cut_cells});
    display_add_tables(config->outputs, (struct round_tables){.print = tree_tables_print});
    display_add_tables(config->outputs,
                       (struct round_tables){&measure->syscalls, histogram_tables_print});
    display_add_tables(config->outputs, (struct round_tables){measure, blocked_table_print});
    display_add_tables(config->outputs, (struct round_tables){measure, explain_print});
    display_add_tables(config->outputs, (struct round_tables){.print = runs_table_print});
    return 0;
}

void pipeline_start(struct measure *measure)
{
    display_start(measure->config.outputs);
}

static void print_raw_readings(const struct perf_stat_config *config, const struct round *round)
{
    VEC_EACH (reading, &round->readings) {
        AUTO_FREE char *name = text_printable(config->counters.items[reading->counter].name);
        AUTO_FREE char *cpu =
            reading->cpu == ANY_CPU ? xstrdup("") : xasprintf(" %d:", reading->cpu);
        if (!reading->not_counted)
            fprintf(stderr, "%s:%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, cpu,
                    reading->value, reading->enabled_ns, reading->running_ns);
    }
}

/* A full disk does not end the command. A closed pipe does, since its reader has finished. */
int pipeline_check_outputs(const struct measure *measure, struct error *err)
{
    const int code = display_all_failed(measure->config.outputs);
    const bool spares_command = code != EPIPE && measure->runner &&
                                measure->config.target.command &&
                                measure->config.options.repeat != REPEAT_FOREVER;
    return code && !spares_command
               ? display_find_failure(measure->config.outputs, &(size_t){0}, err)
               : 0;
}

/* Under perf's name there is no warning for this, so it is told in perf's way. */
static void tell_of_signal(const struct measure *measure, const struct round *round)
{
    const int number = round->exit.timed_out ? SIGTERM : round->exit.signal;
    if (!measure->outputs.imitates_perf || !measure->runner || !round->has_exit || !number)
        return;
    AUTO_FREE char *program = text_printable(measure->config.target.program);
    fprintf(stderr, "%s: %s\n", program, strsignal(number));
}

int pipeline_take_round(struct measure *measure, const struct round *round, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    tell_of_signal(measure, round);
    if (config->options.verbosity)
        print_raw_readings(config, round);
    aggregation_add_round(config->aggregation, round);
    shadow_bind_new_counters(config->shadow, config);
    if (round->kind == ROUND_INTERVAL && !round->hidden)
        display_round(config->outputs, &config->aggregation->round, CSTAT_ROUND_INTERVAL);
    if (config->aggregation->run && config->options.repeat != 1)
        display_round(config->outputs, config->aggregation->run, CSTAT_ROUND_RUN);
    return pipeline_check_outputs(measure, err);
}

static void note_merged_rows(struct perf_stat_config *config)
{
    const place_list *places = &config->aggregation->places.places;
    const struct place *last = places->length ? &places->items[places->length - 1] : NULL;
    if (last && last->name && last->id.members == SAME_NAME_IN_RUNS)
        note_add(&config->notes, NOTE_INFO, 0, "%s, so a row marked -* sums every %s of that name",
                 config->options.repeat != 1 || config->options.in_passes
                     ? "each run has new ids"
                     : "the recording has no ids",
                 scope_kinds[config->options.rows_by].name);
}

/* Only an event's name says that it leaves out the kernel, and here no names are shown. */
static void note_unmarked_levels(struct measure *measure)
{
    struct perf_stat_config *config = &measure->config;
    if (!measure->outputs.metric_only && !metrics_have_tree(config->metrics))
        return;
    VEC_EACH (counter, &config->counters)
        if (counter->user_only && encoding_is_core_event(&counter->encoding) &&
            count_has_value(counter->status))
            note_alert(
                &config->notes,
                "these metrics are of user space only, as counting the kernel needs privilege");
}

bool pipeline_shows_total(const struct measure *measure)
{
    const struct stat_options *options = &measure->config.options;
    return !options->interval_ms || options->summary || options->table;
}

int pipeline_finish(struct measure *measure, struct error *err)
{
    struct perf_stat_config *config = &measure->config;
    const struct tally *total = aggregation_total(config->aggregation);
    if (total && pipeline_shows_total(measure))
        display_round(config->outputs, total, CSTAT_ROUND_TOTAL);
    timeline_tables_print(measure);
    means_note_missed_runs(&config->aggregation->means, &config->counters, &config->notes);
    note_merged_rows(config);
    note_unmarked_levels(measure);
    if (total)
        unknown_metrics_add_notes(config, total);
    histogram_note_missing(config, total);
    if (measure->syscalls.top && !syscall_has_summary(config))
        note_add(&config->notes, NOTE_WARNING, 0,
                 "--syscalls-top cuts nothing: -s was not recorded");
    if (total && !config->has_reused_counters)
        bottleneck_add_note(config, total);
    const int annotated = annotation_tables_show(measure, err);
    TRY(display_close(config->outputs, err));
    TRY(annotated);
    return total ? empty_table_check(config, total, err) : 0;
}
