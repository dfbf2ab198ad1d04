#include "measure/profile_tables.h"

#include <sys/param.h>

#include "measure/measure.h"
#include "util/clock.h"

#define TEXT(name) TABLE_COLUMN(.id = (name), .title = (name), .unit = "", .type = CSTAT_TEXT)
#define REAL(name, of_unit, places)                                                                \
    TABLE_COLUMN(.id = (name), .title = (name), .unit = (of_unit), .type = CSTAT_REAL,             \
                 .decimals = (places))

static void add_seconds(struct table *table, uint64_t ns)
{
    table_add_real(table, (double)ns / NS_PER_SECOND);
}

void profile_table_of_split(struct table *table, const struct profile *profile)
{
    static const struct cstat_column columns[] = {TEXT("part"), REAL("time", "s", 3),
                                                  REAL("share", "%", 1)};
    const char *const names[PROFILE_PARTS] = {
        "running", "waiting for a CPU",
        profile->sees_blockers ? "waiting for I/O" : "I/O (sampled)", "asleep"};
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (size_t part = 0; part < PROFILE_PARTS; part++) {
        table_add_text(table, names[part]);
        add_seconds(table, profile->ns[part]);
        table_add_real(table, 100 * (double)profile->ns[part] / (double)profile->elapsed_ns);
    }
}

/* The rows are equally long, and a step is shared among those that it overlaps. */
void profile_table_of_cpus(struct table *table, const struct profile *profile, size_t most)
{
    static const struct cstat_column columns[] = {REAL("until", "s", 3), REAL("running", "", 2),
                                                  REAL("waiting", "", 2), REAL("io", "", 2)};
    const struct profile_step *steps = profile->steps.items;
    const size_t rows = MIN(most, profile->steps.length);
    const double length = rows ? (double)steps[profile->steps.length - 1].end_ns / (double)rows : 0;
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (size_t row = 0; row < rows; row++) {
        const double from = (double)row * length, to = from + length;
        table_add_real(table, to / NS_PER_SECOND);
        for (size_t part = 0; part < PART_ASLEEP; part++) {
            double ns = 0;
            for (size_t i = 0; i < profile->steps.length; i++) {
                const double start = i ? (double)steps[i - 1].end_ns : 0;
                const double overlap = MIN(to, (double)steps[i].end_ns) - MAX(from, start);
                if (overlap > 0)
                    ns += (double)steps[i].ns[part] * overlap / ((double)steps[i].end_ns - start);
            }
            table_add_real(table, ns / length);
        }
    }
}

static int compare_by_process(const void *first, const void *second)
{
    const struct profile_thread *a = *(const struct profile_thread *const *)first,
                                *b = *(const struct profile_thread *const *)second;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static void add_process(struct table *table, const struct profile_thread *const *threads,
                        size_t count)
{
    struct profile_thread sum = *threads[0];
    for (size_t i = 1; i < count; i++) {
        if (threads[i]->end_ns > sum.end_ns)
            memcpy(sum.process_comm, threads[i]->process_comm, TASK_NAME_SIZE);
        sum.start_ns = MIN(sum.start_ns, threads[i]->start_ns);
        sum.end_ns = MAX(sum.end_ns, threads[i]->end_ns);
        sum.blocked_ns += threads[i]->blocked_ns;
        for (size_t part = 0; part < PART_ASLEEP; part++)
            sum.ns[part] += threads[i]->ns[part];
    }
    table_add_text(table, sum.process_comm);
    table_add_count(table, sum.pid);
    add_seconds(table, sum.start_ns);
    add_seconds(table, sum.end_ns);
    for (size_t part = 0; part < PART_ASLEEP; part++)
        add_seconds(table, sum.ns[part]);
    add_seconds(table, sum.blocked_ns - MIN(sum.blocked_ns, sum.ns[PART_IO]));
}

/* In order of birth, with the sums of their threads. */
static void table_of_processes(struct table *table, const struct profile *profile)
{
    static const struct cstat_column columns[] = {
        TEXT("comm"),
        TABLE_COLUMN(.id = "pid", .title = "pid", .unit = "", .type = CSTAT_COUNT),
        REAL("start", "s", 6),
        REAL("end", "s", 6),
        REAL("running", "s", 6),
        REAL("waiting", "s", 6),
        REAL("io", "s", 6),
        REAL("asleep", "s", 6)};
    AUTO_FREE const struct profile_thread **sorted =
        xcalloc(profile->threads.length + 1, sizeof(const struct profile_thread *));
    size_t count = 0;
    VEC_EACH (thread, &profile->threads)
        if (thread->tid)
            sorted[count++] = thread;
    qsort(sorted, count, sizeof(const struct profile_thread *), compare_by_process);
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_by_process(&sorted[first], &sorted[end]) == 0)
            end++;
        add_process(table, &sorted[first], end - first);
    }
}

static void show(const struct measure *measure, struct table *table, const char *id,
                 const char *title)
{
    const struct cstat_table view = table_view(table, id, title);
    display_table_for(measure->config.outputs, CSTAT_WANTS_TIMELINE, &view);
    table_free(table);
    *table = (struct table){0};
}

void timeline_tables_print(const struct measure *measure)
{
    enum { MOST_ROWS = 400 };
    const struct profile *profile = &measure->tasks.profile;
    struct table table = {0};
    if (!profile->elapsed_ns || !display_wants(measure->config.outputs, CSTAT_WANTS_TIMELINE))
        return;
    profile_table_of_split(&table, profile);
    show(measure, &table, "timeline_split", "Where the time went");
    profile_table_of_cpus(&table, profile, MOST_ROWS);
    show(measure, &table, "timeline_cpus", "CPUs busy");
    table_of_processes(&table, profile);
    show(measure, &table, "timeline_processes", "Processes");
}
