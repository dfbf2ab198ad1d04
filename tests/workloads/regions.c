/* regions.c - marked programs with known counts: regions MODE [NUMBER] */
#include <cstat/region.h>

#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#define PAGES 100

static long number = 10;
static char **arguments;

static void fault(const char *name, size_t pages)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    cstat_begin(name);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    cstat_end(name);
    munmap((void *)memory, pages * page);
}

static void faults(void)
{
    for (long i = 0; i < number; i++)
        fault("faults", PAGES);
}

static void nested(void)
{
    fault("alone", PAGES);
    CSTAT_REGION("outer");
    for (int i = 0; i < 50; i++) {
        char name[16] = "inner";
        name[4] = i % 2 ? 'r' : 'R';
        fault(name, PAGES);
    }
    faults();
}

static void *run_faults(void *unused)
{
    faults();
    return unused;
}

static void threads(void)
{
    pthread_t all[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, run_faults, NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

/* More, one after another, than a process may have descriptors. */
static void many_threads(void)
{
    const long count = number;
    number = 1;
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_faults, NULL);
        pthread_join(thread, NULL);
    }
}

/* Itself, a forked child, and one that is executed with no descriptor left. */
static void children(void)
{
    faults();
    if (fork() == 0) {
        faults();
        for (int fd = 3; fd < 1024; fd++)
            close(fd);
        execl("/proc/self/exe", arguments[0], "faults", (char *)NULL);
        _exit(1);
    }
    wait(NULL);
}

static void closes(void)
{
    fault("before", PAGES);
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    fault("after", PAGES);
}

static void unbalanced(void)
{
    faults();
    cstat_end("stray");
    cstat_begin("outer");
    cstat_begin("abandoned");
    cstat_end("outer");
    cstat_begin("open");
}

static void unended(void)
{
    faults();
    cstat_begin("faults");
}

static void killed(void)
{
    CSTAT_REGION("outer");
    faults();
    raise(SIGKILL);
}

static void names(void)
{
    for (long i = 0; i < number; i++) {
        char name[32];
        snprintf(name, sizeof(name), "name%ld", i);
        CSTAT_REGION(name);
    }
}

static void empty(void)
{
    for (long i = 0; i < number; i++) {
        cstat_begin("empty");
        __asm__ volatile("" ::: "memory");
        cstat_end("empty");
    }
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints for each entry a time from just inside its marks, and one from just outside. */
static void sleeps(void)
{
    cstat_begin("set-up");
    cstat_end("set-up");
    for (long i = 0; i < number; i++) {
        const long long before = now_ns();
        cstat_begin("sleep");
        const long long start = now_ns();
        nanosleep(&(struct timespec){.tv_nsec = i % 20 == 7 ? 20000000 : 1000000}, NULL);
        const long long end = now_ns();
        cstat_end("sleep");
        printf("%lld %lld\n", end - start, now_ns() - before);
    }
}

/* Two instructions a turn. */
static void loop(void)
{
    for (int i = 0; i < 10; i++) {
        long turns = number;
        cstat_begin("loop");
#ifdef __aarch64__
        __asm__ volatile("1: subs %0, %0, 1\n bne 1b" : "+r"(turns) : : "cc");
#else
        while (--turns)
            __asm__ volatile("");
#endif
        cstat_end("loop");
    }
}

static void scribble(void)
{
    faults();
    memset(cstat_marks_1_.memory, 0xa5, cstat_marks_1_.memory->used);
    _exit(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        {"faults", faults},     {"nested", nested},         {"threads", threads},
        {"children", children}, {"closes", closes},         {"killed", killed},
        {"names", names},       {"empty", empty},           {"sleeps", sleeps},
        {"loop", loop},         {"unbalanced", unbalanced}, {"many-threads", many_threads},
        {"scribble", scribble}, {"unended", unended},
    };
    arguments = argv;
    if (argc > 2)
        number = strtol(argv[2], NULL, 10);
    for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(modes[0]); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
