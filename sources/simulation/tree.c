#include "sources/simulation/tree.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/inotify.h>

#include "sources/simulation/scratch.h"
#include "sources/simulation/valgrind.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

/* Each is followed by "PID-by-USER-on-HOST". */
#define FROM_PIPE VALGRIND_PIPE_PREFIX "-to-vgdb-from-"
#define TO_PIPE VALGRIND_PIPE_PREFIX "-from-vgdb-to-"
#define SHARED_FILE VALGRIND_PIPE_PREFIX "-shared-mem-vgdb-"

#define EVENTS_AT_ONCE 64

static int refuse_watch(struct error *err)
{
    return error_system(err, errno, "cannot watch for the processes under valgrind");
}

int tree_init(struct tree *tree, note_list *notes, struct profile_visitor visitor,
              struct error *err)
{
    *tree = (struct tree){
        .poll_fd = epoll_create1(EPOLL_CLOEXEC), .watch = -1, .notes = notes, .visitor = visitor};
    return tree->poll_fd < 0 ? refuse_watch(err) : 0;
}

/* `process` is NO_INDEX for the watch on the directory. */
static int add_to_poll(const struct tree *tree, int fd, uint32_t process)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u32 = process};
    return epoll_ctl(tree->poll_fd, EPOLL_CTL_ADD, fd, &event);
}

int tree_begin(struct tree *tree, struct error *err)
{
    TRY(scratch_make(&tree->directory, err));
    AUTO_FREE char *pipes = xasprintf("%s/" VALGRIND_PIPES, tree->directory);
    tree->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (tree->watch < 0 || inotify_add_watch(tree->watch, pipes, IN_CREATE) < 0 ||
        add_to_poll(tree, tree->watch, NO_INDEX) < 0)
        return refuse_watch(err);
    return 0;
}

void tree_add_loss(struct tree *tree, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *cause = xvasprintf(format, args);
    va_end(args);
    AUTO_FREE char *text = xasprintf("the simulated counts are partial: %s", cause);
    note_add(tree->notes, NOTE_LOST, 0, "%s", text);
    if (!tree->loss)
        tree->loss = xstrdup(text);
}

static char *pipe_path(const struct tree *tree, const char *kind, const char *name)
{
    return xasprintf("%s/" VALGRIND_PIPES "/%s%s", tree->directory, kind, name);
}

static void remove_pipes(const struct tree *tree, struct simulated_process *process)
{
    static const char *const kinds[] = {FROM_PIPE, TO_PIPE, SHARED_FILE};
    for (size_t i = 0; process->pipe_name && i < ARRAY_SIZE(kinds); i++) {
        AUTO_FREE char *path = pipe_path(tree, kinds[i], process->pipe_name);
        unlink(path);
    }
    free(process->pipe_name);
    process->pipe_name = NULL;
}

/* The dump at the exit is "dump.PID", which is empty until then. Those before are "dump.PID.N". */
static void read_dump(struct tree *tree, uint32_t index, const char *name, bool is_last)
{
    struct simulated_process *process = &tree->processes.items[index];
    AUTO_FREE char *path = xasprintf("%s/%s", tree->directory, name);
    struct stat status;
    if (is_last && (stat(path, &status) < 0 || !status.st_size))
        return;
    FILE *file = fopen(path, "re");
    tree->reading = index;
    *(is_last ? &process->has_exited : &process->has_dumped) = true;
    if (!file || !profile_read(file, &tree->visitor))
        tree_add_loss(tree, "valgrind could not write all those of %s; is TMPDIR full?",
                      process->name);
    if (file)
        fclose(file);
    unlink(path);
}

static void read_dumps(struct tree *tree, uint32_t index)
{
    AUTO_FREE char *last = xasprintf(VALGRIND_DUMP "%d", tree->processes.items[index].pid);
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", tree->directory);
    VEC_EACH (name, &names) {
        const char *rest = text_starts_with(*name, last) ? *name + strlen(last) : "-";
        if (*rest == '\0' || *rest == '.')
            read_dump(tree, index, *name, *rest == '\0');
    }
}

