/* follow.bpf.h - know the target's tasks, by a mark in each one's storage; never by pid number.
 *
 * Define `struct task_data`, what the program keeps for each task, before including this.
 * It is zero at first. With FOLLOW_PLAIN defined, tasks get no ids or cgroups, and -t cannot be
 * followed. follow.h is the other half. */
#pragma once

#include "sources/bpf/follow_shared.h"
#include "sources/bpf/kernel.bpf.h"

#define PID_NAMESPACE_LEVELS 33
#define CGROUP_LEVELS 32

struct followed {
    struct follow_mark mark;
    struct task_data data;
};

const volatile struct follow_settings follow_settings SEC(".rodata.follow");
volatile struct follow_control follow_control SEC(".data.follow");

struct {
    __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct followed);
} follow_tasks SEC(".maps");

/* The threads of -t that have yet to be seen. Before Linux 6.9 only a leader has a pidfd. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, uint32_t);
    __type(value, uint32_t);
} follow_tids SEC(".maps");

/* From a cgroup's id to its number. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, uint64_t);
    __type(value, uint32_t);
} follow_cgroups SEC(".maps");

#ifdef FOLLOW_PLAIN

static __always_inline void follow_identify(struct follow_mark *mark, struct task_struct *task)
{
}

static __always_inline uint32_t follow_cgroup(struct followed *self, struct task_struct *task)
{
    return 0;
}

#else

/* Global, so that the verifier walks its loop once. `address` is that of a struct pid. */
__noinline uint32_t follow_pid_number(uint64_t address)
{
    const struct pid *pid = (const struct pid *)address;
    const uint32_t deepest = BPF_CORE_READ(pid, level);
    const char *numbers = (const char *)pid + bpf_core_field_offset(pid->numbers);
    for (uint32_t level = 0; level < PID_NAMESPACE_LEVELS && level <= deepest; level++) {
        const struct upid *upid = (const void *)(numbers + level * bpf_core_type_size(struct upid));
        if (BPF_CORE_READ(upid, ns, ns.inum) == follow_settings.pid_namespace)
            return BPF_CORE_READ(upid, nr);
    }
    return 0;
}

static __always_inline void follow_identify(struct follow_mark *mark, struct task_struct *task)
{
    const uint32_t tid = follow_pid_number((uint64_t)BPF_CORE_READ(task, thread_pid));
    if (!mark->serial || mark->tid != tid)
        mark->serial = (uint32_t)__sync_fetch_and_add(&follow_control.serials, 1) + 1;
    mark->tid = tid;
    mark->pid = follow_pid_number((uint64_t)BPF_CORE_READ(task, group_leader, thread_pid));
}

__noinline uint32_t follow_find_cgroup(uint64_t address)
{
    const struct cgroup *cgroup = (const struct cgroup *)address;
    for (uint32_t level = 0; level < CGROUP_LEVELS && cgroup; level++) {
        const uint64_t id = BPF_CORE_READ(cgroup, kn, id);
        const uint32_t *number = bpf_map_lookup_elem(&follow_cgroups, &id);
        if (number)
            return *number;
        cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
    }
    return 0;
}

static __always_inline const struct cgroup *follow_own_cgroup(struct task_struct *task)
{
    const struct css_set *set = BPF_CORE_READ(task, cgroups);
    if (follow_settings.cgroups == FOLLOW_CGROUPS_V2)
        return BPF_CORE_READ(set, dfl_cgrp);
    const struct cgroup_subsys_state *state = NULL;
    const uint64_t index = bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
    bpf_probe_read_kernel(&state, sizeof(state),
                          (const char *)set + bpf_core_field_offset(set->subsys) +
                              index * sizeof(state));
    return BPF_CORE_READ(state, cgroup);
}

