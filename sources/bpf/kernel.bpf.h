/* kernel.bpf.h - what every BPF program starts with: the helpers, and the members of kernel structs
 * that cstat reads. libbpf finds their offsets in the running kernel. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "sources/syscalls/abi.h"

char program_licence[] SEC("license") = "Dual MIT/GPL";

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
    unsigned int inum;
};

struct pid_namespace {
    struct ns_common ns;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

struct kernfs_node {
    uint64_t id;
};

struct cgroup_subsys_state {
    struct cgroup *cgroup;
    struct cgroup_subsys_state *parent;
};

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
};

struct css_set {
    struct cgroup_subsys_state *subsys[1];
    struct cgroup *dfl_cgrp;
};

struct thread_info {
    unsigned long flags;
    uint32_t status; /* x86 only */
    uint32_t cpu;    /* since Linux 5.16 */
};

struct task_struct {
    struct thread_info thread_info;
    unsigned int __state;
    unsigned int flags;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct css_set *cgroups;
    char comm[16];
};

struct bpf_iter__task {
    struct task_struct *task;
};

#ifdef __TARGET_ARCH_x86
struct pt_regs {
    unsigned long bp, bx, r10, r9, r8, ax, cx, dx, si, di, orig_ax, sp;
};
#else
struct pt_regs {
    uint64_t regs[31];
    uint64_t sp, orig_x0;
    int32_t syscallno;
};
#endif

#pragma clang attribute pop

enum cgroup_subsys_id { perf_event_cgrp_id };

/* The ABI of the call that a task is in. On x86 that also tells `int 0x80` in 64-bit code. */
static __always_inline enum syscall_abi task_syscall_abi(const struct task_struct *task)
{
#ifdef __TARGET_ARCH_x86
    enum { TS_COMPAT = 2 };
    return task->thread_info.status & TS_COMPAT ? ABI_COMPAT : ABI_NATIVE;
#else
    enum { TIF_32BIT = 22 };
    return task->thread_info.flags & 1UL << TIF_32BIT ? ABI_COMPAT : ABI_NATIVE;
#endif
}

/* For a call whose entry was not seen. An exec or a sigreturn changes it; -1 outside any call. */
static __always_inline int32_t regs_syscall_number(const struct pt_regs *regs)
{
#ifdef __TARGET_ARCH_x86
    return (int32_t)regs->orig_ax;
#else
    return regs->syscallno;
#endif
}

/* The result of a 32-bit call is not always sign-extended. */
static __always_inline int64_t syscall_result(enum syscall_abi abi, uint64_t raw)
{
    return abi == ABI_COMPAT ? (int32_t)raw : (int64_t)raw;
}
