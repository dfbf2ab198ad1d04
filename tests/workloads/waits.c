/* Trees of processes and threads whose work, memory and waits are known.
 *
 *     waits spin MS [THREADS]   each thread uses MS of CPU time
 *     waits share MS            two spinners on one CPU
 *     waits sleep MS            sleep, beside an idle pool of threads
 *     waits fsync MS            write and sync a file in the working directory
 *     waits lock MS [fair]      two threads that each hold one mutex for MS in all
 *     waits tail MS             two threads use MS each, then one uses twice that beside them, idle
 *     waits life MS             spin, then sleep; prints its lifetime in ns
 *     waits faults N threads|processes   the Ith of N, named touch-I, touches I x 100 pages
 *     waits memory MB overlap|turns      four children of MB each
 *     waits storm N             N children, in waves of 500 that exit at once
 *     waits execs N             fork and exec true, N times
 *     waits vfork MS            a child sleeps for MS before it lets its parent go on
 *     waits swell MB            touch MB, then exec true
 *     waits reexec              a second thread makes an exec */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000L
#define MOST_THREADS 64

static long amount;
static const char *variant = "";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
/* In an emulator one thread can finish before a tracer has let the next be born. */
static pthread_barrier_t all_born;

static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void use_cpu(long ms)
{
    const long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * MS;
    while (now(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

static void run_threads(long count, void *(*body)(void *))
{
    pthread_t threads[MOST_THREADS];
    static long numbers[MOST_THREADS];
    pthread_barrier_init(&all_born, NULL, (unsigned)count);
    for (long i = 0; i < count; i++) {
        numbers[i] = i + 1;
        pthread_create(&threads[i], NULL, body, &numbers[i]);
    }
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void reap_all(void)
{
    while (wait(NULL) > 0)
        continue;
}

static void *spinner(void *unused)
{
    prctl(PR_SET_NAME, "spinner");
    pthread_barrier_wait(&all_born);
    use_cpu(amount);
    return NULL;
}

static void spin(void)
{
    run_threads(*variant ? strtol(variant, NULL, 10) : 1, spinner);
}

static void share(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    run_threads(2, spinner);
}

static void *idler(void *unused)
{
    prctl(PR_SET_NAME, "idler");
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void doze(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 5);
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, idler, NULL);
    usleep((useconds_t)amount * 1000);
}

static void sync_often(void)
{
    static char block[1 << 16];
    const int fd = open("synced", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (const long end = now(CLOCK_MONOTONIC) + amount * MS; now(CLOCK_MONOTONIC) < end;)
        if (write(fd, block, sizeof(block)) < 0 || fsync(fd) < 0)
            exit(1);
    unlink("synced");
}

static void *locker(void *unused)
{
    prctl(PR_SET_NAME, "locker");
    for (long i = 0; i < amount / 2; i++) {
        pthread_mutex_lock(&lock);
        use_cpu(2);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

/* An emulator runs its CPUs one at a time, so with a plain mutex one thread can do all its work
 * before the other has asked for it. */
static void *fair_locker(void *number)
{
    static pthread_cond_t passed = PTHREAD_COND_INITIALIZER;
    static long next = 1;
    prctl(PR_SET_NAME, "locker");
    pthread_mutex_lock(&lock);
    for (long i = 0; i < amount / 2; i++) {
        while (next != *(long *)number)
            pthread_cond_wait(&passed, &lock);
        use_cpu(2);
        next = 3 - next;
        pthread_cond_signal(&passed);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void contend(void)
{
    run_threads(2, strcmp(variant, "fair") == 0 ? fair_locker : locker);
}

static void *worker(void *unused)
{
    prctl(PR_SET_NAME, "worker");
    pthread_barrier_wait(&all_born);
    use_cpu(amount);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void tail(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 3);
    pthread_barrier_init(&all_born, NULL, 2);
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, worker, NULL);
    pthread_barrier_wait(&barrier);
    use_cpu(2 * amount);
}

static void *liver(void *unused)
{
    const long start = now(CLOCK_MONOTONIC);
    prctl(PR_SET_NAME, "liver");
    use_cpu(amount);
    usleep((useconds_t)amount * 1000);
    printf("%ld\n", now(CLOCK_MONOTONIC) - start);
    return NULL;
}

static void life(void)
{
    run_threads(1, liver);
}

static void touch_pages(size_t pages)
{
    const size_t size = (size_t)getpagesize();
    char *memory =
        mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * size] = 1;
}

static void *toucher(void *number)
{
    char name[32];
    snprintf(name, sizeof(name), "touch-%ld", *(long *)number);
    prctl(PR_SET_NAME, name);
    for (long i = 0; i < *(long *)number * 10; i++) {
        touch_pages(10);
        getppid();
        if (i % 10 == 0)
            sched_yield();
    }
    return NULL;
}

static void faults(void)
{
    if (strcmp(variant, "threads") == 0)
        run_threads(amount, toucher);
    for (long i = 1; strcmp(variant, "processes") == 0 && i <= amount; i++)
        if (fork() == 0)
            _exit(toucher(&i) != NULL);
    reap_all();
}

/* Each child says when it has its memory, and holds it until the gate is closed. */
static void hold_memory(int children)
{
    int ready[2], gate[2];
    char byte = 0;
    if (pipe(ready) < 0 || pipe(gate) < 0)
        exit(1);
    for (int i = 0; i < children; i++) {
        if (fork() == 0) {
            close(gate[1]);
            touch_pages(((size_t)amount << 20) / (size_t)getpagesize());
            _exit(write(ready[1], &byte, 1) != 1 || read(gate[0], &byte, 1) != 0);
        }
        if (read(ready[0], &byte, 1) != 1)
            exit(1);
    }
    usleep(children > 1 ? 400000 : 50000);
    close(gate[1]);
    reap_all();
}

static void memory(void)
{
    const int at_once = strcmp(variant, "overlap") == 0 ? 4 : 1;
    for (int i = 0; i < 4 / at_once; i++)
        hold_memory(at_once);
}

static void storm(void)
{
    for (long left = amount; left > 0;) {
        int gate[2];
        char byte = 0;
        if (pipe(gate) < 0)
            exit(1);
        for (int i = 0; i < 500 && left > 0; i++, left--) {
            if (fork() == 0) {
                prctl(PR_SET_NAME, "drop");
                close(gate[1]);
                _exit(read(gate[0], &byte, 1) != 0);
            }
        }
        close(gate[0]);
        close(gate[1]);
        reap_all();
    }
}

static void execs(void)
{
    for (long i = 0; i < amount; i++) {
        if (fork() == 0)
            _exit(execl("/bin/true", "true", NULL));
        reap_all();
    }
}

static void *execer(void *unused)
{
    execl("/bin/sh", "sh", "-c", "exit 7", NULL);
    return NULL;
}

static void reexec(void)
{
    run_threads(1, execer);
}

static int nap(void *unused)
{
    return usleep((useconds_t)amount * 1000);
}

static void await_vfork(void)
{
    static char stack[1 << 16];
    clone(nap, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
    reap_all();
}

static void swell(void)
{
    touch_pages(((size_t)amount << 20) / (size_t)getpagesize());
    execl("/bin/true", "true", NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"spin", spin},         {"share", share}, {"sleep", doze},  {"fsync", sync_often},
                 {"lock", contend},      {"tail", tail},   {"life", life},   {"faults", faults},
                 {"memory", memory},     {"storm", storm}, {"execs", execs}, {"reexec", reexec},
                 {"vfork", await_vfork}, {"swell", swell}};
    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    variant = argc > 3 ? argv[3] : "";
    for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(*modes); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
