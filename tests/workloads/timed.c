/* timed.c - functions that sleep for known times, and static probes: timed MODE */
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT: the header's own switch */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <time.h>

#define KEPT __attribute__((noinline))

int recurse(int depth);
void leave(int how);
void dotted(void) __asm__("\"dotted.time\"");

unsigned short shop_sale_semaphore __attribute__((section(".probes")));
static jmp_buf landing;
static long long measured_ns;

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

/* Sleeps once, at the bottom. */
KEPT int recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    if (!depth)
        nap();
    int below = depth ? recurse(depth - 1) : 0;
    __asm__ volatile("" : "+r"(below));
    return below + 1;
}

KEPT void leave(int how)
{
    nap();
    if (how == 1)
        longjmp(landing, 1);
    if (how == 2)
        exit(0);
}

KEPT void dotted(void)
{
    __asm__ volatile("nop");
}

static void *recurse_thrice(void *unused)
{
    static volatile int depth = 100;
    for (int i = 0; i < 3; i++) {
        const long long start = now_ns();
        recurse(depth);
        __atomic_fetch_add(&measured_ns, now_ns() - start, __ATOMIC_RELAXED);
    }
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, recurse_thrice, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%lld\n", measured_ns);
}

static void use_strings(const char *text, long count)
{
    size_t (*volatile measure)(const char *) = strlen;
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    char room[4];
    for (long i = 0; i < count; i++)
        copy(room, text, measure(text) > 0);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "threads") == 0)
        run_threads();
    if (strcmp(mode, "exit") == 0)
        leave(2);
    if (strcmp(mode, "longjmp") == 0) {
        if (!setjmp(landing))
            leave(1);
        leave(0);
        leave(0);
    }
    if (strcmp(mode, "strings") == 0 && argc > 2)
        use_strings(mode, strtol(argv[2], NULL, 10));
    dotted();
    for (int i = 0; i < 7; i++)
        if (*(volatile unsigned short *)&shop_sale_semaphore)
            STAP_PROBE1(shop, sale, i);
    return 0;
}
