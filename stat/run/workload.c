/* workload.c - the life of one launched command. All reaping happens here. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "stat/run/internal.h"
#include "util/clock.h"
#include "util/file.h"

#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127
#define WAITS_AT_ONCE 64

static const char *program_of(const struct workload *workload)
{
    return workload->runner->commands.items[workload->command].argv[0];
}

static void set_pid(struct workload *workload, pid_t pid)
{
    struct target *target = &workload->runner->config->target;
    workload->pid = target->launched.tid = pid;
    target->program = program_of(workload);
    target->launcher = workload->runner->launcher.pid;
    snprintf(target->launched.comm, COMM_SIZE, "%s", basename(target->program));
}

int workload_prepare(struct workload *workload, struct error *err)
{
    struct runner *runner = workload->runner;
    if (!runner->user_commands)
        return sources_attach(&runner->sources, 0, err);
    children_begin_run(&runner->children);
    if (runner->config->target.kind == TARGET_COMMAND)
        scope_forget_tasks(&runner->config->scopes);
    if (!runner->sources.needs_held_child)
        return sources_attach(&runner->sources, runner->launcher.pid, err);

    pid_t pid = 0;
    TRY(launcher_spawn_held(&runner->launcher, workload->command, &pid, err));
    set_pid(workload, pid);
    workload->is_alive = workload->is_launching = true;
    const int result = sources_attach(&runner->sources, pid, err);
    if (result < 0)
        kill(pid, SIGKILL);
    return result;
}

/* A command that cannot be run is left unwrapped, so that its exec fails in the usual way. */
static int choose_wrapper(struct workload *workload, struct error *err)
{
    struct runner *runner = workload->runner;
    char *wrapper = runner->launcher.wrapper;
    *wrapper = '\0';
    VEC_EACH (source, &runner->sources.open) {
        const struct buffer *words = &source->wrapper;
        if (!words->length || !program_can_run(program_of(workload)))
            continue;
        if (words->length >= LAUNCHER_WRAPPER_SIZE)
            return error_set(err, ENAMETOOLONG, "the paths in the options of %s are too long",
                             words->data);
        memcpy(wrapper, words->data, words->length);
        wrapper[words->length] = '\0';
    }
    return 0;
}

static const struct buffer *filter_of(const struct workload *workload)
{
    const struct source *waiter = workload->runner->sources.waiter;
    return waiter && waiter->filter.length ? &waiter->filter : NULL;
}

int workload_start(struct workload *workload, struct error *err)
{
    const struct launcher *launcher = &workload->runner->launcher;
    TRY(choose_wrapper(workload, err));
    TRY(workload->pid ? launcher_release(launcher, filter_of(workload), err)
                      : launcher_spawn(launcher, workload->command, err));
    workload->is_alive = workload->is_launching = true;
    return 0;
}

static int refuse_exec(struct workload *workload, int code, struct error *err)
{
    struct outcome *outcome = &workload->runner->outcome;
    const char *program = program_of(workload);
    outcome->exec_failed = true;
    outcome->exit_status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    if (code == ENOENT && !strchr(program, '/'))
        return error_set(err, code, "%s: command not found", program);
    error_format(err, code, true, "cannot run %s", program);
    if (code == ENOENT && access(program, F_OK) == 0)
        return error_hint(err,
                          "the file exists, so its interpreter is missing: see its first line");
    return error_result(err);
}

