#include "measure/syscall_summary.h"

#include "util/text.h"

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_tables(const struct summary_counter *a, const struct summary_counter *b)
{
    const int order = counter_compare_cgroups(a->counter, b->counter);
    return order ? order : compare_numbers(a->cell->place, b->cell->place);
}

static int compare_syscalls(const struct summary_counter *a, const struct summary_counter *b)
{
    const int order = compare_tables(a, b);
    return order ? order : strcmp(a->name->syscall, b->name->syscall);
}

static int compare_counters(const void *first, const void *second)
{
    const struct summary_counter *a = first, *b = second;
    int order = compare_syscalls(a, b);
    order = order ? order : compare_numbers(a->name->aspect, b->name->aspect);
    order = order ? order : compare_numbers(b->cell->exact, a->cell->exact);
    return order ? order : strcmp(a->name->suffix, b->name->suffix);
}

static int compare_lines(const void *first, const void *second)
{
    const struct summary_line *a = first, *b = second;
    int order = compare_tables(a->first, b->first);
    order = order ? order : compare_numbers(b->values[ASPECT_TIME], a->values[ASPECT_TIME]);
    order = order ? order : compare_numbers(b->values[ASPECT_CALLS], a->values[ASPECT_CALLS]);
    return order ? order : strcmp(a->syscall, b->syscall);
}

static void gather_counters(struct syscall_summary *summary, const counter_list *counters,
                            const struct tally *tally)
{
    summary->names = xcalloc(counters->length, sizeof(*summary->names));
    VEC_EACH (cell, &tally->cells) {
        const struct counter *counter = &counters->items[cell->counter];
        struct syscall_counter_name *name = &summary->names[cell->counter];
        if (counter->in_summary && cell->counted && count_has_value(counter->status) &&
            (name->syscall[0] || syscall_counter_split(counter->name, name)) &&
            (cell->exact > 0 || cell->distribution.count))
            *VEC_PUSH(&summary->counters) = (struct summary_counter){counter, cell, name};
    }
    if (summary->counters.length)
        qsort(summary->counters.items, summary->counters.length, sizeof(struct summary_counter),
              compare_counters);
}

static void gather_lines(struct syscall_summary *summary)
{
    struct summary_line *line = NULL;
    VEC_EACH (entry, &summary->counters) {
        if (!line || compare_syscalls(line->first, entry) != 0) {
            line = VEC_PUSH(&summary->lines);
            *line = (struct summary_line){.place = entry->cell->place,
                                          .cgroup = entry->counter->cgroup,
                                          .syscall = entry->name->syscall,
                                          .first = entry};
        }
        line->end = entry + 1;
        if (entry->name->aspect != ASPECT_OTHER)
            line->values[entry->name->aspect] = entry->cell->exact;
        if (entry->name->aspect == ASPECT_TIME)
            line->time = entry;
    }
}

struct syscall_summary syscall_summary_of(const struct perf_stat_config *config,
                                          const struct tally *tally)
{
    struct syscall_summary summary = {0};
    gather_counters(&summary, &config->counters, tally);
    gather_lines(&summary);
    struct summary_line *lines = summary.lines.items;
    if (summary.lines.length)
        qsort(lines, summary.lines.length, sizeof(*lines), compare_lines);
    for (size_t i = 1; i < summary.lines.length; i++)
        if (compare_tables(lines[i - 1].first, lines[i].first) == 0)
            lines[i].rank = lines[i - 1].rank + 1;
    return summary;
}

void syscall_summary_free(struct syscall_summary *summary)
{
    free(summary->names);
    VEC_FREE(&summary->counters);
    VEC_FREE(&summary->lines);
}
