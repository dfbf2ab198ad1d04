/* attach.c - seize the threads of a running target. */
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "sources/ptrace/internal.h"
#include "util/proc.h"

int tracer_probe(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0 ? errno : 0);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

int attach_seize(const struct tracer *tracer, pid_t tid)
{
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC;
    if (tracer->is_filtered)
        options |= PTRACE_O_TRACESECCOMP;
    if (tracer->stops_at_exits)
        options |= PTRACE_O_TRACEEXIT;
    if (tracer->config->options.inherit)
        options |= PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    return ptrace(PTRACE_SEIZE, tid, NULL, options) < 0 ? errno : 0;
}

/* Returns 0 if the thread has ended, or is cstat's already as the child of a tracee. */
int attach_explain_refusal(pid_t tid, int code, struct error *err)
{
    AUTO_FREE char *field = proc_status_field(tid, "TracerPid:");
    const long other = field ? strtol(field, NULL, 10) : 0;
    if (proc_has_ended(tid) || other == getpid())
        return 0;
    if (other)
        return error_set(err, code, "cannot trace %d with ptrace: process %ld already does", tid,
                         other);
    error_format(err, code, true, "cannot trace %d with ptrace", tid);
    error_format_hint(err,
                      "it must be yours, and kernel.yama.ptrace_scope and seccomp must allow it;");
    return error_hint(err, "as root, or with CAP_BPF and CAP_PERFMON, cstat uses BPF instead");
}

/* Returns 1 if the thread is new. */
static int seize_running(struct tracer *tracer, pid_t tid, struct error *err)
{
    struct tracee *tracee = tracees_find(tracer, tid);
    if (tracee) {
        tracee->is_released = false;
        return 0;
    }
    tracee = tracees_find_or_add(tracer, tid);
    tracee_note_blocked_call(tracee);
    const int code = attach_seize(tracer, tid);
    if (code) {
        tracees_forget(tracer, tracee);
        return attach_explain_refusal(tid, code, err);
    }
    ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    tracee->is_attaching = true;
    tracer->attaching++;
    return 1;
}

/* Until a pass finds no thread that one not yet seized has made. */
int attach_to_target(struct tracer *tracer, struct error *err)
{
    AUTO(pid_list_free) pid_list tids = {0};
    for (int added = 1; added;) {
        added = 0;
        target_list_threads(&tracer->config->target, &tids);
        VEC_EACH (tid, &tids) {
            const int result = seize_running(tracer, *tid, err);
            TRY(result);
            added += result && tracer->config->options.inherit;
        }
    }
    return 0;
}

/* A thread that was in the middle of a clone when it was seized has made an untraced one. */
void attach_note_first_stop(struct tracer *tracer, struct tracee *tracee)
{
    struct error err;
    if (!tracee->is_attaching)
        return;
    tracee->is_attaching = false;
    if (--tracer->attaching == 0 && tracer->is_running && tracer->config->options.inherit &&
        attach_to_target(tracer, &err) < 0)
        note_add(&tracer->config->notes, NOTE_LOST, 0, "%s", err.what);
}
