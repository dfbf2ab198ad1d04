#include "sources/ptrace/tracee.h"

#include <linux/audit.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "sources/syscalls/names.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

#define RESULT_RESTART (-512)

static void read_name(struct tracee *tracee)
{
    AUTO_FREE char *comm = proc_name(tracee->tid);
    if (comm)
        snprintf(tracee->comm, sizeof(tracee->comm), "%s", comm);
}

void tracee_identify(struct tracee *tracee)
{
    tracee->pid = proc_process_of(tracee->tid);
    read_name(tracee);
}

static void begin_call(struct tracee *tracee, enum syscall_abi abi, int32_t number,
                       uint64_t entry_ns)
{
    tracee->in_call = true;
    tracee->call = (struct traced_call){
        .tid = tracee->tid,
        .pid = tracee->pid,
        .serial = tracee->serial,
        .comm = tracee->comm,
        .abi = abi,
        .number = number,
        .entry_ns = entry_ns,
        .interrupted = tracee->call.interrupted,
    };
}

void tracee_note_blocked_call(struct tracee *tracee)
{
    /* "running", "-1 SP PC" or "NUMBER ARGUMENT... SP PC" */
    AUTO_FREE char *text = file_read_text("/proc/%d/syscall", tracee->tid);
    char *at = text;
    const long number = text ? strtol(text, &at, 10) : -1;
    if (at == text || number < 0)
        return;
    begin_call(tracee, ABI_NATIVE, (int32_t)number, 0);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        tracee->call.arguments[i] = strtoull(at, &at, 16);
    tracee->stack_pointer = strtoull(at, &at, 16);
    tracee->is_suspended = tracee->call.returned = true;
    tracee->call.result = RESULT_RESTART;
    tracee->call.exit_ns = clock_now_ns();
}

void tracee_begin_exec(struct tracee *tracee, uint64_t entry_ns)
{
    begin_call(tracee, ABI_NATIVE, syscall_number(ABI_NATIVE, "execve"), entry_ns);
}

static void end_call(struct tracee *tracee, const struct observer_set *observers)
{
    tracee->in_call = tracee->is_suspended = false;
    VEC_EACH (observer, &observers->all)
        if (observer->on_exit && (tracee->call.was_entered || observers->enabled))
            observer->on_exit(observer->context, &tracee->call);
}

static bool is_named(enum syscall_abi abi, int32_t number, const char *name)
{
    return text_equal(syscall_name(abi, number), name);
}

/* After a switch of address spaces, looking up each call's name would cost several TLB misses. */
static bool is_prctl(const struct traced_call *call)
{
    return call->abi == ABI_NATIVE ? call->number == SYS_prctl
                                   : is_named(call->abi, call->number, "prctl");
}

static bool resumes_call(const struct tracee *tracee, enum syscall_abi abi,
                         const struct __ptrace_syscall_info *info)
{
    const int32_t number = (int32_t)info->entry.nr;
    return info->stack_pointer == tracee->stack_pointer &&
           (number == tracee->call.number || is_named(abi, number, "restart_syscall"));
}

static void on_entry(struct tracee *tracee, const struct observer_set *observers,
                     const struct __ptrace_syscall_info *info)
{
    const enum syscall_abi abi = info->arch & __AUDIT_ARCH_64BIT ? ABI_NATIVE : ABI_COMPAT;
    if (tracee->is_suspended) {
        tracee->is_suspended = false;
        if (!tracee->call.entry_ns)
            tracee->call.abi = abi;
        if (resumes_call(tracee, abi, info))
            return;
        end_call(tracee, observers);
    }
    const bool was_disabled = !observers->enabled;
    begin_call(tracee, abi, (int32_t)info->entry.nr, was_disabled ? 0 : clock_now_ns());
    tracee->stack_pointer = info->stack_pointer;
    tracee->call.was_entered = !was_disabled;
    tracee->is_exiting = syscall_never_returns(abi, tracee->call.number);
    memcpy(tracee->call.arguments, info->entry.args, sizeof(tracee->call.arguments));
    if (tracee->is_exiting)
        read_name(tracee);
    VEC_EACH (observer, &observers->all)
        if (observer->on_entry && !was_disabled)
            observer->on_entry(observer->context, &tracee->call);
    /* A leader's death is not reported until its other threads have ended. */
    if (tracee->is_exiting)
        tracee_on_death(tracee, observers);
}

static void on_exit_stop(struct tracee *tracee, const struct observer_set *observers,
                         int64_t result)
{
    struct traced_call *call = &tracee->call;
    const bool is_sigreturn = syscall_is_sigreturn(call->abi, call->number);
    call->returned = true;
    call->exit_ns = clock_now_ns();
    call->result = call->abi != ABI_NATIVE ? (int32_t)result : result;
    tracee->handlers -= is_sigreturn && tracee->handlers;
    if (call->result == -EINTR) {
        call->resumed_error = is_sigreturn && tracee->has_interrupted ? EINTR : 0;
        tracee->has_interrupted = false;
    }
    if (is_prctl(call))
        read_name(tracee);
    tracee->is_suspended = !is_sigreturn && syscall_result_is_restart(call->result);
    if (!tracee->is_suspended)
        end_call(tracee, observers);
}

void tracee_on_syscall_stop(struct tracee *tracee, const struct observer_set *observers)
{
    struct __ptrace_syscall_info info = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof(info), &info) < 0)
        return; /* killed meanwhile */
    /* A filter's stop starts with the same fields, and may follow the entry of the same call. */
    const bool is_new =
        info.op == PTRACE_SYSCALL_INFO_SECCOMP && !tracee->in_call && !tracee->is_exiting;
    if (info.op == PTRACE_SYSCALL_INFO_ENTRY || is_new)
        on_entry(tracee, observers, &info);
    else if (info.op == PTRACE_SYSCALL_INFO_EXIT && tracee->in_call)
        on_exit_stop(tracee, observers, info.exit.rval);
}

static bool is_in_signal_set(const struct tracee *tracee, const char *key, int signal_number)
{
    AUTO_FREE char *set = proc_status_field(tracee->tid, key);
    return set && strtoull(set, NULL, 16) >> (signal_number - 1) & 1;
}

/* The kernel drops such a signal, unless the process is traced. */
bool tracee_ignores(const struct tracee *tracee, int signal_number)
{
    if (is_in_signal_set(tracee, "SigCgt:", signal_number))
        return false;
    return signal_number == SIGCHLD || signal_number == SIGCONT || signal_number == SIGURG ||
           signal_number == SIGWINCH || is_in_signal_set(tracee, "SigIgn:", signal_number);
}

void tracee_on_signal(struct tracee *tracee, const struct observer_set *observers,
                      int signal_number)
{
    if (!tracee->is_suspended || tracee_ignores(tracee, signal_number))
        return;
    tracee->has_interrupted = true;
    tracee->handlers += is_in_signal_set(tracee, "SigCgt:", signal_number);
    tracee->call.interrupted = tracee->call.number;
    end_call(tracee, observers);
}

void tracee_on_death(struct tracee *tracee, const struct observer_set *observers)
{
    if (!tracee->in_call)
        return;
    tracee->call.returned = false;
    tracee->call.result = 0;
    tracee->call.exit_ns = clock_now_ns();
    end_call(tracee, observers);
}
