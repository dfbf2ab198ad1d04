/* functions.c - call `target` ten times each in the main thread, a thread, a forked child and an
 * exec'd one. With the argument "wait", it first waits for a byte of input. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int target(int value);
int never_called(int value);
int chosen_later(int value);
int some_data = 1;

__attribute__((noinline)) int target(int value)
{
    __asm__ volatile("" : "+r"(value));
    return value + some_data;
}

int never_called(int value)
{
    return value * 3;
}

__attribute__((used)) static int (*choose(void))(int)
{
    return never_called;
}

int chosen_later(int value) __attribute__((ifunc("choose")));

/* It starts with an instruction that the kernel refuses to probe. */
__asm__(".text\n.globl unprobeable\n.type unprobeable, %function\nunprobeable:\n"
#ifdef __x86_64__
        "hlt\n"
#else
        "ldxr x0, [x1]\n"
#endif
        "ret\n");

/* Its loop starts at its first instruction. */
__asm__(".text\n.globl looping\n.type looping, %function\nlooping:\n"
#ifdef __x86_64__
        "dec %rdi\njnz looping\n"
#else
        "subs x0, x0, 1\nb.ne looping\n"
#endif
        "ret\n.size looping, .-looping\n");

static void *call_ten_times(void *unused)
{
    for (int i = 0; i < 10; i++)
        target(i);
    return NULL;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    pthread_t thread;
    int status = 1;
    if (strcmp(mode, "wait") == 0 && (puts("ready") < 0 || fflush(stdout) || getchar() < 0))
        return 1;
    call_ten_times(NULL);
    if (strcmp(mode, "child") == 0)
        return 0;
    if (pthread_create(&thread, NULL, call_ten_times, NULL) || pthread_join(thread, NULL))
        return 1;
    if (fork() == 0) {
        call_ten_times(NULL);
        execl("/proc/self/exe", argv[0], "child", NULL);
        return 1;
    }
    return wait(&status) < 0 || status != 0;
}
