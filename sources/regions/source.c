/* source.c - from the sums of regions to readings. */
#include "sources/regions/regions.h"

#include "sources/regions/plan.h"
#include "sources/regions/reader.h"
#include "stat/perf/source.h"
#include "util/text.h"

#define DURATION "duration_time"

/* A counter's source_key. */
enum aspect { CALLS, TIME, THREADS, THREAD_MIN, THREAD_MAX, ASPECTS };

static const char aspects[ASPECTS][12] = {"calls", "time", "threads", "thread_min", "thread_max"};

struct own_counter {
    uint32_t index;
    char *region; /* that its name has; NULL for the region of each row */
};

struct regions {
    struct perf_stat_config *config;
    marks_memory head;
    struct region_reader reader;
    VEC(struct own_counter) counters;
    region_word_list words;
    VEC(uint32_t) scopes; /* by region */
};

/* The NAME of region.NAME.ASPECT, for the caller to free; or NULL. */
static char *region_in(const char *name)
{
    if (!text_starts_with(name, REGION_PREFIX))
        return NULL;
    const char *start = name + strlen(REGION_PREFIX), *dot = strrchr(start, '.');
    return dot ? xstrndup(start, (size_t)(dot - start)) : NULL;
}

static void add_counter(struct perf_stat_config *config, const char *name, enum aspect aspect,
                        uint32_t permille)
{
    VEC_EACH (earlier, &config->counters)
        if (text_equal(earlier->name, name) && !earlier->hidden && !config->catalog.is_probing)
            return;
    struct counter *counter = counter_add(&config->counters, name, &region_source);
    counter->source_key = aspect;
    counter->sparse = !config->options.in_regions;
    counter->hide_zero = aspect >= THREADS;
    counter->fold = aspect >= THREADS ? FOLD_MAXIMUM : FOLD_SUM;
    if (aspect == TIME)
        counter_set_timed(counter, permille);
    else if (aspect > THREADS)
        counter_set_unit(counter, "ns");
}

static int regions_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    if (config->options.in_regions && text_starts_with(name, DURATION) &&
        (!name[strlen(DURATION)] || name[strlen(DURATION)] == ':')) {
        add_counter(config, name, TIME, 0);
        return 1;
    }
    if (!text_starts_with(name, REGION_PREFIX))
        return 0;
    const char *suffix = strrchr(name, '.') + 1;
    const uint32_t permille = percentile_named(suffix);
    enum aspect aspect = permille ? TIME : CALLS;
    while (!permille && aspect < ASPECTS && !text_equal(aspects[aspect], suffix))
        aspect++;
    AUTO_FREE char *region = region_in(name);
    if (aspect == ASPECTS || (region && (!*region || aspect >= THREADS))) {
        error_format(err, EINVAL, false, "'%s' is no counter of a region", name);
        return error_hint(err, "there are region.NAME.calls, .time, .p50, .p90, .p99 and .p999");
    }
    if (!region && !config->options.in_regions && !config->catalog.is_probing)
        return error_set(err, EINVAL, "%s needs --per-region, --region or a name: region.NAME.%s",
                         name, suffix);
    add_counter(config, name, aspect, permille);
    return 1;
}

static void regions_list(struct inventory *inventory)
{
    struct listed *item = inventory_add(inventory, LISTED_FORM,
                                        REGION_PREFIX "[<name>.]{calls|time|p50|p90|p99|p999}");
    item->topic = "Region marked with <cstat/region.h>";
    item->is_own = true;
}

size_t regions_add_first_counters(struct perf_stat_config *config)
{
    if (!config->options.in_regions)
        return 0;
    add_counter(config, REGION_PREFIX "calls", CALLS, 0);
    add_counter(config, DURATION, TIME, 0);
    return config->counters.length;
}

/* The spread between threads is of a whole run and of one path. */
static bool has_spread(const struct stat_options *options)
{
    return options->rows_by == SCOPE_REGION && !options->interval_ms;
}

void regions_add_last_counters(struct perf_stat_config *config)
{
    for (enum aspect aspect = THREADS; has_spread(&config->options) && aspect < ASPECTS; aspect++) {
        AUTO_FREE char *name = xasprintf(REGION_PREFIX "%s", aspects[aspect]);
        add_counter(config, name, aspect, 0);
    }
}

