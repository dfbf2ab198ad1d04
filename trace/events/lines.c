#include "trace/events/lines.h"

#include <string.h>

#include "trace/events/calls.h"
#include "util/tree.h"

/* The call that a thread is in. */
struct pending {
    uint32_t tid;
    bool is_open;
    bool is_shown;       /* its beginning was printed */
    bool owes_arguments; /* they were read only after that */
    uint64_t time_ns;
    struct buffer entry;
};

struct lines {
    const struct trace_settings *settings;
    struct calls *calls;
    struct queue *queue;
    note_list *notes;
    uint64_t origin_ns, printed, lost;
    pid_t command;
    void *threads;          /* a tree of struct pending */
    struct pending *recent; /* the last that was looked up */
    struct pending *held;   /* the one that gets a whole line if its exit comes next */
    struct detached detached;
    struct names names;
    struct row row;
    struct buffer paths[SYSCALL_ARGUMENTS];
};

struct lines *lines_new(const struct trace_settings *settings, struct calls *calls,
                        struct queue *queue, note_list *notes)
{
    struct lines *lines = xcalloc(1, sizeof(*lines));
    lines->settings = settings;
    lines->calls = calls;
    lines->queue = queue;
    lines->notes = notes;
    return lines;
}

static void free_pending(void *item)
{
    struct pending *pending = item;
    buffer_free(&pending->entry);
    free(pending);
}

void lines_free(struct lines *lines)
{
    if (!lines)
        return;
    tdestroy(lines->threads, free_pending);
    detached_free(&lines->detached);
    row_free(&lines->row);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        buffer_free(&lines->paths[i]);
    free(lines);
}

void lines_begin(struct lines *lines, uint64_t origin_ns, pid_t command)
{
    lines->origin_ns = origin_ns;
    lines->command = command;
}

bool lines_are_enough(const struct lines *lines)
{
    return lines->settings->max_events && lines->printed >= lines->settings->max_events;
}

uint64_t lines_lost(const struct lines *lines)
{
    return lines->lost;
}

