/* columns.c - which counters the task source fills, and from what. */
#include <strings.h>

#include "pmu-events/pmu.h"
#include "sources/sources.h"
#include "sources/tasks/internal.h"
#include "util/text.h"

#define NO_FIGURE TASK_FIGURES

/* Those without a description are the tool source's, which has them only for the whole target. */
static const struct named_figure {
    const char *name;
    enum task_figure figure;
    const char *description;
} named_figures[] = {
    {WAIT_CPU, FIGURE_WAIT_CPU, "Time spent runnable, waiting for a CPU, in ns"},
    {WAIT_BLOCKED, FIGURE_BLOCKED, "Time spent blocked or asleep, in ns"},
    {WAIT_IO, FIGURE_WAIT_IO, "The part of wait.blocked that is I/O, in ns"},
    {PROCESS_COUNT, NO_FIGURE, "The number of processes"},
    {"user_time", FIGURE_USER},
    {"system_time", FIGURE_SYSTEM},
    {"max_rss", FIGURE_MAX_RSS},
    {"read_bytes", FIGURE_READ_BYTES},
    {"write_bytes", FIGURE_WRITE_BYTES},
};

static const struct named_figure *find_named(const char *name)
{
    const size_t length = strcspn(name, ":");
    for (size_t i = 0; i < ARRAY_SIZE(named_figures); i++)
        if (strlen(named_figures[i].name) == length &&
            strncasecmp(name, named_figures[i].name, length) == 0)
            return &named_figures[i];
    return NULL;
}

int columns_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    const struct named_figure *named = find_named(name);
    if (!named || !named->description)
        return 0;
    if (strchr(name, ':'))
        return error_set(err, EINVAL, "%s takes no modifiers", named->name);
    struct counter *counter = counter_add(&config->counters, name, &task_source);
    counter_set_unit(counter, named->figure == NO_FIGURE ? "" : "ns");
    counter->fold = named->figure == NO_FIGURE ? FOLD_LEVEL : FOLD_SUM;
    return 1;
}

void columns_list(struct inventory *inventory)
{
    for (size_t i = 0; i < ARRAY_SIZE(named_figures) && named_figures[i].description; i++) {
        struct listed *item = inventory_add(inventory, LISTED_TOOL, named_figures[i].name);
        item->topic = task_source.name;
        item->is_own = true;
        item->description = named_figures[i].description;
    }
}

/* A collector times each thread and counts its switches anyway. It has the faults too, but as the
 * kernel accounts them, so they stand in only where the perf event was refused. */
static enum task_figure figure_of_event(const struct counter *counter, bool was_refused)
{
    static const struct {
        uint64_t config;
        enum task_figure figure;
        bool is_exact;
    } events[] = {
        {PERF_COUNT_SW_CONTEXT_SWITCHES, FIGURE_SWITCHES, true},
        {PERF_COUNT_SW_PAGE_FAULTS, FIGURE_FAULTS},
        {PERF_COUNT_SW_PAGE_FAULTS_MIN, FIGURE_MINOR_FAULTS},
        {PERF_COUNT_SW_PAGE_FAULTS_MAJ, FIGURE_MAJOR_FAULTS},
    };
    if (encoding_is_clock(&counter->encoding))
        return FIGURE_RUN;
    for (size_t i = 0; i < ARRAY_SIZE(events) && !counter_levels(counter); i++)
        if (encoding_is(&counter->encoding, PERF_TYPE_SOFTWARE, events[i].config) &&
            (events[i].is_exact || was_refused))
            return events[i].figure;
    return NO_FIGURE;
}

static void add_column(struct tasks *tasks, uint32_t counter, struct task_column column)
{
    column.counter = counter;
    column.former_source = tasks->config->counters.items[counter].source;
    *VEC_PUSH(&tasks->columns) = column;
    tasks->config->counters.items[counter].source = &task_source;
}

static void borrow_events(struct tasks *tasks)
{
    VEC_EACH (group, &tasks->perf->groups) {
        VEC_EACH (member, &group->members) {
            struct counter *counter = &tasks->config->counters.items[*member];
            const enum task_figure figure = figure_of_event(counter, false);
            if (counter->encoding.pmu && counter->encoding.pmu->is_uncore)
                counter_set_status(counter, COUNT_NOT_SUPPORTED,
                                   "uncore events belong to no thread or process");
            else if (figure != NO_FIGURE)
                add_column(tasks, *member, (struct task_column){.index = figure});
            else
                add_column(tasks, *member,
                           (struct task_column){.kind = COLUMN_EVENT, .index = tasks->counts++});
        }
    }
}

/* Why a counter of this source cannot be had for these rows, or NULL. */
static const char *obstacle(const struct perf_stat_config *config, const struct counter *counter)
{
    const struct target *target = &config->target;
    if (counter->cgroup || (target->kind == TARGET_CPUS && !target->all_cpus))
        return "threads are followed wherever they run, so not with -C or -G";
    if (config->options.aggregation != AGGR_GLOBAL && !config->options.rows_by)
        return "waits and processes belong to no CPU, so they have no rows by CPU or topology";
    return NULL;
}

void columns_choose(struct tasks *tasks)
{
    struct perf_stat_config *config = tasks->config;
    const bool takes_accounting = config->options.counts_by_task || config->target.with_children;
    for (uint32_t i = 0; i < config->counters.length; i++) {
        struct counter *counter = &config->counters.items[i];
        if (counter->source != &task_source &&
            (counter->source != &tool_source || !takes_accounting))
            continue;
        const struct named_figure *named = find_named(counter->name);
        const enum task_figure figure = named ? named->figure : figure_of_event(counter, true);
        if (!named && figure == NO_FIGURE)
            continue;
        if (obstacle(config, counter))
            counter_set_status(counter, COUNT_NOT_SUPPORTED, "%s", obstacle(config, counter));
        else
            add_column(
                tasks, i,
                (struct task_column){.kind = figure == NO_FIGURE ? COLUMN_PROCESSES : COLUMN_FIGURE,
                                     .index = figure});
    }
    if (tasks->perf)
        borrow_events(tasks);
}

struct counter *columns_counter_of(const struct tasks *tasks, enum task_figure figure)
{
    VEC_EACH (column, &tasks->columns)
        if (column->kind == COLUMN_FIGURE && column->index == figure)
            return &tasks->config->counters.items[column->counter];
    return NULL;
}

uint32_t columns_count_of(const struct tasks *tasks, uint32_t counter)
{
    VEC_EACH (column, &tasks->columns)
        if (column->kind == COLUMN_EVENT && column->counter == counter)
            return column->index;
    return NO_INDEX;
}

bool columns_need_group(const struct tasks *tasks, const struct perf_group *group)
{
    VEC_EACH (member, &group->members)
        if (columns_count_of(tasks, *member) != NO_INDEX)
            return true;
    return false;
}