static int take_all_counters(struct regions *regions, struct error *err)
{
    counter_list *counters = &regions->config->counters;
    TRY(region_plan(regions->config, &regions->head, &regions->words, err));
    VEC_EACH (counter, counters) {
        if (counter->whole_target) /* such as the number of CPUs */
            continue;
        if (counter->source != &region_source && counter->source != &perf_source)
            counter_set_status(counter, COUNT_NOT_SUPPORTED,
                               "a region counts only its time and the kernel's perf events");
        counter->source = &region_source;
    }
    return 0;
}

static int regions_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    const struct region_memory *memory = source->settings;
    struct regions *regions = source->state = xcalloc(1, sizeof(*regions));
    regions->config = config;
    regions->reader = (struct region_reader){.head = &regions->head, .shared = memory->shared};
    if (!memory->shared)
        return error_set(err, EINVAL,
                         "a counter of a region must also be named with -e, or needs --region");
    if (config->target.kind != TARGET_COMMAND || !config_covers_command(config))
        return error_set(err, EINVAL,
                         "regions are counted in all of a command that cstat starts, so not with "
                         "-p, -t, -a, -C, -i, -D or --control");
    for (uint32_t i = 0; i < config->counters.length; i++) {
        struct counter *counter = &config->counters.items[i];
        if (counter->source != &region_source)
            continue;
        if (counter->source_key >= THREADS && !has_spread(&config->options))
            return error_set(err, EINVAL, "%s needs --per-region, without -I", counter->name);
        if (config->options.rows_by && !config->options.in_regions)
            return error_set(err, EINVAL, "%s is of the whole command, so it has no rows by %s",
                             counter->name, scope_kinds[config->options.rows_by].name);
        *VEC_PUSH(&regions->counters) = (struct own_counter){i, region_in(counter->name)};
        if (counter->permille || config->options.histogram)
            regions->head.buckets = BUCKETS;
    }
    return config->options.in_regions ? take_all_counters(regions, err) : 0;
}

static void regions_close(struct source *source)
{
    struct regions *regions = source->state;
    region_reader_free(&regions->reader);
    VEC_EACH (counter, &regions->counters)
        free(counter->region);
    VEC_FREE(&regions->counters);
    VEC_FREE(&regions->words);
    VEC_FREE(&regions->scopes);
    free(regions);
}

static int regions_attach(struct source *source, pid_t pid, struct error *err)
{
    struct regions *regions = source->state;
    region_reader_begin_run(&regions->reader);
    return region_memory_clear(source->settings, &regions->head, err);
}

static void add_new_scopes(struct regions *regions)
{
    while (regions->scopes.length < regions->reader.regions.length) {
        const struct region *region = &regions->reader.regions.items[regions->scopes.length];
        const uint32_t parent =
            region->parent == NO_INDEX ? NO_INDEX : regions->scopes.items[region->parent];
        *VEC_PUSH(&regions->scopes) = scope_add(
            &regions->config->scopes,
            (struct scope){.kind = SCOPE_REGION, .name = (char *)region->path, .parent = parent});
    }
}

static void read_own_counters(const struct regions *regions, const struct region *region,
                              struct round *round)
{
    const struct region_sums *recent = &region->recent;
    const uint64_t values[ASPECTS] = {recent->durations.count, recent->durations.sum,
                                      region->run.threads, region->run.least_ns,
                                      region->run.most_ns};
    VEC_EACH (own, &regions->counters) {
        const uint64_t aspect = regions->config->counters.items[own->index].source_key;
        if ((own->region && !region_is_picked(region->path, own->region)) ||
            (aspect >= THREADS && region->run.threads < 2))
            continue;
        struct reading *reading = round_add_reading(round, own->index, values[aspect]);
        reading->not_counted = aspect == TIME && !recent->durations.count;
        if (aspect == TIME && recent->durations.count)
            round_attach_distribution(round, reading, &recent->durations);
    }
}

