/* count.bpf.c - sum the target's syscalls in the kernel. A call counts when it begins; its errno
 * and duration, when it ends; its time, in each round that it spans. */
#include "sources/syscalls/wants.h"

enum call_state {
    CALL_NONE,
    CALL_EARLY,   /* it began before counting did, and counts if it ends after */
    CALL_IGNORED, /* unwanted, or outside -C or -G */
    CALL_COUNTED,
};

struct task_data {
    uint64_t entered_ns; /* 0 if it is not timed */
    uint64_t unspent_ns; /* its time from then on is in no cell yet; or 0 */
    uint32_t cell;
    uint32_t interrupted_cell; /* one more than that of the last call that a signal interrupted */
    int32_t number;
    uint8_t abi, state, wants;
};

#include "sources/bpf/cells.bpf.h"

#define EINTR 4
#define TASK_ASLEEP 3             /* TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE */
#define PF_KERNEL_ONLY 0x00200010 /* PF_KTHREAD | PF_IO_WORKER */
#define PF_EXITING 4

const volatile struct syscall_wants wants SEC(".rodata.wants");

static __always_inline void describe_call(struct task_data *call, struct task_struct *task,
                                          int32_t number)
{
    uint64_t slot = (uint32_t)number;
    /* Or the compiler checks one register and indexes with another, which the verifier refuses. */
    asm volatile("" : "+r"(slot));
    if (slot > SYSCALL_NUMBER_LIMIT)
        slot = SYSCALL_NUMBER_LIMIT;
    call->number = number;
    call->abi = task_syscall_abi(task);
    call->wants = call->abi == ABI_NATIVE ? wants.native[slot] : wants.compat[slot];
    call->entered_ns = call->unspent_ns = 0;
}

static __always_inline bool count_call(struct followed *self, struct task_struct *task)
{
    struct task_data *call = &self->data;
    const bool counted =
        call->wants && follow_is_counting(self, task) &&
        cell_count(cell_key_of(self, call->abi, call->number), self->mark.tid, &call->cell);
    call->state = counted ? CALL_COUNTED : CALL_IGNORED;
    return counted;
}

/* Global, so that the verifier walks it once. `index` is that of the cell of the calls. */
__noinline int count_error(uint32_t index, uint32_t error)
{
    const struct bpf_cell *calls = cell_at(index);
    if (!calls)
        return 0;
    union cell_key key = calls->key;
    key.error = (uint16_t)error;
    cell_count(key, calls->tid, &index);
    return 0;
}

/* Whether an interrupted call fails or is retried shows only in what the handler's sigreturn
 * restores. */
static __always_inline void count_interruption(struct task_data *call, int64_t result)
{
    if (result != -EINTR || !call->interrupted_cell)
        return;
    if (syscall_is_sigreturn(call->abi, call->number))
        count_error(call->interrupted_cell - 1, EINTR);
    call->interrupted_cell = 0;
}

static __always_inline void end_call(struct task_data *call, int64_t result)
{
    struct bpf_cell *cell = cell_at(call->cell);
    if (!cell)
        return;
    /* An exchange, as time_blocked() may be taking the same time on another CPU. */
    const uint64_t unspent = call->unspent_ns ? __sync_lock_test_and_set(&call->unspent_ns, 0) : 0;
    const uint64_t now = unspent || call->entered_ns ? bpf_ktime_get_ns() : 0;
    if (unspent && now > unspent && follow_control.enabled)
        __sync_fetch_and_add(&cell->sums.spent_ns, now - unspent);
    if (cell_settings.chunks && call->entered_ns && call->wants & WANT_BUCKETS)
        cell_add_to_bucket(call->cell, now - call->entered_ns);
    if (call->entered_ns)
        cell_add_duration(call->cell, now - call->entered_ns);
    else
        __sync_fetch_and_add(&cell->sums.untimed, 1);
    if (result >= 0 || !(call->wants & WANT_ERRORS) ||
        syscall_is_sigreturn(call->abi, call->number))
        return;
    if (syscall_result_is_restart(result))
        call->interrupted_cell = call->cell + 1;
    else if (syscall_result_errno(result))
        count_error(call->cell, syscall_result_errno(result));
}

