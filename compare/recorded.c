#include "compare/compare.h"

#include "compare/sampler.h"
#include "sources/sources.h"
#include "synth/job.h"
#include "synth/recording.h"
#include "util/buffer.h"
#include "util/text.h"

/* Where and how a side was measured. */
struct origin {
    struct machine machine;
    enum target_kind target;
    size_t recordings; /* that were summed */
};

struct reader {
    struct perf_stat_config config;
    struct recording *recording; /* or else the next two */
    struct job *job;
    string_list paths;
    struct sampler sampler;
};

static void reader_free(struct reader *reader)
{
    sampler_free(&reader->sampler);
    recording_close(reader->recording);
    job_close(reader->job);
    string_list_free(&reader->paths);
    shadow_free(reader->config.shadow);
    metrics_free(reader->config.metrics);
    aggregation_free(reader->config.aggregation);
    config_free(&reader->config);
}

/* A directory is a job, whose runs are the sums of its ranks'. */
static int open_side(struct reader *reader, struct side *side, const char **definitions,
                     struct error *err)
{
    TRY(job_list_recordings(side->recording, &reader->paths, err));
    side->is_job = !text_equal(reader->paths.items[0], side->recording);
    AUTO_FREE char *name = xasprintf("'%s'", side->recording);
    TRY(side->is_job
            ? job_open(&reader->job, &reader->paths, name, SCOPE_NONE, &reader->config, err)
            : recording_open(&reader->recording, side->recording, NULL, &reader->config, err));
    *definitions = side->is_job ? job_facts(reader->job).settings.definitions
                                : recording_settings(reader->recording).definitions;
    return 0;
}

static int next_round(struct reader *reader, const struct round **round, struct error *err)
{
    if (!reader->job)
        return recording_next(reader->recording, round, err);
    return job_next(reader->job, round) ? 1 : job_check(reader->job, err);
}

static int read_runs(struct reader *reader, struct error *err)
{
    struct perf_stat_config *config = &reader->config;
    const struct round *round = NULL;
    int result = 0;
    aggr_mode_choose(&config->options, AGGR_GLOBAL);
    TRY(aggregation_new(&config->aggregation, config, err));
    config->shadow = shadow_new();
    while ((result = next_round(reader, &round, err)) > 0) {
        AUTO(round_free) struct round copy = {0};
        aggregation_add_round(config->aggregation, region_narrow(config, round, &copy));
        const struct tally *run = config->aggregation->run;
        if (run)
            sampler_add_run(&reader->sampler, run);
        function_counts_add_run(&reader->sampler.side->functions, config, round);
    }
    return result;
}

static int check_runs(const struct side *side, bool ignore_failure, struct error *err)
{
    if (side->runs < (side->is_job ? 1U : 2U)) {
        error_format(err, EINVAL, false,
                     "'%s' holds %s run, and a comparison needs at least two on each side",
                     side->recording, side->runs ? "one" : "no whole");
        return error_hint(err, "make it with cstat record -r N");
    }
    if (!side_count_failed(side) || ignore_failure)
        return 0;
    error_format(err, ECANCELED, false, "%u of the %u runs in '%s' failed", side_count_failed(side),
                 side->runs, side->recording);
    return error_hint(err, "--ignore-failure counts such runs like any other");
}

/* The definitions of a --metrics-file have no form on a command line. */
static void list_metrics(const struct perf_stat_config *config, struct metric_request *recorded)
{
    VEC_EACH (instance, metrics_instances(config->metrics)) {
        const struct metric_definition *definition = instance->metric->definition;
        const char *modifiers = instance->metric->modifiers;
        const bool is_formula = definition->origin == ORIGIN_COMMAND_LINE;
        string_list *list = is_formula ? &recorded->definitions : &recorded->lists;
        AUTO_FREE char *text = is_formula
                                   ? xasprintf("%s=%s", definition->name, definition->expression)
                               : modifiers ? xasprintf("%s:%s", definition->name, modifiers)
                                           : xstrdup(definition->name);
        if (definition->origin != ORIGIN_FILE && !string_list_has(list, text))
            string_list_add(list, text);
    }
}

/* One that was made with --region has the name among its conditions, which are compared. */
static int choose_region(struct perf_stat_config *config, const char *name, const char *recording,
                         struct error *err)
{
    const bool has_rows = config->options.rows_by == SCOPE_REGION;
    if (has_rows && !name)
        return error_set(err, EINVAL, "%s has a row for each region: choose one with --region",
                         recording);
    const bool has_one = config->options.in_regions && !has_rows;
    return name && !has_one ? region_choose_recorded(config, name, recording, err) : 0;
}

