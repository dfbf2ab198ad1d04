/* calls.bpf.c - count and time the target's hits of uprobes, which are set for all processes. A
 * uprobe that is inherited through perf_event would make the target's fork fail.
 * Only a thread's outermost call of a function is timed. The stack pointer tells which that is, as
 * a count of the depth would go wrong at a longjmp, an exception or the kernel's limit of 64. */
#include "sources/calls/cookie.h"

struct open_call {
    uint64_t entered_ns; /* 0 if there is none */
    uint64_t stack;
    uint64_t program; /* the task's count of its execs */
    uint32_t cell;
    uint32_t caller; /* the low half of the return address */
};

struct task_data {
    struct open_call calls[MOST_TIMERS];
};

#include "sources/bpf/cells.bpf.h"

#ifdef __TARGET_ARCH_x86
#define RETURN_POPS 1 /* a return takes its address from the stack */
#else
#define RETURN_POPS 0
#endif
#define MOST_POPPED 16

struct task_struct___calls {
    uint64_t self_exec_id;
} __attribute__((preserve_access_index));

/* Right at a function's entry only. 1 if it cannot be read. */
static __always_inline uint32_t caller_of(const struct pt_regs *regs, uint64_t stack)
{
#ifdef __TARGET_ARCH_x86
    uint32_t low = 0;
    return bpf_probe_read_user(&low, sizeof(low), (const void *)stack) ? 1 : low;
#else
    return (uint32_t)regs->regs[30];
#endif
}

/* A return probe sends the return to the start of a page of the kernel's. */
static __always_inline bool is_diverted(uint32_t caller)
{
    return caller % 4096 == 0;
}

/* Whether the open call is still running, around the one that begins now. */
static __always_inline bool is_around(const struct open_call *call, const struct pt_regs *regs)
{
    const uint64_t stack = regs->sp;
    if (stack >= call->stack)
        return stack == call->stack && is_diverted(caller_of(regs, stack)); /* a tail call */
    if (!RETURN_POPS)
        return true;
    const uint32_t caller = caller_of(regs, call->stack);
    return caller == call->caller || is_diverted(caller);
}

static __always_inline void end_call(struct open_call *call, const struct pt_regs *regs,
                                     union probe_cookie cookie)
{
    const uint64_t ns = bpf_ktime_get_ns() - call->entered_ns;
    const uint64_t least = call->stack + (cookie.role == PROBE_AFTER_RETURN ? RETURN_POPS : 0);
    if (!call->entered_ns || regs->sp < least)
        return;
    call->entered_ns = 0;
    if (regs->sp > call->stack + MOST_POPPED)
        return;
    if (cookie.wants_buckets)
        cell_add_to_bucket(call->cell, ns);
    cell_add_duration(call->cell, ns);
}

SEC("uprobe")
int count_hit(const struct pt_regs *regs)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    const union probe_cookie cookie = {.word = bpf_get_attach_cookie((void *)regs)};
    if (!self)
        return 0;
    struct open_call *call = &self->data.calls[(cookie.timer - 1U) % MOST_TIMERS];
    const uint64_t program = ((struct task_struct___calls *)task)->self_exec_id;
    if (cookie.timer && call->program != program)
        call->entered_ns = 0;
    if (cookie.role != PROBE_ENTRY) {
        end_call(call, regs, cookie);
        return 0;
    }
    uint32_t index;
    struct bpf_cell *cell =
        follow_is_counting(self, task)
            ? cell_count(cell_key_of(self, ABI_NATIVE, cookie.subject), self->mark.tid, &index)
            : NULL;
    if (!cookie.timer)
        return 0;
    if (call->entered_ns && is_around(call, regs)) {
        if (cell)
            __sync_fetch_and_add(&cell->sums.untimed, 1);
        return 0;
    }
    call->entered_ns = 0;
    if (cell) {
        *call = (struct open_call){0, regs->sp, program, index, caller_of(regs, regs->sp)};
        call->entered_ns = bpf_ktime_get_ns();
    }
    return 0;
}
