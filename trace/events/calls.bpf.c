/* calls.bpf.c - report the target's syscalls through a ring buffer, which cstat empties on a timer.
 *
 * A call is an entry with its arguments and a short exit. The exit carries the arguments itself if
 * the entry was filtered or lost, or met a page that was not yet in memory. So a call is lost only
 * if its exit is. */
#include "trace/events/capture.bpf.h"

enum phase {
    PHASE_UNKNOWN, /* an exit belongs to a call that began before tracing did */
    PHASE_OUTSIDE, /* an exit belongs to a call that seccomp refused */
    PHASE_IGNORED,
    PHASE_INSIDE,
};

struct task_data {
    uint64_t entered_ns;
    uint64_t values[SYSCALL_ARGUMENTS];
    int32_t number;
    uint8_t phase;
    uint8_t flags; /* of its records */
    bool owes_arguments;
};

#include "sources/bpf/follow.bpf.h"

const volatile struct call_orders orders SEC(".rodata.calls");
volatile uint32_t lost SEC(".data.calls");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} records SEC(".maps");

/* One for each program, since one may preempt another. */
enum draft_slot { DRAFT_ENTRY, DRAFT_EXIT, DRAFT_EXEC, DRAFT_GONE, DRAFT_SLOTS };

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, DRAFT_SLOTS);
    __type(key, uint32_t);
    __type(value, struct draft);
} drafts SEC(".maps");

/* The compiler must not take them for the zeros that they are until cstat sets them. */
static __always_inline const struct call_orders *given_orders(void)
{
    const struct call_orders *given = (const struct call_orders *)&orders;
    asm("" : "+r"(given));
    return given;
}

static __always_inline const struct call_plan *plan_of(const struct task_data *data)
{
    uint64_t slot = plan_slot(data->flags & RECORD_COMPAT_CALL, data->number);
    asm volatile("" : "+r"(slot));
    return &given_orders()->plans[slot % PLAN_SLOTS];
}

static __always_inline void read_values(struct task_data *data, const struct pt_regs *regs)
{
    uint64_t *values = data->values;
#ifdef __TARGET_ARCH_x86
    values[0] = regs->di, values[1] = regs->si, values[2] = regs->dx;
    values[3] = regs->r10, values[4] = regs->r8, values[5] = regs->r9;
    asm volatile("" ::: "memory");
    if (data->flags & RECORD_COMPAT_CALL) {
        values[0] = regs->bx, values[1] = regs->cx;
        values[3] = regs->si, values[4] = regs->di, values[5] = regs->bp;
    }
#else
    values[0] = regs->orig_x0, values[1] = regs->regs[1], values[2] = regs->regs[2];
    values[3] = regs->regs[3], values[4] = regs->regs[4], values[5] = regs->regs[5];
#endif
    if (data->flags & RECORD_COMPAT_CALL)
        for (uint32_t i = 0; i < SYSCALL_ARGUMENTS; i++)
            values[i] = (uint32_t)values[i];
}

static __always_inline bool sees_other_pids(const struct task_struct *task)
{
    const struct pid *pid = BPF_CORE_READ(task, thread_pid);
    const struct upid *own =
        (const void *)((const char *)pid + bpf_core_field_offset(pid->numbers) +
                       BPF_CORE_READ(pid, level) * bpf_core_type_size(*own));
    return BPF_CORE_READ(own, ns, ns.inum) != follow_settings.pid_namespace;
}

/* Returns the plan if the call is selected, else NULL. */
static __always_inline const struct call_plan *begin_call(struct task_data *data,
                                                          const struct task_struct *task,
                                                          const struct pt_regs *regs,
                                                          int32_t number)
{
    data->number = number;
    data->flags = task_syscall_abi(task) == ABI_COMPAT ? RECORD_COMPAT_CALL : 0;
    const struct call_plan *plan = plan_of(data);
    if (!(plan->flags & PLAN_SELECTED))
        return NULL;
    if (plan->flags & PLAN_HAS_PIDS && sees_other_pids(task))
        data->flags |= RECORD_OTHER_PIDS;
    read_values(data, regs);
    return plan;
}

static __always_inline struct draft *begin_draft(uint32_t slot, enum record_kind kind,
                                                 const struct followed *self, uint64_t time_ns)
{
    struct draft *draft = bpf_map_lookup_elem(&drafts, &slot);
    if (!draft)
        return NULL;
    struct record *head = &draft->call.head;
    head->time_ns = time_ns;
    head->entered_ns = self->data.entered_ns;
    head->tid = self->mark.tid;
    head->number = self->data.number;
    head->kind = kind;
    head->flags = self->data.flags;
    draft->length = sizeof(*head);
    return draft;
}

static __always_inline void add_values(struct draft *draft, const struct task_data *data)
{
    __builtin_memcpy(draft->call.values, data->values, sizeof(data->values));
    draft->plan = *plan_of(data);
    draft->call.head.flags |= RECORD_HAS_VALUES;
    draft->length = sizeof(draft->call);
}