static void read_log(struct tree *tree, const struct simulated_process *process)
{
    AUTO(valgrind_log_free) struct valgrind_log log = valgrind_read_log(process->log);
    if (log.refused_program)
        tree_add_loss(tree,
                      "%s did not run, as valgrind refuses a program that is set-user-ID, "
                      "set-group-ID or has capabilities",
                      log.refused_program);
    if (log.unknown_instruction && log.died_of_sigill)
        tree_add_loss(tree,
                      "valgrind ended %s for an instruction that it does not know, at %s; "
                      "build it for an older CPU",
                      process->name, log.unknown_instruction);
    if (log.complaint && !process->has_exited)
        tree_add_loss(tree, "valgrind gave up on %s: %s", process->name, log.complaint);
    if (log.unknown_syscall)
        note_add(tree->notes, NOTE_WARNING, 0,
                 "valgrind does not know syscall %s and made it fail, so %s may have taken "
                 "another path than it does natively",
                 log.unknown_syscall, process->name);
}

static void disconnect(struct simulated_process *process)
{
    gdbserver_close(&process->server);
    close_fd(&process->log);
}

/* It has exited, or made an exec. */
static void end_program(struct tree *tree, uint32_t index)
{
    struct simulated_process *process = &tree->processes.items[index];
    if (process->server.has_answered && !process->server.is_zeroed)
        tree_add_loss(tree, "valgrind did not reset those of %s at its start", process->name);
    read_dumps(tree, index);
    read_log(tree, process);
    disconnect(process);
}

static uint32_t find_process(const struct tree *tree, pid_t pid)
{
    const uint32_t number = key_index_find(&tree->pids, &pid, sizeof(pid));
    return number == NO_INDEX ? NO_INDEX : tree->latest.items[number];
}

static uint32_t add_process(struct tree *tree, pid_t pid)
{
    uint64_t fields[PROC_STAT_FIELDS] = {0};
    proc_read_stat(pid, false, fields);
    const uint32_t parent = find_process(tree, (pid_t)fields[PROC_PARENT]);
    const uint32_t earlier = find_process(tree, pid);
    const struct simulated_process process = {
        .pid = pid,
        .life = earlier == NO_INDEX ? 0 : tree->processes.items[earlier].life + 1,
        .name = xstrdup(parent == NO_INDEX ? "(forked)" : tree->processes.items[parent].name),
    };
    *VEC_PUSH(&tree->processes) = process;
    const uint32_t number = key_index_add(&tree->pids, &pid, sizeof(pid));
    VEC_RESIZE(&tree->latest, key_index_count(&tree->pids));
    return tree->latest.items[number] = (uint32_t)tree->processes.length - 1;
}

