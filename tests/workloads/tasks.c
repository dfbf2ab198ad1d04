/* tasks.c - processes in unusual states: tasks MODE [ARGUMENT...] */
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

static void wait_for_file(const char *path)
{
    while (access(path, F_OK) != 0)
        usleep(5000);
}

static void announce(pid_t pid)
{
    printf("%d\n", pid);
    fflush(stdout);
}

static void *idle(void *unused)
{
    pause();
    return NULL;
}

/* Once a file exists the first thread exits, and a second lives on. */
static int lose_leader(char **args)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, idle, NULL) != 0)
        return 1;
    announce(getpid());
    wait_for_file(args[0]);
    return (int)syscall(SYS_exit, 0);
}

static void *exit_on_cue(void *path)
{
    announce(gettid());
    wait_for_file(path);
    return NULL;
}

/* Once a file exists the second thread exits, and the first lives on. */
static int lose_thread(char **args)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, exit_on_cue, args[0]) != 0 || pause();
}

/* Once a file exists a child exits, and is never reaped. */
static int leave_zombie(char **args)
{
    if (fork() != 0)
        return pause();
    exit_on_cue(args[0]);
    return 0;
}

/* Run a command as nobody with one capability, given by its number. */
static int run_capable(char **args)
{
    const long capability = strtol(args[0], NULL, 10);
    const __u32 bit = CAP_TO_MASK(capability);
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    sets[CAP_TO_INDEX(capability)] = (struct __user_cap_data_struct){bit, bit, bit};
    if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0 &&
        syscall(SYS_capset, &header, sets) == 0 &&
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0)
        execvp(args[1], args + 1);
    perror("tasks capable");
    return 1;
}

/* Succeed if perf_event_open lets this process count "user", "kernel" or "cpus". */
static int may_count(char **args)
{
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = strcmp(args[0], "user") == 0,
    };
    return syscall(SYS_perf_event_open, &attr, strcmp(args[0], "cpus") == 0 ? -1 : 0, 0, -1, 0) < 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(char **args);
    } modes[] = {
        {"leader", lose_leader},  {"thread", lose_thread},  {"zombie", leave_zombie},
        {"capable", run_capable}, {"may-count", may_count},
    };
    for (size_t i = 0; argc > 2 && i < sizeof(modes) / sizeof(modes[0]); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            return modes[i].run(argv + 2);
    fputs("usage: tasks MODE ARGUMENT...\n", stderr);
    return 2;
}
