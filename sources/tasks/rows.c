/* rows.c - turn reports, whose figures only grow, into each round's readings by scope.
 * Only living threads are remembered, so rows by program take no memory for each process. */
#include <search.h>
#include <sys/param.h>

#include "sources/syscalls/names.h"
#include "sources/tasks/internal.h"
#include "util/text.h"

/* What the rows have had of a living thread. */
struct account {
    uint64_t serial; /* first: it is the key */
    uint32_t profiled;
    uint64_t counted_in_round;
    uint64_t figures[TASK_FIGURES], blocked_ns[TASK_BLOCKERS];
    struct task_count counts[];
};

static int compare_serials(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* A report may have been copied while it changed, and be a little behind the last one. */
static uint64_t advance(uint64_t *last, uint64_t now)
{
    const uint64_t change = now > *last ? now - *last : 0;
    *last += change;
    return change;
}

static uint32_t scope_of_program(struct tasks *tasks, const char *comm)
{
    struct task_rows *rows = &tasks->rows;
    const uint32_t number = key_index_add_name(&rows->programs, comm);
    if (number == rows->program_scopes.length)
        *VEC_PUSH(&rows->program_scopes) =
            scope_add(&tasks->config->scopes,
                      (struct scope){SCOPE_PROCESS, (char *)comm, MANY_IDS, .parent = NO_INDEX});
    return rows->program_scopes.items[number];
}

static uint32_t scope_of_row(struct tasks *tasks, const struct task_report *report)
{
    struct scope_table *scopes = &tasks->config->scopes;
    const struct stat_options *options = &tasks->config->options;
    const pid_t pid = (pid_t)report->pid, tid = (pid_t)report->tid;
    if (!tid || (options->rows_by != SCOPE_THREAD && options->rows_by != SCOPE_PROCESS))
        return NO_INDEX;
    if (options->rows_by_name && !tasks->names_threads)
        return scope_of_program(tasks, report->process_comm);
    const uint32_t process = scope_of_process(
        scopes, pid, lives_number(&tasks->rows.processes, pid, (uint32_t)report->process),
        report->process_comm);
    scope_rename(scopes, process, report->process_comm);
    if (!tasks->names_threads)
        return process;
    const uint32_t thread = scope_of_thread_in(
        scopes, process, tid, lives_number(&tasks->rows.threads, tid, (uint32_t)report->serial),
        report->comm);
    scope_rename(scopes, thread, report->comm);
    return options->rows_by == SCOPE_PROCESS ? process : thread;
}

static uint32_t row_of_scope(struct tasks *tasks, uint32_t scope)
{
    struct task_rows *rows = &tasks->rows;
    const uint32_t index = scope + 1;
    if (index >= rows->of_scope.length)
        VEC_RESIZE(&rows->of_scope, (size_t)index + 1);
    if (!rows->of_scope.items[index]) {
        *VEC_PUSH(&rows->scopes) = scope;
        rows->of_scope.items[index] = (uint32_t)rows->scopes.length;
        VEC_RESIZE(&rows->sums, rows->scopes.length * tasks->columns.length);
    }
    return rows->of_scope.items[index] - 1;
}

static void add_blocked(struct task_rows *rows, uint32_t scope, uint32_t blocker, uint64_t ns)
{
    const uint32_t key[] = {scope, blocker};
    const uint32_t number = key_index_add(&rows->blocked_keys, key, sizeof(key));
    VEC_RESIZE(&rows->blocked_ns, key_index_count(&rows->blocked_keys));
    rows->blocked_ns.items[number] += ns;
}

/* What one thread adds to its row. */
struct change {
    uint64_t figures[TASK_FIGURES];
    struct task_count *counts;
    bool adds_process;
};

static void add_to_row(struct tasks *tasks, uint32_t scope, const struct change *change)
{
    const size_t first = row_of_scope(tasks, scope) * tasks->columns.length;
    for (size_t i = 0; i < tasks->columns.length; i++) {
        const struct task_column *column = &tasks->columns.items[i];
        struct task_count *sum = &tasks->rows.sums.items[first + i];
        const uint64_t run_ns = change->figures[FIGURE_RUN];
        struct task_count part = {change->adds_process, run_ns, run_ns};
        if (column->kind == COLUMN_FIGURE)
            part.value = change->figures[column->index];
        else if (column->kind == COLUMN_EVENT)
            part = change->counts ? change->counts[column->index] : (struct task_count){0};
        if (tasks->lacks_event_times)
            part.enabled_ns = part.running_ns = run_ns;
        if (!column->is_on)
            continue;
        const bool is_peak = column->kind == COLUMN_FIGURE && column->index == FIGURE_MAX_RSS;
        sum->value = is_peak ? MAX(sum->value, part.value) : sum->value + part.value;
        sum->enabled_ns += part.enabled_ns;
        sum->running_ns += part.running_ns;
    }
}

static bool counts_blocked_time(const struct tasks *tasks)
{
    VEC_EACH (column, &tasks->columns)
        if (column->kind == COLUMN_FIGURE && column->index == FIGURE_BLOCKED)
            return column->is_on;
    return false;
}

static void fold(struct tasks *tasks, struct account *account, const struct task_report *report,
                 const struct task_count *counts)
{
    struct task_rows *rows = &tasks->rows;
    AUTO_FREE struct task_count *counted = xcalloc(tasks->counts + 1, sizeof(*counted));
    struct change change = {.counts = counted};
    for (size_t i = 0; i < TASK_FIGURES; i++) {
        change.figures[i] = advance(&account->figures[i], report->figures[i]);
        rows->attributed[i] += tasks->is_on ? change.figures[i] : 0;
    }
    change.figures[FIGURE_MAX_RSS] = report->figures[FIGURE_MAX_RSS];
    rows->largest_peak = MAX(rows->largest_peak, report->figures[FIGURE_MAX_RSS]);
    for (size_t i = 0; i < tasks->counts; i++)
        counted[i] =
            (struct task_count){advance(&account->counts[i].value, counts[i].value),
                                advance(&account->counts[i].enabled_ns, counts[i].enabled_ns),
                                advance(&account->counts[i].running_ns, counts[i].running_ns)};
    for (size_t i = 0; i < rows->counted.length; i++)
        rows->counted.items[i] += counted[i].value;
    if (tasks->is_on && report->tid == report->pid && account->counted_in_round <= rows->round) {
        change.adds_process = true;
        account->counted_in_round = rows->round + 1;
    }
    /* Most threads of a whole machine do nothing. */
    const bool is_idle = !tasks->config->target.ids.length &&
                         tasks->config->target.kind != TARGET_COMMAND &&
                         tasks->config->options.rows_by && !change.figures[FIGURE_RUN];
    const uint32_t scope = is_idle ? NO_INDEX : scope_of_row(tasks, report);
    rows->last_scope = scope;
    for (size_t i = 0; i < report->blockers_used; i++) {
        const uint64_t ns = advance(&account->blocked_ns[i], report->blocked_ns[i]);
        if (ns && !is_idle && counts_blocked_time(tasks))
            add_blocked(rows, scope, report->blockers[i], ns);
    }
    if (tasks->is_on && !is_idle)
        add_to_row(tasks, scope, &change);
}

void rows_take(struct tasks *tasks, const struct task_report *report,
               const struct task_count *counts)
{
    struct task_rows *rows = &tasks->rows;
    struct account **found = tfind(&report->serial, &rows->living, compare_serials);
    struct account *account = found ? *found : NULL;
    if (!account) {
        account = xcalloc(1, sizeof(*account) + tasks->counts * sizeof(*counts));
        account->serial = report->serial;
        account->profiled = NO_INDEX;
        rows->thread_count++;
        xtsearch(account, &rows->living, compare_serials);
    }
    if (tasks->profile)
        profile_take(tasks->profile, &account->profiled, report, tasks->is_on);
    /* As late as can be, so that the work goes to the name after an exec. */
    if (report->state == TASK_ENDED || tasks->occasion != FOR_PROFILE)
        fold(tasks, account, report, counts);
    if (report->state == TASK_ENDED) {
        tdelete(account, &rows->living, compare_serials);
        free(account);
    }
}

/* All the work of a command with one thread is that thread's, and perf's callers expect one row. */
static uint32_t scope_of_rest(const struct tasks *tasks)
{
    const struct task_rows *rows = &tasks->rows;
    const bool is_alone = tasks->config->target.kind == TARGET_COMMAND && rows->thread_count == 1 &&
                          !rows->lacks_threads;
    return is_alone && tasks->config->options.rows_by == SCOPE_THREAD ? rows->last_scope : NO_INDEX;
}

void rows_make_up(struct tasks *tasks, enum task_figure figure, uint64_t total)
{
    struct change change = {0};
    change.figures[figure] = advance(&tasks->rows.attributed[figure], total);
    if (change.figures[figure] && columns_counter_of(tasks, figure))
        add_to_row(tasks, scope_of_rest(tasks), &change);
}

/* The command's accounting starts from the launcher's size, so it may be a little more anyway. */
void rows_make_up_peak(struct tasks *tasks, uint64_t bytes)
{
    enum { SLACK_BYTES = 4 << 20 };
    const uint64_t seen = tasks->rows.largest_peak;
    if (bytes > seen + seen / 8 + SLACK_BYTES && columns_counter_of(tasks, FIGURE_MAX_RSS))
        add_to_row(tasks, scope_of_rest(tasks), &(struct change){.figures[FIGURE_MAX_RSS] = bytes});
}

void rows_make_up_count(struct tasks *tasks, uint32_t count, uint64_t total)
{
    AUTO_FREE struct task_count *counts = xcalloc(tasks->counts, sizeof(*counts));
    counts[count].value = advance(&tasks->rows.counted.items[count], total);
    if (counts[count].value)
        add_to_row(tasks, scope_of_rest(tasks), &(struct change){.counts = counts});
}

static uint32_t counter_of_blocker(struct tasks *tasks, uint32_t blocker)
{
    counter_list *counters = &tasks->config->counters;
    char spare[SYSCALL_NAME_SIZE];
    AUTO_FREE char *name = xasprintf(BLOCKED_IN_PREFIX "%s", profile_blocker_name(blocker, spare));
    for (uint32_t i = (uint32_t)counters->length; i-- > 0;)
        if (text_equal(counters->items[i].name, name))
            return i;
    const uint32_t whole = (uint32_t)(columns_counter_of(tasks, FIGURE_BLOCKED) - counters->items);
    struct counter *counter = counter_add(counters, name, &task_source);
    counter_set_unit(counter, "ns");
    counter->anchor = whole;
    counter->hidden = counter->sparse = counter->hide_zero = true;
    return (uint32_t)counters->length - 1;
}

/* A perf event of a thread is enabled for as long as the thread runs. */
static void add_readings(struct tasks *tasks, uint32_t scope, struct round *round)
{
    const size_t row = row_of_scope(tasks, scope);
    const bool is_rest = tasks->config->options.rows_by && scope == NO_INDEX;
    for (size_t i = 0; i < tasks->columns.length; i++) {
        const struct task_column *column = &tasks->columns.items[i];
        const struct counter *counter = &tasks->config->counters.items[column->counter];
        const struct task_count *sum = &tasks->rows.sums.items[row * tasks->columns.length + i];
        if (!count_has_value(counter->status) || (is_rest && !sum->value))
            continue;
        struct reading *reading = round_add_reading(round, column->counter, sum->value);
        reading->scope = scope;
        if (!encoding_is(&counter->encoding, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY)) {
            reading->enabled_ns = sum->enabled_ns;
            reading->running_ns = MIN(sum->running_ns, sum->enabled_ns);
            reading->running_ns -= (uint64_t)((double)reading->running_ns * column->share_missed);
        }
    }
}

/* The command first, and then by id, as perf lists threads. */
static int compare_rows(const void *first, const void *second, void *context)
{
    const struct perf_stat_config *config = context;
    int64_t keys[2];
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
        const uint32_t scope = *(const uint32_t *)(i ? second : first);
        const int32_t id = scope == NO_INDEX ? INT32_MAX : config->scopes.all.items[scope].id;
        keys[i] = (id == config->target.launched.tid ? 0 : (int64_t)id * UINT32_MAX) + scope;
    }
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

void rows_flush(struct tasks *tasks, struct round *round)
{
    struct task_rows *rows = &tasks->rows;
    if (!tasks->config->options.rows_by && !rows->scopes.length)
        row_of_scope(tasks, NO_INDEX);
    if (rows->scopes.length)
        qsort_r(rows->scopes.items, rows->scopes.length, sizeof(uint32_t), compare_rows,
                tasks->config);
    VEC_EACH (scope, &rows->scopes) {
        add_readings(tasks, *scope, round);
        rows->of_scope.items[*scope + 1] = 0;
    }
    for (uint32_t i = 0; i < rows->blocked_ns.length; i++) {
        const uint32_t *key = rows->blocked_keys.entries.items[i]->key;
        round_add_reading(round, counter_of_blocker(tasks, key[1]), rows->blocked_ns.items[i])
            ->scope = key[0];
    }
    key_index_free(&rows->blocked_keys);
    rows->scopes.length = rows->sums.length = rows->blocked_ns.length = 0;
    rows->round++;
}

void rows_free(struct task_rows *rows)
{
    tdestroy(rows->living, free);
    VEC_FREE(&rows->scopes);
    VEC_FREE(&rows->of_scope);
    VEC_FREE(&rows->sums);
    VEC_FREE(&rows->blocked_ns);
    VEC_FREE(&rows->counted);
    VEC_FREE(&rows->program_scopes);
    key_index_free(&rows->blocked_keys);
    key_index_free(&rows->programs);
    lives_free(&rows->processes);
    lives_free(&rows->threads);
    *rows = (struct task_rows){0};
}