static void read_kernel_counters(const struct regions *regions, const struct region_sums *recent,
                                 struct round *round)
{
    VEC_EACH (word, &regions->words) {
        struct reading *reading =
            round_add_reading(round, word->counter, recent->words[word->value]);
        reading->not_counted = recent->has_unread || !recent->durations.count;
        if (word->times == NO_INDEX || reading->not_counted) {
            reading->enabled_ns = reading->running_ns = recent->durations.sum;
            continue;
        }
        reading->enabled_ns = recent->words[word->times];
        reading->running_ns = recent->words[word->times + 1];
    }
}

static bool check_present(const struct regions *regions, const char *name, uint64_t time_ns)
{
    VEC_EACH (region, &regions->reader.regions)
        if (region->run.calls && region_is_picked(region->path, name))
            return true;
    AUTO_FREE char *text = regions_explain_absence(&regions->config->scopes, name);
    note_add(&regions->config->notes, NOTE_LOST, time_ns, "%s%s",
             regions->config->options.repeat == 1 ? "" : "in one run or more, ", text);
    return false;
}

static bool is_counted(const struct regions *regions, const struct region *region)
{
    VEC_EACH (own, &regions->counters)
        if (!own->region || region_is_picked(region->path, own->region))
            return true;
    return false;
}

/* The counter is added when it is first needed, so most runs and recordings have none. */
static uint32_t incomplete_counter(counter_list *counters)
{
    VEC_EACH (counter, counters)
        if (text_equal(counter->name, REGION_INCOMPLETE))
            return (uint32_t)(counter - counters->items);
    struct counter *counter = counter_add(counters, REGION_INCOMPLETE, &region_source);
    counter->hidden = counter->sparse = counter->hide_zero = true;
    return (uint32_t)counters->length - 1;
}

static void mark_incomplete(const struct regions *regions, struct round *round)
{
    const struct region_faults *faults = &regions->reader.faults;
    const bool lost_any =
        faults->is_damaged || faults->is_full || faults->has_other_version || faults->has_refusals;
    for (uint32_t i = 0; i < regions->reader.regions.length; i++) {
        const struct region *region = &regions->reader.regions.items[i];
        if (!region->run.was_begun || !(lost_any || region->run.was_left_open) ||
            !is_counted(regions, region))
            continue;
        struct reading *reading =
            round_add_reading(round, incomplete_counter(&regions->config->counters), 1);
        if (regions->config->options.in_regions)
            reading->scope = regions->scopes.items[i];
    }
}

/* A mistyped name must not read 0, which would pass any gate. */
static void end_run(const struct regions *regions, struct round *round)
{
    const struct stat_options *options = &regions->config->options;
    regions_add_warnings(regions->config, &regions->reader, round);
    if (options->region)
        check_present(regions, options->region, round->time_ns);
    VEC_EACH (own, &regions->counters)
        if (own->region && !check_present(regions, own->region, round->time_ns) &&
            !options->in_regions)
            round_add_reading(round, own->index, 0)->not_counted = true;
}

static int regions_read(struct source *source, struct round *round, struct error *err)
{
    struct regions *regions = source->state;
    const struct stat_options *options = &source->config->options;
    region_reader_read(&regions->reader, round->ends_run);
    add_new_scopes(regions);
    for (uint32_t i = 0; i < regions->reader.regions.length; i++) {
        const struct region *region = &regions->reader.regions.items[i];
        const size_t first = round->readings.length;
        /* One that never ended keeps its place in the tree, without values. */
        const bool holds_place = options->rows_by == SCOPE_REGION && round->ends_run &&
                                 region->run.was_begun && !region->run.calls;
        if (!region->recent.durations.count && !holds_place)
            continue;
        read_own_counters(regions, region, round);
        read_kernel_counters(regions, &region->recent, round);
        for (size_t at = first; options->in_regions && at < round->readings.length; at++)
            round->readings.items[at].scope = regions->scopes.items[i];
    }
    if (round->ends_run)
        mark_incomplete(regions, round);
    regions_keep_chosen(source->config, round);
    if (round->ends_run)
        end_run(regions, round);
    return 0;
}

const struct source_ops region_source = {
    .name = "regions",
    .claim = regions_claim,
    .list = regions_list,
    .listed_as = LISTED_FORM,
    .open = regions_open,
    .close = regions_close,
    .attach = regions_attach,
    .read = regions_read,
};
