/* counted.c - spend known numbers of instructions in threads, forks and execs.
 *
 *     counted STEP...
 *
 * N spins for N instructions in spin(). `fork`, `raw-fork`, `spawn` and `thread` run the
 * next step in a child and wait for it. `exec` and `raw-exec` hand the remaining steps to a new
 * program. `random` spins for a random number. `crash`, `unknown` and `kill` end badly. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two instructions a turn. */
__attribute__((noinline)) static void spin(unsigned long instructions)
{
    unsigned long turns = instructions / 2;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    while (turns--)
        __asm__ volatile("");
#endif
}

/* Valgrind has neither AVX-512 nor SVE. */
#if defined(__x86_64__)
#define UNKNOWN_INSTRUCTION "vpxord %zmm0, %zmm0, %zmm0"
#elif defined(__aarch64__)
#define UNKNOWN_INSTRUCTION ".inst 0x2518e3e0" /* ptrue p0.b */
#else
#define UNKNOWN_INSTRUCTION ".long 0"
#endif

/* By a child, since valgrind sees a signal coming that a process sends to itself. */
static void be_killed(void)
{
    const pid_t victim = getpid();
    if (fork() == 0)
        _exit(kill(victim, SIGKILL));
    pause();
}

static volatile unsigned long steps_taken;

__attribute__((noinline)) static void *take_step(void *word)
{
    unsigned short random_number = 0;
    steps_taken++;
    if (strcmp(word, "crash") == 0)
        raise(SIGSEGV);
    else if (strcmp(word, "kill") == 0)
        be_killed();
    else if (strcmp(word, "unknown") == 0)
        __asm__ volatile(UNKNOWN_INSTRUCTION);
    else if (strcmp(word, "random") == 0 && getrandom(&random_number, 2, 0) == 2)
        spin(2 + 2UL * random_number);
    else
        spin(strtoul(word, NULL, 10));
    return NULL;
}

static void step_in_child(const char *how, char *program, char *word)
{
    char *const words[] = {program, word, NULL};
    pid_t pid = -1;
    if (strcmp(how, "spawn") == 0)
        posix_spawnp(&pid, program, NULL, NULL, words, environ);
    else if (strcmp(how, "raw-fork") == 0)
        pid = (pid_t)syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL);
    else
        pid = fork();
    if (pid == 0) {
        take_step(word);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *step = argv[i];
        pthread_t thread;
        if (strstr(step, "exec")) {
            argv[i] = argv[0];
            if (strcmp(step, "exec") == 0)
                execvp(argv[0], &argv[i]);
            return (int)syscall(SYS_execve, argv[0], &argv[i], environ);
        }
        if (strstr(step, "fork") || strcmp(step, "spawn") == 0)
            step_in_child(step, argv[0], argv[++i]);
        else if (strcmp(step, "thread") != 0)
            take_step(step);
        else if (pthread_create(&thread, NULL, take_step, argv[++i]) == 0)
            pthread_join(thread, NULL);
    }
    return 0;
}
