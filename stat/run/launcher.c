#include "stat/run/launcher.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "util/alloc.h"
#include "util/clock.h"

/* Large enough for malloc to map it, which leaves it untouched and so not resident. */
#define STACK_SIZE ((size_t)256 * 1024)

struct request {
    uint32_t command;
    uint32_t held;
    int32_t signal; /* if not 0, it is to be relayed to `pid`, and nothing is started */
    pid_t pid;
    uint32_t filter_size; /* of the message that follows a release */
    char variable[LAUNCHER_VARIABLE_SIZE];
    char wrapper[LAUNCHER_WRAPPER_SIZE];
};

/* The child shares the launcher's memory until its exec, and reports through this. */
struct child {
    const struct command *command;
    const sigset_t *signal_mask;
    int socket;
    bool held;
    char *wrapper;
    char **words; /* room for the wrapper's and the command's */
    struct launch launch;
};

/* The child runs on a stack that AddressSanitizer does not know. */
#define ON_CHILD_STACK __attribute__((no_sanitize("address")))

static bool send_message(int socket, const void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(send(socket, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool receive_message(int socket, void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(socket, message, size, 0)) == (ssize_t)size;
}

ON_CHILD_STACK static bool redirect_streams(const struct command *command)
{
    if (command->stdin_path) {
        const int fd = open(command->stdin_path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || dup2(fd, STDIN_FILENO) < 0)
            return false;
    }
    const int out = command->stdout_path ? open(command->stdout_path, O_WRONLY | O_CLOEXEC)
                                         : command->stdout_fd;
    return (!out || (out > 0 && dup2(out, STDOUT_FILENO) >= 0)) &&
           (!command->stderr_fd || dup2(command->stderr_fd, STDERR_FILENO) >= 0);
}

ON_CHILD_STACK static char *const *wrap_command(const struct child *child)
{
    char **next = child->words;
    if (!*child->wrapper)
        return child->command->argv;
    for (char *word = child->wrapper; *word; word += strlen(word) + 1)
        *next++ = word;
    for (char *const *word = child->command->argv; *word; word++)
        *next++ = *word;
    *next = NULL;
    return child->words;
}

/* Without CAP_SYS_ADMIN, the kernel takes a filter only from a process that can gain no privilege.
 */
ON_CHILD_STACK __attribute__((noinline)) static bool take_filter(int socket, uint32_t size)
{
    struct sock_filter code[BPF_MAXINSNS];
    const struct sock_fprog program = {(unsigned short)(size / sizeof(code[0])), code};
    const unsigned long flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return receive_message(socket, code, MIN(size, sizeof(code))) &&
           (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) == 0 ||
            (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
             syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) == 0));
}

ON_CHILD_STACK static int run_child(void *argument)
{
    struct child *child = argument;
    struct request release;
    if (child->held) {
        child->launch.pid = getpid();
        if (!send_message(child->socket, &child->launch, sizeof(child->launch)) ||
            !receive_message(child->socket, &release, sizeof(release)))
            return EXIT_CSTAT_FAILED;
        if (release.filter_size && !take_filter(child->socket, release.filter_size)) {
            child->launch.filter_error = errno;
            return EXIT_CSTAT_FAILED;
        }
        child->wrapper = release.wrapper;
        child->launch.start_ns = clock_now_ns();
    }
    if (redirect_streams(child->command)) {
        sigprocmask(SIG_SETMASK, child->signal_mask, NULL);
        char *const *words = wrap_command(child);
        execvp(words[0], words);
    }
    child->launch.error = errno;
    return EXIT_CSTAT_FAILED;
}

/* mpirun and Slurm signal a process group, or all processes one after another. The launcher blocks
 * every signal, so if it has this one pending, or gets it in a moment, so has the command. */
static void relay(const struct request *request)
{
    const struct timespec moment = {.tv_nsec = 100 * NS_PER_MS};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, request->signal);
    if (TEMP_FAILURE_RETRY(sigtimedwait(&set, NULL, &moment)) < 0 && request->pid > 0)
        kill(request->pid, request->signal);
}

