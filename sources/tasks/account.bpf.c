/* account.bpf.c - each thread's time on a CPU, waiting for one and blocked, from the scheduler's
 * tracepoints. Perf events count on whole CPUs, and each switch gives their change to the thread
 * that leaves, so a birth costs the same on any number of CPUs. */
#include "sources/tasks/report.h"

struct task_data {
    struct task_report report;
    struct task_count counts[TASK_BPF_COUNTS];
    uint64_t peak_at_exec; /* in pages */
};

#include "sources/bpf/follow.bpf.h"

#define KERNEL_TASK_DEAD 0x80
#define KERNEL_THREAD_FLAG 0x00200000 /* PF_KTHREAD */

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct percpu_counter {
    long long count;
};

struct mm_struct {
    unsigned long hiwater_rss;
    struct percpu_counter rss_stat[4]; /* since Linux 6.2 */
};

struct signal_struct {
    unsigned long maxrss;
};

struct task_io_accounting {
    uint64_t read_bytes, write_bytes;
};

struct task_struct___accounting {
    int exit_state;
    unsigned in_iowait : 1;
    uint64_t utime, stime, start_time;
    unsigned long min_flt, maj_flt;
    struct mm_struct *mm;
    struct signal_struct *signal;
    struct task_io_accounting ioac;
};

struct bpf_iter_meta {
    struct seq_file *seq;
};

struct bpf_iter__task___with_meta {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
};

#pragma clang attribute pop

#define ACCOUNTING(task) ((struct task_struct___accounting *)(task))

const volatile struct account_settings account_settings SEC(".rodata.account");
volatile struct account_control account_control SEC(".data.account");

/* The CPU's counters as they were when `owner` was last given their change. */
struct cpu_counts {
    uint64_t owner;
    bool is_busy; /* account_flush() interrupts whatever runs */
    struct bpf_perf_event_value last[TASK_BPF_COUNTS];
    struct task_count of_others[TASK_BPF_COUNTS]; /* never read */
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, uint32_t);
    __type(value, struct cpu_counts);
} cpu_counts SEC(".maps");

/* By CPU, and then by count. */
struct {
    __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
    __uint(key_size, sizeof(uint32_t));
    __uint(value_size, sizeof(uint32_t));
} events SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} ended SEC(".maps");

static __always_inline uint32_t report_size(void)
{
    return sizeof(struct task_report) + account_settings.counts * sizeof(struct task_count);
}

/* Unlike follow_task(), this allocates nothing, as the scheduler's locks may be held. */
static __always_inline struct task_data *accounted(struct task_struct *task)
{
    struct followed *self = bpf_task_storage_get(&follow_tasks, task, 0, 0);
    if (!self || self->mark.run != follow_control.run || self->data.report.state == TASK_UNSEEN ||
        self->data.report.state == TASK_ENDED)
        return NULL;
    return &self->data;
}

static __always_inline bool read_event(uint32_t index, struct bpf_perf_event_value *now)
{
    enum { LARGEST_ERRNO = 4095 };
    if (account_settings.reads_times)
        return bpf_perf_event_read_value(&events, index, now, sizeof(*now)) == 0;
    *now = (struct bpf_perf_event_value){.counter = bpf_perf_event_read(&events, index)};
    return now->counter < (uint64_t)-LARGEST_ERRNO;
}

/* Give `leaving`, which may be NULL, what the CPU has counted for it. */
static __always_inline void hand_over_counters(struct task_data *leaving, uint64_t next_owner)
{
    const uint32_t zero = 0, first = bpf_get_smp_processor_id() * account_settings.counts;
    struct cpu_counts *cpu =
        account_settings.counts ? bpf_map_lookup_elem(&cpu_counts, &zero) : NULL;
    if (!cpu || cpu->is_busy)
        return;
    *(volatile bool *)&cpu->is_busy = true;
    struct task_count *counts =
        leaving && leaving->report.serial == cpu->owner ? leaving->counts : cpu->of_others;
    for (uint32_t i = 0; i < TASK_BPF_COUNTS && i < account_settings.counts; i++) {
        struct bpf_perf_event_value now;
        if (!read_event(first + i, &now)) {
            account_control.unread++;
            continue;
        }
        counts[i].value += now.counter - cpu->last[i].counter;
        counts[i].enabled_ns += now.enabled - cpu->last[i].enabled;
        counts[i].running_ns += now.running - cpu->last[i].running;
        cpu->last[i] = now;
    }
    cpu->owner = next_owner;
    *(volatile bool *)&cpu->is_busy = false;
}

