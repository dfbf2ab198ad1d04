/* work.c - workloads of known size: work MODE [NUMBER] [ARGUMENT...] */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int fault_pages(long pages, char **args)
{
    const size_t page = (size_t)getpagesize(), size = ((size_t)pages + 1) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[(size_t)i * page] = 1;
    return 0;
}

static long cpu_time_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

/* The thread's clock began before the exec, and so before any counter. */
static int spin(long milliseconds, char **args)
{
    const long end = cpu_time_ns() + milliseconds * 1000000;
    while (cpu_time_ns() < end)
        for (volatile int i = 0; i < 20000; i++)
            continue;
    return 0;
}

static int nap(long times, char **args)
{
    for (long i = 0; i < times; i++)
        usleep(1000);
    return 0;
}

static int leave_daemon(long pages, char **args)
{
    if (fork() == 0 && setsid() > 0 && close(3) <= 0 && usleep(300000) == 0)
        return fault_pages(pages, args);
    return 0;
}

/* Make perf_event_open fail with an errno, as a container does, and run the arguments. */
static int deny(long code, char **args)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)code),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof(filter) / sizeof(filter[0]), filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(args[0], args);
    return 1;
}

static int announce_and_wait(void)
{
    puts("ready");
    fflush(stdout);
    return pause();
}

static void *idle(void *unused)
{
    pause();
    return NULL;
}

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)128 * 1024);
    pthread_attr_setguardsize(&attributes, 0);
    if (pthread_create(&thread, &attributes, function, argument) != 0)
        exit(1);
    return thread;
}

/* Idle threads: first one for each name among the arguments, then unnamed ones. */
static int idle_threads(long unnamed, char **names)
{
    for (; *names; names++)
        pthread_setname_np(start_thread(idle, NULL), *names);
    for (long i = 0; i < unnamed; i++)
        start_thread(idle, NULL);
    return announce_and_wait();
}

static void *blink(void *unused)
{
    usleep(200);
    return NULL;
}

static void *churn_forever(void *unused)
{
    while (pthread_join(start_thread(blink, NULL), NULL) == 0)
        continue;
    return NULL;
}

static int churn(long makers, char **args)
{
    for (long i = 0; i < makers; i++)
        start_thread(churn_forever, NULL);
    return announce_and_wait();
}

static void *fault_on_cue(void *path)
{
    while (access(path, F_OK) != 0)
        usleep(50000);
    fault_pages(100, NULL);
    return NULL;
}

/* Start a thread every millisecond. Once a file exists, each faults 100 pages and all exit. */
static int births(long count, char **args)
{
    pthread_t *threads = calloc((size_t)count, sizeof(*threads));
    for (long i = 0; threads && i < count; i++) {
        threads[i] = start_thread(fault_on_cue, args[0]);
        usleep(1000);
    }
    for (long i = 0; threads && i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(long number, char **args);
    } modes[] = {
        {"faults", fault_pages},  {"spin", spin},     {"naps", nap},
        {"daemon", leave_daemon}, {"deny", deny},     {"threads", idle_threads},
        {"churn", churn},         {"births", births},
    };
    for (size_t i = 0; argc > 2 && i < sizeof(modes) / sizeof(modes[0]); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            return modes[i].run(strtol(argv[2], NULL, 10), argv + 3);
    fputs("usage: work MODE NUMBER [ARGUMENT...]\n", stderr);
    return 2;
}
