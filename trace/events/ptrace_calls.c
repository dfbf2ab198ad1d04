#include "trace/events/ptrace_calls.h"

#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

#include "sources/ptrace/tracer.h"
#include "util/proc.h"

#define PROC_PATH_SIZE 64

/* Reads as far as the memory goes. Returns the length, or -1. */
static ssize_t read_memory(pid_t tid, uint64_t address, void *bytes, size_t size)
{
    const struct iovec local = {bytes, size}, remote = {(void *)(uintptr_t)address, size};
    return process_vm_readv(tid, &local, 1, &remote, 1, 0);
}

static ssize_t read_string(pid_t tid, uint64_t address, char bytes[CAPTURE_MOST_BYTES])
{
    /* Touching the next page without need could block, or fill a page that is never used. */
    const size_t first = CAPTURE_MOST_BYTES - address % CAPTURE_MOST_BYTES;
    if (read_memory(tid, address, bytes, first) < 0)
        return -1;
    if (memchr(bytes, '\0', first))
        return (ssize_t)strlen(bytes);
    if (read_memory(tid, address + first, bytes + first, CAPTURE_MOST_BYTES - first) < 0)
        return -1;
    return (ssize_t)strnlen(bytes, CAPTURE_MOST_BYTES - 1);
}

static ssize_t read_list(const struct traced_call *call, uint64_t address,
                         char bytes[CAPTURE_MOST_BYTES])
{
    const ssize_t width = call->abi == ABI_COMPAT ? sizeof(uint32_t) : sizeof(uint64_t);
    uint64_t pointer = 0;
    ssize_t length = 0;
    for (uint32_t i = 0; read_memory(call->tid, address + i * width, &pointer, width) == width;
         i++) {
        char string[CAPTURE_MOST_BYTES];
        if (!pointer)
            return length;
        const ssize_t size = read_string(call->tid, pointer, string) + 1;
        if (!size || i == CAPTURE_MOST_ITEMS || length + size >= CAPTURE_MOST_BYTES)
            break;
        memcpy(bytes + length, string, (size_t)size);
        length += size;
    }
    bytes[length] = CAPTURE_CUT_MARK;
    return length + 1;
}

static ssize_t read_path(pid_t tid, int32_t fd, char bytes[CAPTURE_MOST_BYTES])
{
    char link[PROC_PATH_SIZE];
    snprintf(link, sizeof(link), "/proc/%d/fd/%d", tid, fd);
    return fd < 0 ? -1 : readlink(link, bytes, CAPTURE_MOST_BYTES);
}

static ssize_t read_argument(const struct traced_call *call, const struct call_plan *plan,
                             uint32_t index, char bytes[CAPTURE_MOST_BYTES])
{
    const uint64_t value = call->arguments[index];
    const uint32_t size = capture_size(plan, index, call->arguments);
    if (plan->captures[index] == CAPTURE_FILE)
        return read_path(call->tid, (int32_t)value, bytes);
    if (plan->captures[index] == CAPTURE_LIST)
        return read_list(call, value, bytes);
    if (plan->captures[index] == CAPTURE_STRING && value)
        return read_string(call->tid, value, bytes);
    return size && value && read_memory(call->tid, value, bytes, size) == size ? (ssize_t)size : -1;
}

static void add_arguments(struct buffer *rest, const struct traced_call *call,
                          const struct call_plan *plan)
{
    buffer_append(rest, call->arguments, sizeof(call->arguments));
    for (uint8_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
        char bytes[CAPTURE_MOST_BYTES];
        const ssize_t length = read_argument(call, plan, i, bytes);
        if (length < 0)
            continue;
        const struct capture capture = {i, CAPTURE_STRUCT, (uint16_t)length};
        buffer_append(rest, &capture, sizeof(capture));
        buffer_append(rest, bytes, capture.length);
    }
}