static __always_inline void copy_names(struct task_report *report, struct task_struct *task)
{
    bpf_probe_read_kernel(report->comm, TASK_NAME_SIZE, task->comm);
    bpf_probe_read_kernel(report->process_comm, TASK_NAME_SIZE, task->group_leader->comm);
}

/* The kernel's own figures. Its user and system times are only samples. */
static __always_inline void copy_accounting(struct task_report *report, struct task_struct *task)
{
    report->figures[FIGURE_USER] = ACCOUNTING(task)->utime;
    report->figures[FIGURE_SYSTEM] = ACCOUNTING(task)->stime;
    report->figures[FIGURE_MINOR_FAULTS] = ACCOUNTING(task)->min_flt;
    report->figures[FIGURE_MAJOR_FAULTS] = ACCOUNTING(task)->maj_flt;
    if (bpf_core_field_exists(ACCOUNTING(task)->ioac.read_bytes)) {
        report->figures[FIGURE_READ_BYTES] = ACCOUNTING(task)->ioac.read_bytes;
        report->figures[FIGURE_WRITE_BYTES] = ACCOUNTING(task)->ioac.write_bytes;
    }
}

static __always_inline void begin(struct followed *self, struct task_struct *task, uint8_t state)
{
    struct task_report *report = &self->data.report;
    report->serial = self->mark.serial;
    report->process = ACCOUNTING(task->group_leader)->start_time;
    report->tid = self->mark.tid;
    report->pid = self->mark.pid;
    report->start_ns = report->until_ns = bpf_ktime_get_ns();
    report->state = state;
}

static __always_inline uint32_t blocker_of(struct task_struct *task)
{
    if (task->flags & KERNEL_THREAD_FLAG)
        return BLOCKER_NO_SYSCALL;
    const int32_t number = regs_syscall_number((struct pt_regs *)bpf_task_pt_regs(task));
    return number < 0 || number >= (int32_t)BLOCKER_OTHER
               ? BLOCKER_NO_SYSCALL
               : BLOCKER_OF(task_syscall_abi(task), number);
}

/* A journal's commit is not marked as I/O, though the caller of fsync waits for nothing else.
 * Global, so that the verifier walks its loops once. */
__noinline int block(struct task_report *report, uint32_t blocker, int in_iowait)
{
    if (!report)
        return 0;
    uint32_t slot = 0;
    while (slot < TASK_BLOCKERS - 1 && slot < report->blockers_used &&
           report->blockers[slot] != blocker)
        slot++;
    report->blockers[slot] = slot == TASK_BLOCKERS - 1 ? BLOCKER_OTHER : blocker;
    report->blockers_used += slot == report->blockers_used;
    report->blocker = slot;
    for (uint32_t i = 0; i < sizeof(account_settings.sync_calls) / sizeof(uint32_t); i++)
        in_iowait |= account_settings.sync_calls[i] == blocker;
    report->state = in_iowait ? TASK_IN_IO : TASK_BLOCKED;
    return 0;
}

static __always_inline void block_task(struct task_report *report, struct task_struct *task)
{
    block(report, blocker_of(task), BPF_CORE_READ_BITFIELD_PROBED(ACCOUNTING(task), in_iowait));
}