/* Before count_entry, so that no call is seen to begin whose end could be missed. */
SEC("tp_btf/sys_exit")
int count_exit(const uint64_t *arguments)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    struct task_data *call = &self->data;
    if (call->state == CALL_NONE) {
        /* A child's return from fork; else a call that seccomp refused, or that preceded cstat. */
        const bool is_birth = self->mark.is_newborn && arguments[1] == 0;
        self->mark.is_newborn = false;
        describe_call(call, task, regs_syscall_number((const struct pt_regs *)arguments[0]));
        if (is_birth || call->number == -1)
            return 0;
    }
    if (call->state == CALL_NONE || call->state == CALL_EARLY)
        count_call(self, task);
    const int64_t result = syscall_result(call->abi, arguments[1]);
    if (call->state == CALL_COUNTED)
        end_call(call, result);
    else if (syscall_result_is_restart(result))
        call->interrupted_cell = 0;
    count_interruption(call, result);
    call->state = CALL_NONE;
    return 0;
}

SEC("tp_btf/sys_enter")
int count_entry(const uint64_t *arguments)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    struct task_data *call = &self->data;
    self->mark.is_newborn = false;
    describe_call(call, task, (int32_t)arguments[1]);
    if (self->mark.state == FOLLOW_ARMED || !follow_control.enabled)
        call->state = CALL_EARLY;
    else if (!count_call(self, task))
        return 0;
    if (!(call->wants & WANT_TIME))
        return 0;
    call->unspent_ns = bpf_ktime_get_ns();
    if (follow_control.enabled)
        call->entered_ns = call->unspent_ns;
    return 0;
}

/* Take note of a call that has blocked since before cstat came. */
static __always_inline void discover_call(struct followed *self, struct task_struct *task)
{
    if (self->data.state != CALL_NONE || self->mark.is_newborn || !(task->__state & TASK_ASLEEP))
        return;
    const int32_t number = regs_syscall_number((const struct pt_regs *)bpf_task_pt_regs(task));
    if (number == -1)
        return;
    describe_call(&self->data, task, number);
    self->data.state = CALL_EARLY;
}

/* The cell that gets the time of another task's call, or NULL. */
static __always_inline struct bpf_cell *cell_of_blocked(struct followed *self,
                                                        struct task_struct *task)
{
    const struct task_data *call = &self->data;
    const uint32_t cpu = bpf_core_field_exists(task->thread_info.cpu) ? task->thread_info.cpu : 0;
    uint32_t index;
    if (call->state == CALL_COUNTED)
        return follow_control.enabled ? cell_at(call->cell) : NULL;
    if (!follow_is_counting_on(self, task, cpu))
        return NULL;
    return cell_find(cell_key_on(self, call->abi, call->number, cpu), self->mark.tid, &index);
}

/* Before each round and each switch: add the time so far of the calls that have not ended. */
SEC("iter/task")
int time_blocked(const struct bpf_iter__task *context)
{
    struct task_struct *task = context->task;
    if (!task || task->flags & (PF_KERNEL_ONLY | PF_EXITING))
        return 0;
    struct followed *self = follow_task(task);
    if (!self || self->mark.state != FOLLOW_IN)
        return 0;
    struct task_data *call = &self->data;
    discover_call(self, task);
    const uint64_t unspent = *(volatile uint64_t *)&call->unspent_ns;
    if ((call->state != CALL_EARLY && call->state != CALL_COUNTED) || !(call->wants & WANT_TIME) ||
        syscall_never_returns(call->abi, call->number))
        return 0;
    struct bpf_cell *cell = cell_of_blocked(self, task);
    const uint64_t now = bpf_ktime_get_ns();
    if (__sync_val_compare_and_swap(&call->unspent_ns, unspent, now) == unspent && cell &&
        unspent && now > unspent)
        __sync_fetch_and_add(&cell->sums.spent_ns, now - unspent);
    return 0;
}

/* At the end of a run: a call that has blocked since before counting began is in progress too. */
SEC("iter/task")
int count_blocked(const struct bpf_iter__task *context)
{
    struct task_struct *task = context->task;
    if (!task || !(task->__state & TASK_ASLEEP) || task->flags & PF_KERNEL_ONLY)
        return 0;
    struct followed *self = follow_task(task);
    if (!self || (self->data.state != CALL_NONE && self->data.state != CALL_EARLY))
        return 0;
    const int32_t number = regs_syscall_number((const struct pt_regs *)bpf_task_pt_regs(task));
    if (number == -1)
        return 0;
    describe_call(&self->data, task, number);
    count_call(self, task);
    return 0;
}