static bool sees_other_pids(pid_t tid)
{
    const uint32_t theirs = proc_pid_namespace(tid), own = proc_pid_namespace(PROC_SELF);
    return theirs && own && theirs != own;
}

static struct record record_of(const struct traced_call *call, enum record_kind kind)
{
    struct record record = {
        .kind = kind,
        .time_ns = kind == RECORD_ENTRY ? call->entry_ns : call->exit_ns,
        .entered_ns = call->was_entered ? call->entry_ns : 0,
        .result = call->returned ? call->result : 0,
        .tid = (uint32_t)call->tid,
        .number = call->number,
        .flags = call->abi == ABI_COMPAT ? RECORD_COMPAT_CALL : 0,
    };
    memcpy(record.comm, call->comm, strnlen(call->comm, sizeof(record.comm) - 1));
    return record;
}

static void send_call(struct ptrace_calls *ptrace, const struct traced_call *call,
                      struct record record, bool with_arguments)
{
    const struct call_plan *plan = calls_plan(ptrace->calls, &record);
    ptrace->rest.length = 0;
    if (with_arguments)
        add_arguments(&ptrace->rest, call, plan);
    record.flags |= with_arguments ? RECORD_HAS_VALUES : 0;
    record.flags |=
        plan->flags & PLAN_HAS_PIDS && sees_other_pids(call->tid) ? RECORD_OTHER_PIDS : 0;
    queue_add_parts(ptrace->queue, record, ptrace->rest.data, ptrace->rest.length);
}

static void on_entry(void *context, const struct traced_call *call)
{
    struct ptrace_calls *ptrace = context;
    const struct record entry = record_of(call, RECORD_ENTRY);
    const uint8_t flags = calls_plan(ptrace->calls, &entry)->flags;
    if (flags & PLAN_SELECTED && filter_wants_entry(&ptrace->calls->orders.filter, flags))
        send_call(ptrace, call, entry, true);
}

static void on_return(void *context, const struct traced_call *call)
{
    struct ptrace_calls *ptrace = context;
    const struct call_filter *filter = &ptrace->calls->orders.filter;
    struct record exit = record_of(call, RECORD_EXIT);
    const uint8_t flags = calls_plan(ptrace->calls, &exit)->flags;
    exit.flags |= call->returned ? 0 : RECORD_NO_RESULT;
    if (flags & PLAN_SELECTED && !(flags & PLAN_NEVER_RETURNS) &&
        filter_wants_exit(filter, flags, &exit))
        send_call(ptrace, call, exit, exit.entered_ns && !filter_wants_entry(filter, flags));
    /* The command's first execve starts the clock, whatever is selected. */
    if (!call->returned || !exit.entered_ns)
        queue_add_parts(ptrace->queue, record_of(call, call->returned ? RECORD_NAME : RECORD_GONE),
                        NULL, 0);
}

int ptrace_calls_open(struct ptrace_calls *ptrace, struct perf_stat_config *config,
                      const struct calls *calls, struct queue *queue, bool is_filtered,
                      struct error *err)
{
    struct syscall_wants chosen;
    for (int32_t i = 0; i <= SYSCALL_NUMBER_LIMIT; i++) {
        chosen.native[i] = (calls->orders.plans[plan_slot(false, i)].flags & PLAN_SELECTED) != 0;
        chosen.compat[i] = (calls->orders.plans[plan_slot(true, i)].flags & PLAN_SELECTED) != 0;
    }
    const struct tracer_observer observer = {
        .context = ptrace,
        .on_entry = on_entry,
        .on_exit = on_return,
        .chosen = is_filtered ? &chosen : NULL,
        .needs_names = true,
    };
    *ptrace = (struct ptrace_calls){.calls = calls, .queue = queue};
    return tracer_observe(config, &observer, err);
}

void ptrace_calls_close(struct ptrace_calls *ptrace)
{
    buffer_free(&ptrace->rest);
}