static void record_exit(struct workload *workload, int status)
{
    workload->is_alive = false;
    workload->kill_at_ns = 0;
    if (workload->was_ended)
        return;
    workload->exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    workload->exit.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void reap(struct workload *workload)
{
    struct runner *runner = workload->runner;
    struct source *waiter = runner->sources.waiter;
    for (int taken = 0; taken < WAITS_AT_ONCE; taken++) {
        int status = 0;
        struct rusage usage;
        const pid_t pid = waiter ? waiter->ops->wait(waiter, &status, &usage)
                                 : wait4(-1, &status, WNOHANG | __WALL, &usage);
        if (pid <= 0)
            return;
        const bool is_foreign = sources_take_wait(&runner->sources, pid, status);
        if (WIFSTOPPED(status))
            continue;
        if (pid == workload->pid)
            record_exit(workload, status);
        if (pid == workload->pid || (!is_foreign && children_is_orphan(&runner->children, pid)))
            children_add_usage(&workload->usage, &usage);
    }
    /* Children may keep exiting. Come back for the rest once the deadlines are checked. */
    raise(SIGCHLD);
}

/* A filter may stop the command at its exec, and the launcher answers only after that. */
static void serve_until_exec(struct workload *workload)
{
    struct pollfd launcher = {.fd = workload->runner->launcher.socket, .events = POLLIN};
    while (filter_of(workload) && poll(&launcher, 1, 1) <= 0)
        reap(workload);
}

int workload_settle(struct workload *workload, struct error *err)
{
    if (!workload->is_launching)
        return 0;
    struct launch launch;
    workload->is_launching = false;
    serve_until_exec(workload);
    const int result = launcher_collect(&workload->runner->launcher, &launch, err);
    if (result < 0) {
        workload->is_alive &= workload->pid != 0;
        return result;
    }
    set_pid(workload, launch.pid);
    workload->start_ns = launch.start_ns;
    if (launch.filter_error)
        return error_system(err, launch.filter_error, "cannot put a seccomp filter on the command");
    return launch.error ? refuse_exec(workload, launch.error, err) : 0;
}

/* A stopped command would leave the signal pending, and cstat waiting for ever. */
bool workload_signal(const struct workload *workload, int signal_number)
{
    if (kill(workload->pid, signal_number) < 0)
        return false;
    kill(workload->pid, SIGCONT);
    return true;
}

static bool ask_to_end(const struct workload *workload, int signal_number)
{
    if (workload_signal(workload, signal_number))
        return true;
    note_add(&workload->runner->config->notes, NOTE_WARNING, 0,
             "cstat may not signal the command, which has changed its user, and so waited for it");
    return false;
}

int workload_take_signals(struct workload *workload, struct error *err)
{
    struct runner *runner = workload->runner;
    const struct arrived_signals arrived = runner_take_signals(runner);
    const int result = workload->pid ? 0 : workload_settle(workload, err);
    workload->exit.was_interrupted |= arrived.interrupt && workload->is_alive;
    if (arrived.child)
        reap(workload);
    if (arrived.interrupt)
        runner->outcome.interrupt = arrived.interrupt;
    if (arrived.forward && workload->is_alive)
        ask_to_end(workload, arrived.interrupt);
    for (size_t i = 0; i < ARRAY_SIZE(arrived.for_command); i++)
        if (arrived.for_command[i])
            launcher_relay(&runner->launcher, workload->is_alive ? workload->pid : 0,
                           arrived.for_command[i]);
    return result;
}

void workload_terminate(struct workload *workload)
{
    struct error ignored;
    if (!workload->pid)
        workload_settle(workload, &ignored);
    if (!workload->is_alive || workload->was_ended || !ask_to_end(workload, SIGTERM))
        return;
    workload->was_ended = true;
    workload->kill_at_ns = clock_now_ns() + WORKLOAD_GRACE_NS;
}

void workload_kill_if_due(struct workload *workload, uint64_t now)
{
    if (workload->kill_at_ns && now >= workload->kill_at_ns) {
        workload->kill_at_ns = 0;
        kill(workload->pid, SIGKILL);
    }
}

int workload_wait(struct workload *workload, struct error *err)
{
    enum { GRACE_CHECK_MS = 100 };
    int result = 0;
    while (workload->is_alive) {
        struct pollfd signals = {.fd = workload->runner->signal_fd, .events = POLLIN};
        poll(&signals, 1, workload->kill_at_ns ? GRACE_CHECK_MS : -1);
        const int taken = workload_take_signals(workload, err);
        result = result ? result : taken;
        workload_kill_if_due(workload, clock_now_ns());
    }
    return result ? result : workload_settle(workload, err);
}