static int load(struct measure *measure, struct side *side, struct origin *origin,
                struct metric_request *metrics, struct error *err)
{
    AUTO(reader_free) struct reader reader = {.config.options = STAT_OPTIONS_DEFAULT};
    struct perf_stat_config *config = &reader.config;
    reader.sampler = (struct sampler){config, side};
    const char *definitions = NULL;
    TRY(open_side(&reader, side, &definitions, err));
    TRY(metrics_replay(config, &measure->metrics.request, definitions, err));
    TRY(choose_region(config, measure->config.options.region, side->recording, err));
    TRY(read_runs(&reader, err));
    TRY(region_check_found(config, err));
    list_metrics(config, metrics);
    side->command = xstrdup_or_null(config->target.command);
    VEC_EACH (note, &config->notes)
        note_add(&measure->config.notes, note->kind, 0, "%s: %s", side->recording, note->text);
    *origin = (struct origin){config->machine, config->target.kind, reader.paths.length};
    config->machine = (struct machine){0};
    side->conditions = config->conditions;
    config->conditions = (condition_list){0};
    return 0;
}

static int describe_here(struct origin *origin, struct error *err)
{
    machine_load_identity(&origin->machine);
    origin->target = TARGET_COMMAND;
    origin->recordings = 1;
    return machine_load_cpus(&origin->machine, err);
}

/* A fact that either side lacks is not reported as a difference. */
static void list_difference(struct buffer *list, const char *what, const char *a, const char *b)
{
    if (a && b && *a && *b && !text_equal(a, b))
        buffer_printf(list, "%s%s %s against %s", list->length ? "; " : "", what, a, b);
}

static void note_differences(const struct origin *baseline, const struct origin *other,
                             const char *label, note_list *notes)
{
    const struct machine *a = &baseline->machine, *b = &other->machine;
    AUTO_FREE char *cpus_a = xasprintf("%.0zu", a->online.length);
    AUTO_FREE char *cpus_b = xasprintf("%.0zu", b->online.length);
    AUTO_BUFFER struct buffer list = {0};
    list_difference(&list, "host", a->hostname, b->hostname);
    list_difference(&list, "architecture", a->architecture, b->architecture);
    list_difference(&list, "CPU", a->cpu_model, b->cpu_model);
    list_difference(&list, "CPU count", cpus_a, cpus_b);
    list_difference(&list, "kernel", a->kernel, b->kernel);
    if (list.length)
        note_add(notes, NOTE_WARNING, 0, "the machines of A and %s differ: %s", label,
                 buffer_text(&list));
    if (baseline->recordings != other->recordings)
        note_alert(notes, "A and %s are sums over different numbers of ranks: %zu against %zu",
                   label, baseline->recordings, other->recordings);
    if (baseline->target != other->target)
        note_add(notes, NOTE_WARNING, 0,
                 "A and %s counted different kinds of target, such as a command and whole CPUs",
                 label);
}

/* A gate may name a syscall that no recording saw, which is a 0; but not a mistyped one. */
static void imply_gated_syscalls(struct comparison *comparison)
{
    AUTO(config_free) struct perf_stat_config scratch = {0};
    struct error ignored;
    VEC_EACH (gate, &comparison->gates) {
        if (syscall_source.claim(&scratch, gate->name, &ignored) <= 0)
            continue;
        const struct counter *counter = &scratch.counters.items[scratch.counters.length - 1];
        VEC_EACH (side, &comparison->sides)
            if (side->recording && !counter->hidden && !counter->permille)
                side_add_implied(side, gate->name, counter->encoding.unit);
    }
}

static int load_all(struct measure *measure, const struct compare_settings *settings,
                    struct comparison *comparison, struct origin *origins,
                    struct metric_request *metrics, struct error *err)
{
    bool knows_here = false;
    for (size_t i = 0; i < comparison->sides.length; i++) {
        struct side *side = &comparison->sides.items[i];
        if (!side->recording && knows_here)
            continue;
        knows_here |= !side->recording;
        TRY(side->recording ? load(measure, side, &origins[i], metrics, err)
                            : describe_here(&origins[i], err));
        if (side->recording)
            TRY(check_runs(side, settings->ignore_failure, err));
        note_differences(&origins[0], &origins[i], side_label(i).text, &measure->config.notes);
    }
    imply_gated_syscalls(comparison);
    if (!measure->runner) {
        measure->config.machine = origins[0].machine;
        origins[0].machine = (struct machine){0};
    }
    return 0;
}

int recorded_load(struct measure *measure, const struct compare_settings *settings,
                  struct comparison *comparison, struct metric_request *metrics, struct error *err)
{
    AUTO_FREE struct origin *origins = xcalloc(comparison->sides.length, sizeof(*origins));
    const int result = load_all(measure, settings, comparison, origins, metrics, err);
    for (size_t i = 0; i < comparison->sides.length; i++)
        machine_free(&origins[i].machine);
    return result;
}
