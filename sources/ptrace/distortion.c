/* distortion.c - say what tracing with ptrace does to the measurement. */
#include <limits.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "sources/ptrace/internal.h"
#include "sources/syscalls/names.h"
#include "util/file.h"
#include "util/text.h"

static const char *reason_of(const struct perf_stat_config *config)
{
    if (config->tracer->is_filtered)
        return TRACER_NOTE_START
            " twice in each chosen syscall, which inflates all times and "
            "context switches; a call that another seccomp filter refuses is not counted";
    return TRACER_NOTE_START " twice in each syscall, which inflates all times and context "
                             "switches; BPF (root, or CAP_BPF with CAP_PERFMON) does not";
}

static bool is_inflated_software(uint64_t config)
{
    return config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK ||
           config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS ||
           config == PERF_COUNT_SW_CGROUP_SWITCHES;
}

/* The program executes the same instructions; it only takes longer, with colder caches. */
static bool counts_user_instructions(const struct counter *counter)
{
    const uint32_t event = (uint32_t)counter->encoding.config[0];
    return counter_levels(counter) == MODIFIER_USER &&
           counter->encoding.type == PERF_TYPE_HARDWARE &&
           (event == PERF_COUNT_HW_INSTRUCTIONS || event == PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

static bool is_of_scheduler(const struct counter *counter)
{
    return text_starts_with(counter->name, "sched:") || text_starts_with(counter->name, "signal:");
}

bool distortion_counts_stops(const struct counter *counter)
{
    return is_of_scheduler(counter) && !text_starts_with(counter->name, "sched:sched_process_");
}

static bool is_inflated(const struct counter *counter)
{
    const struct event_encoding *encoding = &counter->encoding;
    switch (encoding->type) {
    case PERF_TYPE_SOFTWARE:
        return is_inflated_software(encoding->config[0]) || text_equal(encoding->unit, "ns");
    case PERF_TYPE_TRACEPOINT:
        return is_of_scheduler(counter);
    case PERF_TYPE_BREAKPOINT:
        return false;
    default:
        return !counts_user_instructions(counter);
    }
}

void distortion_mark(const struct perf_stat_config *config, struct counter *counter)
{
    counter_set_status(counter, COUNT_DISTORTED, "%s", reason_of(config));
}

void distortion_mark_counters(struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->status == COUNT_OK && is_inflated(counter))
            distortion_mark(config, counter);
    /* The elapsed time is inflated even if no counter is. */
    note_add(&config->notes, NOTE_INFO, 0, "%s", reason_of(config));
}

void distortion_check_privilege(struct perf_stat_config *config, pid_t pid)
{
    AUTO_FREE char *link = xasprintf("/proc/%d/exe", pid);
    char program[PATH_MAX] = "";
    if (geteuid() != 0 && program_adds_privilege(link) &&
        readlink(link, program, sizeof(program) - 1) > 0)
        note_add(&config->notes, NOTE_WARNING, 0,
                 "%s ran without its set-user-ID, set-group-ID or file capabilities, as it was "
                 "under ptrace",
                 program);
}

/* 0 for any other call. clone3 has its flags at the start of a struct. */
static uint64_t clone_flags(const struct traced_call *call)
{
    if (call->abi == ABI_NATIVE && call->number != SYS_clone && call->number != SYS_clone3)
        return 0;
    const char *name = syscall_name(call->abi, call->number);
    if (!text_equal(name, "clone3"))
        return text_equal(name, "clone") ? call->arguments[0] : 0;
    errno = 0;
    const long flags = ptrace(PTRACE_PEEKDATA, call->tid, (uintptr_t)call->arguments[0], NULL);
    return errno ? 0 : (uint64_t)flags;
}

/* The flag is left alone: a program that sets it goes on to trace that child, or be traced by it.
 */
void distortion_check_clone(struct perf_stat_config *config, const struct traced_call *call)
{
    if (config->options.inherit &&
        (clone_flags(call) & (CLONE_UNTRACED | CLONE_PTRACE)) == CLONE_UNTRACED)
        note_add(&config->notes, NOTE_LOST, 0,
                 "%s made a child with CLONE_UNTRACED, which ptrace cannot follow, so that child's "
                 "syscalls are missing%s; BPF would count them",
                 call->comm, config->tracer->is_filtered ? ", and the chosen ones fail" : "");
}

/* A lack of privilege needs no note of its own: the reason for the distortion names it. */
void distortion_note_fallback(struct perf_stat_config *config, struct error *bpf_failure)
{
    if (bpf_failure->code != EPERM || geteuid() == 0)
        note_add(&config->notes, NOTE_INFO, 0, "%s; ptrace was used", bpf_failure->what);
    *bpf_failure = (struct error){0};
}