static int compare_pending(const void *left, const void *right)
{
    const struct pending *a = left, *b = right;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

static struct pending *pending_of(struct lines *lines, uint32_t tid)
{
    if (lines->recent && lines->recent->tid == tid)
        return lines->recent;
    struct pending key = {.tid = tid}, **node = xtsearch(&key, &lines->threads, compare_pending);
    if (*node == &key) {
        *node = xcalloc(1, sizeof(key));
        **node = key;
    }
    return lines->recent = *node;
}

static const struct record *entry_of(const struct pending *pending)
{
    return (const struct record *)pending->entry.data;
}

static bool belongs_to(const struct record *record, const struct pending *pending)
{
    return pending->is_open && entry_of(pending)->entered_ns == record->entered_ns;
}

struct search {
    const struct record *record;
    struct pending *found;
};

static void try_pending(const void *node, VISIT visit, void *context)
{
    struct search *search = context;
    struct pending *pending = *(struct pending *const *)node;
    if (belongs_to(search->record, pending))
        search->found = pending;
}

/* The call that a record goes on with, or NULL. A thread that execs changes its id meanwhile. */
static struct pending *find_entry(struct lines *lines, const struct record *record)
{
    struct search search = {record, pending_of(lines, record->tid)};
    if (belongs_to(record, search.found))
        return search.found;
    search.found = NULL;
    if (calls_plan(lines->calls, record)->flags & PLAN_EXECUTES)
        twalk_r(lines->threads, try_pending, &search);
    return search.found;
}

static void keep_arguments(struct pending *pending, const struct record *record)
{
    pending->entry.length = 0;
    buffer_append(&pending->entry, record, record->size);
}

/* Take a later record's arguments if they are any better. */
static void improve_arguments(struct pending *pending, const struct record *record)
{
    if (!pending || !record || !(record->flags & RECORD_HAS_VALUES) ||
        !(entry_of(pending)->flags & RECORD_INCOMPLETE) || record->size <= entry_of(pending)->size)
        return;
    const struct record entry = *entry_of(pending);
    pending->owes_arguments = pending->is_shown;
    keep_arguments(pending, record);
    memcpy(pending->entry.data + offsetof(struct record, comm), entry.comm, sizeof(entry.comm));
}

/* A time of 0 is unknown. */
static void begin_row(struct lines *lines, enum event_form form, uint64_t time_ns)
{
    const uint64_t origin = lines->settings->full_time ? 0 : lines->origin_ns;
    row_begin(&lines->row, form);
    if (time_ns)
        row_set_count(&lines->row, EVENT_TIME, time_ns > origin ? time_ns - origin : 0);
}

static void print_row(struct lines *lines)
{
    const struct trace_sink *sink = &lines->settings->sink;
    const struct cstat_table table = row_finish(&lines->row);
    if (!lines_are_enough(lines))
        sink->print(sink->context, &table);
    lines->printed += table.cells[EVENT_FORM].as.count != FORM_LOST;
}

static struct call call_of(struct lines *lines, const struct record *record)
{
    return (struct call){
        .signature = calls_signature(lines->calls, record),
        .names = record->flags & RECORD_OTHER_PIDS ? NULL : &lines->names,
    };
}

static void set_comm(struct lines *lines, const char *comm)
{
    row_set_text(&lines->row, EVENT_COMM, lines->settings->hides_comm ? "" : comm);
}

static void add_call(struct lines *lines, const struct record *record, bool with_arguments)
{
    struct call call = call_of(lines, record);
    set_comm(lines, record->comm);
    row_set_count(&lines->row, EVENT_TID, record->tid);
    row_set_text(&lines->row, EVENT_NAME, call.signature->name);
    if (!with_arguments)
        return;
    captures_unpack((const struct call_record *)record, &call, lines->paths);
    call_print_arguments(&lines->row, &call, lines->settings->show_zeros);
}

static void add_result(struct lines *lines, const struct record *exit)
{
    const uint8_t flags = calls_plan(lines->calls, exit)->flags;
    const struct call call = call_of(lines, exit);
    if (exit->entered_ns)
        row_set_count(&lines->row, EVENT_DURATION, exit->time_ns - exit->entered_ns);
    if (exit->flags & RECORD_NO_RESULT)
        return;
    /* A child that has not run yet is called what its parent is. */
    if (flags & PLAN_FORKS && call.names && !names_know(call.names, (pid_t)exit->result))
        names_learn(call.names, (pid_t)exit->result, exit->comm);
    if (result_is_error(flags, exit->result))
        call_print_error(&lines->row, exit->result);
    else if (syscall_result_is_restart(exit->result) && !(flags & PLAN_NEVER_FAILS))
        call_print_restart(&lines->row, exit->result);
    else
        call_print_success(&lines->row, &call, exit->result);
}

static void print_beginning(struct lines *lines, struct pending *pending)
{
    const struct record *entry = entry_of(pending);
    if (entry->flags & RECORD_INCOMPLETE)
        improve_arguments(pending,
                          queue_find_arguments(lines->queue, entry->tid, entry->entered_ns));
    begin_row(lines, FORM_BEGUN_CALL, pending->time_ns);
    add_call(lines, entry_of(pending), true);
    print_row(lines);
    pending->is_shown = true;
}

static void interrupt(struct lines *lines)
{
    if (lines->held)
        print_beginning(lines, lines->held);
    lines->held = NULL;
}

static void take_entry(struct lines *lines, const struct record *entry)
{
    const struct trace_settings *settings = lines->settings;
    struct pending *pending = pending_of(lines, entry->tid);
    interrupt(lines);
    pending->is_open = !(calls_plan(lines->calls, entry)->flags & PLAN_NEVER_RETURNS);
    pending->is_shown = pending->owes_arguments = false;
    pending->time_ns = entry->time_ns;
    keep_arguments(pending, entry);
    if (!pending->is_open) {
        begin_row(lines, FORM_CALL, entry->time_ns);
        add_call(lines, entry, true);
        print_row(lines);
    } else if (settings->splits_calls && !filter_is_set(&settings->filter))
        lines->held = pending;
}

/* Its entry was filtered, lost, or before the start; or seccomp refused the call. */
static void print_lone_exit(struct lines *lines, const struct record *exit)
{
    const bool has_values = exit->flags & RECORD_HAS_VALUES;
    interrupt(lines);
    begin_row(lines, has_values ? FORM_CALL : FORM_RESUMED_CALL,
              exit->flags & RECORD_REFUSED ? exit->time_ns : exit->entered_ns);
    add_call(lines, exit, has_values);
}

static void print_paired_exit(struct lines *lines, struct pending *pending,
                              const struct record *exit)
{
    if (lines->held != pending)
        interrupt(lines);
    lines->held = NULL;
    pending->is_open = false;
    improve_arguments(pending, exit);
    begin_row(lines, pending->is_shown ? FORM_RESUMED_CALL : FORM_CALL, pending->time_ns);
    add_call(lines, entry_of(pending), !pending->is_shown || pending->owes_arguments);
    if (pending->is_shown)
        set_comm(lines, exit->comm);
}

static void take_exit(struct lines *lines, const struct record *exit)
{
    struct pending *pending = find_entry(lines, exit);
    if (pending)
        print_paired_exit(lines, pending, exit);
    else
        print_lone_exit(lines, exit);
    add_result(lines, exit);
    print_row(lines);
}

static void forget_thread(struct lines *lines, uint32_t tid)
{
    struct pending *pending = pending_of(lines, tid);
    if (lines->held == pending)
        interrupt(lines);
    tdelete(pending, &lines->threads, compare_pending);
    free_pending(pending);
    lines->recent = NULL;
}

static void take_tracepoint(struct lines *lines, const struct record *record)
{
    const struct trace_settings *settings = lines->settings;
    const bool is_command = lines->command && (pid_t)record->tid == lines->command;
    interrupt(lines);
    begin_row(lines,
              is_command && !settings->always_name_thread ? FORM_COMMAND_TRACEPOINT
                                                          : FORM_TRACEPOINT,
              record->time_ns);
    tracepoint_print(&lines->row, &settings->selection.tracepoints.items[record->number].printer,
                     (struct content){(const char *)(record + 1), record->size - sizeof(*record)},
                     &lines->names);
    set_comm(lines, names_find(&lines->names, (pid_t)record->tid));
    row_set_count(&lines->row, EVENT_TID, record->tid);
    print_row(lines);
}

static void take_loss(struct lines *lines, const struct record *record)
{
    interrupt(lines);
    begin_row(lines, FORM_LOST, record->time_ns);
    row_set_count(&lines->row, EVENT_LOST, (uint64_t)record->result);
    lines->lost += lines_are_enough(lines) ? 0 : (uint64_t)record->result;
    print_row(lines);
}

static void take_fork(struct lines *lines, const struct record *record)
{
    const char *comm = names_find(&lines->names, (pid_t)record->result);
    if (comm)
        names_learn(&lines->names, (pid_t)record->tid, comm);
}

static void take(struct lines *lines, const struct record *record)
{
    lines->origin_ns = lines->origin_ns ? lines->origin_ns : record->time_ns;
    if (record->comm[0])
        names_learn(&lines->names, (pid_t)record->tid, record->comm);
    switch ((enum record_kind)record->kind) {
    case RECORD_ENTRY:
        take_entry(lines, record);
        break;
    case RECORD_EXIT:
        take_exit(lines, record);
        break;
    case RECORD_NAME:
        if (record->flags & RECORD_HAS_VALUES)
            improve_arguments(find_entry(lines, record), record);
        break;
    case RECORD_FORK:
        take_fork(lines, record);
        break;
    case RECORD_GONE:
        forget_thread(lines, record->tid);
        break;
    case RECORD_TRACEPOINT:
        take_tracepoint(lines, record);
        break;
    case RECORD_LOST:
        take_loss(lines, record);
        detached_take(&lines->detached, record, lines->notes);
        break;
    case RECORD_LOADING:
    case RECORD_MAPPED:
    case RECORD_UNWATCHED:
        detached_take(&lines->detached, record, lines->notes);
        break;
    }
}

bool lines_print(struct lines *lines, uint64_t until_ns, size_t most)
{
    for (size_t i = 0; i < most; i++) {
        const struct record *record = queue_take(lines->queue, until_ns);
        if (!record)
            return false;
        if (!lines_are_enough(lines))
            take(lines, record);
    }
    return true;
}

static void print_if_unfinished(const void *node, VISIT visit, void *lines)
{
    struct pending *pending = *(struct pending *const *)node;
    if ((visit == postorder || visit == leaf) && pending->is_open && !pending->is_shown)
        print_beginning(lines, pending);
}

void lines_finish(struct lines *lines)
{
    lines->held = NULL;
    if (!filter_is_set(&lines->settings->filter))
        twalk_r(lines->threads, print_if_unfinished, lines);
}