/* The process with this pid, which has either made an exec or is new. */
static uint32_t begin_program(struct tree *tree, pid_t pid)
{
    /* Unlinked, the log outlasts the next exec, which would empty it. */
    AUTO_FREE char *path = xasprintf("%s/" VALGRIND_LOG "%d", tree->directory, pid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    AUTO(valgrind_log_free) struct valgrind_log log = valgrind_read_log(fd);
    uint32_t index = find_process(tree, pid);
    if (index != NO_INDEX && tree->processes.items[index].server.from >= 0)
        end_program(tree, index);
    if (index == NO_INDEX || tree->processes.items[index].has_exited || !log.program)
        index = add_process(tree, pid);
    else if (!tree->processes.items[index].has_dumped)
        tree_add_loss(tree,
                      "what %s did before its exec is missing, as it did not go through a "
                      "function named execve; is it static and stripped?",
                      tree->processes.items[index].name);
    struct simulated_process *process = &tree->processes.items[index];
    process->has_dumped = false;
    process->log = fd;
    if (log.program) {
        free(process->name);
        process->name = xstrdup(log.program);
    }
    return index;
}

static int connect_process(struct tree *tree, const char *pipe_name, struct error *err)
{
    const pid_t pid = (pid_t)strtol(pipe_name, NULL, 10);
    const uint32_t known = find_process(tree, pid);
    AUTO_FREE char *from = pipe_path(tree, FROM_PIPE, pipe_name);
    AUTO_FREE char *to = pipe_path(tree, TO_PIPE, pipe_name);
    if ((known != NO_INDEX && tree->processes.items[known].pipe_name) || !file_exists("%s", to))
        return 0;
    const uint32_t index = begin_program(tree, pid);
    struct simulated_process *process = &tree->processes.items[index];
    process->pipe_name = xstrdup(pipe_name);
    if (gdbserver_connect(&process->server, from, to) < 0 ||
        add_to_poll(tree, process->server.from, index) < 0)
        return error_system(err, errno, "cannot connect to valgrind in %s", process->name);
    return 0;
}

static int connect_new_processes(struct tree *tree, struct error *err)
{
    char events[4096];
    AUTO(string_list_free) string_list names = {0};
    while (read(tree->watch, events, sizeof(events)) > 0)
        continue;
    file_list_directory(&names, "%s/" VALGRIND_PIPES, tree->directory);
    VEC_EACH (name, &names)
        if (text_starts_with(*name, FROM_PIPE))
            TRY(connect_process(tree, *name + strlen(FROM_PIPE), err));
    return 0;
}

static void serve_process(struct tree *tree, uint32_t index)
{
    struct simulated_process *process = &tree->processes.items[index];
    /* It cannot exec before its next answer is read, so these names are still those of its FIFOs.
     */
    remove_pipes(tree, process);
    if (!gdbserver_serve(&process->server))
        end_program(tree, index);
}

/* Returns how many descriptors were ready. */
static int serve_ready(struct tree *tree, struct error *err)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    const int count = epoll_wait(tree->poll_fd, events, EVENTS_AT_ONCE, 0);
    bool has_new_files = false;
    for (int i = 0; i < count; i++) {
        if (events[i].data.u32 == NO_INDEX)
            has_new_files = true;
        else
            serve_process(tree, events[i].data.u32);
    }
    if (has_new_files)
        TRY(connect_new_processes(tree, err));
    return count < 0 ? 0 : count;
}

int tree_serve(struct tree *tree, struct error *err)
{
    TRY(serve_ready(tree, err));
    return 0;
}

static void note_missing_dump(struct tree *tree, const struct simulated_process *process)
{
    if (process->server.from >= 0)
        tree_add_loss(tree,
                      "%s had not ended, and can start no more processes; "
                      "--wait-descendants waits for it",
                      process->name);
    else if (scratch_is_full(tree->directory))
        tree_add_loss(tree, "valgrind had no room in TMPDIR for those of %s", process->name);
    else
        tree_add_loss(tree,
                      "%s left none, as when a process gets SIGKILL, changes its user, or is "
                      "in the middle of an exec at the end",
                      process->name);
}

/* A new process that could not make its FIFOs, or came too late, has left only its log. */
static void note_unseen_processes(struct tree *tree)
{
    AUTO(string_list_free) string_list names = {0};
    file_list_directory(&names, "%s", tree->directory);
    VEC_EACH (name, &names)
        if (text_starts_with(*name, VALGRIND_LOG) && !strstr(*name, ".core."))
            tree_add_loss(tree, "valgrind had yet to start a process, or failed to");
}

int tree_finish(struct tree *tree, struct error *err)
{
    int ready = 0;
    do
        TRY(ready = serve_ready(tree, err));
    while (ready == EVENTS_AT_ONCE);
    VEC_EACH (process, &tree->processes)
        if (!process->has_exited)
            note_missing_dump(tree, process);
    if (tree->processes.length && !tree->loss)
        note_unseen_processes(tree);
    return 0;
}

void tree_free(struct tree *tree)
{
    scratch_remove(&tree->directory);
    close_fd(&tree->watch);
    VEC_EACH (process, &tree->processes) {
        disconnect(process);
        free(process->name);
        free(process->pipe_name);
    }
    VEC_FREE(&tree->processes);
    VEC_FREE(&tree->latest);
    key_index_free(&tree->pids);
    free(tree->loss);
    tree->loss = NULL;
}