static __always_inline void finish(struct task_data *data, struct task_struct *task)
{
    copy_accounting(&data->report, task);
    data->report.state = TASK_ENDED;
    const bool is_filling =
        bpf_ringbuf_query(&ended, BPF_RB_AVAIL_DATA) >= account_settings.wake_at_bytes;
    if (bpf_ringbuf_output(&ended, data, report_size(),
                           is_filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
        __sync_fetch_and_add(&account_control.lost_reports, 1);
    if (data->report.is_exiting)
        __sync_fetch_and_add(&account_control.exiting, -1);
}

SEC("tp_btf/sched_switch")
int account_switch(const uint64_t *arguments)
{
    const bool is_preempted = arguments[0];
    struct task_struct *task = (struct task_struct *)arguments[1];
    struct task_data *leaving = accounted(task);
    struct task_data *coming = accounted((struct task_struct *)arguments[2]);
    if (!leaving && !coming)
        return 0;
    const uint64_t now = bpf_ktime_get_ns();
    hand_over_counters(leaving, coming ? coming->report.serial : 0);
    if (coming) {
        task_report_settle(&coming->report, now);
        coming->report.state = TASK_ON_CPU;
    }
    if (!leaving)
        return 0;
    if (leaving->report.state != TASK_ON_CPU)
        __sync_fetch_and_add(&account_control.unseen_turns, 1);
    leaving->report.state = TASK_ON_CPU;
    task_report_settle(&leaving->report, now);
    const unsigned int state = task->__state;
    if (state == KERNEL_TASK_DEAD) {
        finish(leaving, task);
        return 0;
    }
    leaving->report.figures[FIGURE_SWITCHES]++;
    leaving->report.figures[FIGURE_SLEEPS] += !is_preempted && state;
    if (is_preempted || !state)
        leaving->report.state = TASK_RUNNABLE;
    else
        block_task(&leaving->report, task);
    return 0;
}

/* A kernel may not show every switch: one was seen to skip those away from some of its own threads.
 * Since Linux 6.16, this runs after a switch, in the thread that has got the CPU. */
SEC("raw_tp/sched_exit_tp")
int account_arrival(void *context)
{
    struct task_data *data = accounted(bpf_get_current_task_btf());
    if (!data || data->report.state == TASK_ON_CPU)
        return 0;
    task_report_settle(&data->report, bpf_ktime_get_ns());
    data->report.state = TASK_ON_CPU;
    hand_over_counters(NULL, data->report.serial);
    return 0;
}

SEC("tp_btf/sched_wakeup")
int account_wakeup(const uint64_t *arguments)
{
    struct task_data *data = accounted((struct task_struct *)arguments[0]);
    if (data && data->report.state >= TASK_BLOCKED) {
        task_report_settle(&data->report, bpf_ktime_get_ns());
        data->report.state = TASK_RUNNABLE;
    }
    return 0;
}

SEC("tp_btf/sched_wakeup_new")
int account_birth(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct followed *self = bpf_task_storage_get(&follow_tasks, task, 0, 0);
    if (self && self->mark.state == FOLLOW_IN && self->mark.run == follow_control.run)
        begin(self, task, TASK_RUNNABLE);
    return 0;
}

/* This runs after follow_exec(). */
SEC("tp_btf/sched_process_exec")
int account_exec(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    self->data.peak_at_exec = ACCOUNTING(task)->signal->maxrss;
    if (self->data.report.state == TASK_UNSEEN) {
        begin(self, task, TASK_ON_CPU);
        hand_over_counters(NULL, self->data.report.serial);
    }
    return 0;
}

/* The kernel's peak of a process includes the memory that it had before its exec, which after a
 * vfork is its parent's. Since Linux 6.16, the program's own memory is still there to look at. */
static __always_inline void take_peak(struct task_data *data, struct task_struct *task)
{
    enum { FILE_PAGES, ANONYMOUS_PAGES, SWAP_ENTRIES, SHARED_PAGES };
    const struct mm_struct *mm = ACCOUNTING(task)->mm;
    uint64_t pages = ACCOUNTING(task)->signal->maxrss;
    if (pages <= data->peak_at_exec && mm && bpf_core_field_exists(mm->rss_stat[0].count)) {
        const long long now = mm->rss_stat[FILE_PAGES].count + mm->rss_stat[ANONYMOUS_PAGES].count +
                              mm->rss_stat[SHARED_PAGES].count;
        pages = now > (long long)mm->hiwater_rss ? (uint64_t)now : mm->hiwater_rss;
    } else {
        data->report.peak_is_inherited = pages && pages <= data->peak_at_exec;
    }
    data->report.figures[FIGURE_MAX_RSS] = pages * account_settings.page_size;
}

SEC("tp_btf/sched_process_exit")
int account_exit(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct task_data *data = accounted(task);
    if (!data)
        return 0;
    copy_names(&data->report, task);
    take_peak(data, task);
    data->report.is_exiting = true;
    __sync_fetch_and_add(&account_control.exiting, 1);
    return 0;
}

/* cstat runs this on each CPU, to bring the counts of the thread there up to date, and to learn
 * which of the threads that it has taken on are running. */
SEC("raw_tp")
int account_flush(void *context)
{
    struct task_data *data = accounted(bpf_get_current_task_btf());
    if (!data)
        return 0;
    data->report.state = TASK_ON_CPU;
    hand_over_counters(data, data->report.serial);
    return 0;
}

/* Reports the living threads, and takes on those that were there before cstat. */
SEC("iter/task")
int account_living(struct bpf_iter__task___with_meta *context)
{
    struct task_struct *task = context->task;
    struct followed *self = task ? follow_task(task) : NULL;
    if (!self || self->mark.state != FOLLOW_IN || self->data.report.state == TASK_ENDED)
        return 0;
    struct task_report *report = &self->data.report;
    if (report->state == TASK_UNSEEN) {
        if (ACCOUNTING(task)->exit_state || follow_settings.mode == FOLLOW_COMMAND)
            return 0;
        begin(self, task, TASK_RUNNABLE);
        if (task->__state)
            block_task(report, task);
    }
    if (!report->is_exiting)
        copy_names(report, task);
    copy_accounting(report, task);
    bpf_seq_write(context->meta->seq, &self->data, report_size());
    return 0;
}