_Noreturn static void serve(int socket, const struct command *commands, char *stack_top,
                            char **words, const sigset_t *signal_mask)
{
    struct request request;
    while (receive_message(socket, &request, sizeof(request))) {
        if (request.signal) {
            relay(&request);
            continue;
        }
        if (*request.variable)
            putenv(request.variable);
        struct child child = {
            .command = &commands[request.command],
            .signal_mask = signal_mask,
            .socket = socket,
            .held = request.held,
            .wrapper = request.wrapper,
            .words = words,
            .launch.start_ns = clock_now_ns(),
        };
        const int flags = CLONE_VM | CLONE_VFORK | CLONE_PARENT;
        child.launch.pid = clone(run_child, stack_top, flags, &child);
        if (child.launch.pid < 0)
            child.launch.error = errno;
        if (!send_message(socket, &child.launch, sizeof(child.launch)))
            break;
    }
    _exit(0);
}

/* execvp() copies the arguments to the stack to run a script without a #! line. */
static size_t stack_size(const struct command *commands, size_t count)
{
    size_t size = STACK_SIZE;
    for (size_t i = 0; i < count; i++)
        for (char *const *word = commands[i].argv; word && *word; word++)
            size += 2 * sizeof(char *);
    return size;
}

int launcher_start(struct launcher *launcher, const struct command *commands, size_t count,
                   struct error *err)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return error_system(err, errno, "cannot make a socket to start the command");
    AUTO_CLOSE int theirs = sockets[1];
    launcher->socket = sockets[0];
    const size_t size = stack_size(commands, count);
    AUTO_FREE char *stack = xreallocarray(NULL, size, 1);
    /* As large as the stack, it holds any command's words, and stays untouched unless it is used.
     */
    AUTO_FREE char **words = xreallocarray(NULL, size, 1);
    /* Born with all signals blocked, it cannot die of one that is sent to the process group. */
    sigset_t all, original;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &original);
    const pid_t pid = (pid_t)syscall(SYS_clone, LAUNCHER_EXIT_SIGNAL, NULL, NULL, NULL, NULL);
    if (pid == 0) {
        close(launcher->socket);
        serve(theirs, commands, stack + size, words, &original);
    }
    sigprocmask(SIG_SETMASK, &original, NULL);
    if (pid < 0) {
        error_format(err, errno, true, "cannot fork to start the command");
        close_fd(&launcher->socket);
        return error_result(err);
    }
    launcher->pid = pid;
    return 0;
}

void launcher_dismiss(struct launcher *launcher)
{
    if (launcher->pid)
        close_fd(&launcher->socket);
}

void launcher_stop(struct launcher *launcher)
{
    launcher_dismiss(launcher);
    if (launcher->pid)
        waitpid(launcher->pid, NULL, __WALL);
    launcher->pid = 0;
}

static int report_death(struct error *err)
{
    return error_set(err, ECHILD, "the process that starts the command was killed");
}

static int send_request(const struct launcher *launcher, struct request request, struct error *err)
{
    memcpy(request.variable, launcher->variable, sizeof(request.variable));
    memcpy(request.wrapper, launcher->wrapper, sizeof(request.wrapper));
    return send_message(launcher->socket, &request, sizeof(request)) ? 0 : report_death(err);
}

void launcher_relay(const struct launcher *launcher, pid_t pid, int signal_number)
{
    const struct request request = {.signal = signal_number, .pid = pid};
    if (launcher->pid)
        send_message(launcher->socket, &request, sizeof(request));
}

int launcher_spawn(const struct launcher *launcher, uint32_t command, struct error *err)
{
    return send_request(launcher, (struct request){.command = command}, err);
}

int launcher_spawn_held(const struct launcher *launcher, uint32_t command, pid_t *pid,
                        struct error *err)
{
    struct launch launch;
    TRY(send_request(launcher, (struct request){.command = command, .held = true}, err));
    TRY(launcher_collect(launcher, &launch, err));
    *pid = launch.pid;
    return 0;
}

int launcher_release(const struct launcher *launcher, const struct buffer *filter,
                     struct error *err)
{
    const uint32_t size = filter ? (uint32_t)filter->length : 0;
    TRY(send_request(launcher, (struct request){.filter_size = size}, err));
    return !size || send_message(launcher->socket, filter->data, size) ? 0 : report_death(err);
}

int launcher_collect(const struct launcher *launcher, struct launch *launch, struct error *err)
{
    if (!receive_message(launcher->socket, launch, sizeof(*launch)))
        return report_death(err);
    return launch->pid < 0 ? error_system(err, launch->error, "cannot fork the command") : 0;
}