static __always_inline bool send(struct draft *draft)
{
    struct record *head = &draft->call.head;
    uint64_t length = draft->length;
    asm volatile("" : "+r"(length));
    if (length > sizeof(draft->bytes))
        return false;
    head->size = length;
    head->lost = lost;
    __builtin_memcpy(__builtin_assume_aligned(head->comm, 8),
                     __builtin_assume_aligned(bpf_get_current_task_btf()->comm, 8),
                     sizeof(head->comm));
    return bpf_ringbuf_output(&records, draft->bytes, length, BPF_RB_NO_WAKEUP) == 0;
}

SEC("tp_btf/sched_process_exec")
int report_exec(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct followed *self = follow_task(task);
    if (!self || !follow_is_counting(self, task))
        return 0;
    struct task_data *data = &self->data;
    struct draft *draft = begin_draft(DRAFT_EXEC, RECORD_NAME, self, bpf_ktime_get_ns());
    if (!draft)
        return 0;
    /* The caller's memory is gone, but the kernel has a copy of the name. */
    if (data->phase == PHASE_INSIDE && data->owes_arguments) {
        const struct linux_binprm *program = (const struct linux_binprm *)arguments[2];
        add_values(draft, data);
        capture_kernel_string(draft, draft->plan.captures[0] != CAPTURE_STRING, program->filename);
    }
    send(draft);
    return 0;
}

SEC("tp_btf/sched_process_exit")
int report_gone(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct followed *self = follow_task(task);
    if (!self || self->mark.state != FOLLOW_IN || !follow_control.enabled)
        return 0;
    struct draft *draft = begin_draft(DRAFT_GONE, RECORD_GONE, self, bpf_ktime_get_ns());
    if (draft)
        send(draft);
    return 0;
}

SEC("tp_btf/sys_enter")
int report_entry(const uint64_t *arguments)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    struct task_data *data = &self->data;
    const bool has_begun = self->mark.state == FOLLOW_IN && follow_control.enabled;
    self->mark.is_newborn = false;
    data->phase = has_begun ? PHASE_IGNORED : PHASE_UNKNOWN;
    if (!follow_is_counting(self, task))
        return 0;
    const struct call_plan *plan =
        begin_call(data, task, (const struct pt_regs *)arguments[0], (int32_t)arguments[1]);
    if (!plan)
        return 0;
    data->phase = PHASE_INSIDE;
    data->entered_ns = bpf_ktime_get_ns();
    data->owes_arguments = true;
    struct draft *draft = filter_wants_entry(&given_orders()->filter, plan->flags)
                              ? begin_draft(DRAFT_ENTRY, RECORD_ENTRY, self, data->entered_ns)
                              : NULL;
    if (!draft)
        return 0;
    add_values(draft, data);
    capture_arguments(draft);
    if (send(draft))
        data->owes_arguments = draft->call.head.flags & RECORD_INCOMPLETE;
    else if (plan->flags & PLAN_NEVER_RETURNS)
        __sync_fetch_and_add(&lost, 1);
    return 0;
}

/* Returns whether the exit is to be reported. */
static __always_inline bool adopt_lone_exit(struct followed *self, struct task_struct *task,
                                            const struct pt_regs *regs, enum phase phase)
{
    struct task_data *data = &self->data;
    const int32_t number = regs_syscall_number(regs);
    const bool is_newborn = self->mark.is_newborn;
    self->mark.is_newborn = false;
    if (phase == PHASE_IGNORED || is_newborn || number == -1 || !follow_is_counting(self, task) ||
        !begin_call(data, task, regs, number))
        return false;
    data->entered_ns = 0;
    data->owes_arguments = phase == PHASE_OUTSIDE;
    data->flags |= phase == PHASE_OUTSIDE ? RECORD_REFUSED : 0;
    return true;
}

SEC("tp_btf/sys_exit")
int report_exit(const uint64_t *arguments)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    struct task_data *data = &self->data;
    const enum phase phase = data->phase;
    data->phase = PHASE_OUTSIDE;
    if (phase != PHASE_INSIDE &&
        !adopt_lone_exit(self, task, (const struct pt_regs *)arguments[0], phase))
        return 0;
    struct draft *draft = begin_draft(DRAFT_EXIT, RECORD_EXIT, self, bpf_ktime_get_ns());
    if (!draft || !follow_control.enabled)
        return 0;
    const struct call_plan *plan = plan_of(data);
    const int64_t result =
        syscall_result(data->flags & RECORD_COMPAT_CALL ? ABI_COMPAT : ABI_NATIVE, arguments[1]);
    draft->call.head.result = result;
    if (!filter_wants_exit(&given_orders()->filter, plan->flags, &draft->call.head))
        return 0;
    if (data->owes_arguments) {
        add_values(draft, data);
        if (plan->flags & PLAN_SPOILS && result >= 0)
            draft->call.head.flags |= RECORD_INCOMPLETE;
        else
            capture_arguments(draft);
    }
    if (!send(draft))
        __sync_fetch_and_add(&lost, 1);
    return 0;
}