/* The number, from 1, of the deepest of the requested cgroups that holds the task; or 0. */
static __always_inline uint32_t follow_cgroup(struct followed *self, struct task_struct *task)
{
    if (follow_settings.cgroups == FOLLOW_NO_CGROUPS)
        return 0;
    const struct cgroup *cgroup = follow_own_cgroup(task);
    const uint64_t id = BPF_CORE_READ(cgroup, kn, id);
    if (id != self->mark.cgroup_id) {
        self->mark.cgroup_id = id;
        self->mark.cgroup = follow_find_cgroup((uint64_t)cgroup);
    }
    return self->mark.cgroup;
}

#endif

static __always_inline struct followed *follow_create(struct task_struct *task)
{
    struct followed *self =
        bpf_task_storage_get(&follow_tasks, task, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
    if (self)
        self->mark.run = follow_control.run;
    else
        __sync_fetch_and_add(&follow_control.lost_tasks, 1);
    return self;
}

/* Decide on a task that was there before cstat. */
static __always_inline struct followed *follow_adopt(struct task_struct *task)
{
    if (follow_settings.mode != FOLLOW_EVERYONE) {
        const struct followed *leader =
            bpf_task_storage_get(&follow_tasks, task->group_leader, 0, 0);
        if (!leader || !leader->mark.adopts)
            return NULL;
    }
    struct followed *self = follow_create(task);
    if (!self)
        return NULL;
    follow_identify(&self->mark, task);
    const uint32_t tid = self->mark.tid;
    const bool is_wanted =
        follow_settings.mode != FOLLOW_THREADS || bpf_map_delete_elem(&follow_tids, &tid) == 0;
    self->mark.state = is_wanted ? FOLLOW_IN : FOLLOW_OUT;
    return self;
}

/* The storage of a task of the target, or of one that is armed; else NULL. */
static __always_inline struct followed *follow_task(struct task_struct *task)
{
    struct followed *self = bpf_task_storage_get(&follow_tasks, task, 0, 0);
    if (follow_settings.mode != FOLLOW_COMMAND && (!self || self->mark.state == FOLLOW_UNSEEN))
        self = follow_adopt(task);
    if (!self || self->mark.state == FOLLOW_OUT || self->mark.run != follow_control.run)
        return NULL;
    return self;
}

/* Whether what a task does now on a CPU counts: past its exec, enabled, and within -C and -G.
 * If so, self->mark.cgroup is up to date. */
static __always_inline bool follow_is_counting_on(struct followed *self, struct task_struct *task,
                                                  uint32_t cpu)
{
    if (self->mark.state != FOLLOW_IN || !follow_control.enabled)
        return false;
    if (follow_settings.only_on_cpus) {
        cpu %= FOLLOW_CPU_LIMIT;
        if (!(follow_settings.cpus[cpu / 8] & 1 << cpu % 8))
            return false;
    }
    return follow_cgroup(self, task) || !follow_settings.only_in_cgroups;
}

static __always_inline bool follow_is_counting(struct followed *self, struct task_struct *task)
{
    return follow_is_counting_on(self, task, bpf_get_smp_processor_id());
}

SEC("tp_btf/sched_process_fork")
int follow_fork(const uint64_t *arguments)
{
    struct task_struct *child = (struct task_struct *)arguments[1];
    const struct followed *parent = follow_task((struct task_struct *)arguments[0]);
    if (!parent)
        return 0;
    struct followed *self = follow_create(child);
    if (!self)
        return 0;
    const bool passes_on = follow_settings.inherit || parent->mark.state == FOLLOW_ARMED;
    follow_identify(&self->mark, child);
    self->mark.is_newborn = true;
    self->mark.state = passes_on ? parent->mark.state : FOLLOW_OUT;
    return 0;
}

SEC("tp_btf/sched_process_exec")
int follow_exec(const uint64_t *arguments)
{
    struct task_struct *task = (struct task_struct *)arguments[0];
    struct followed *self = follow_task(task);
    if (!self)
        return 0;
    self->mark.state = FOLLOW_IN;
    /* A thread that execs takes its leader's id. */
    follow_identify(&self->mark, task);
    return 0;
}
