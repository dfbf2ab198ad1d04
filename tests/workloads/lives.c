/* lives.c - threads and processes that come and go.
 *
 *     lives reuse        two processes with the id 500: "job" calls getppid 1,000 times, then once
 *     lives churn N MS   N threads call getppid and end; then it sleeps
 *     lives linger N MS  N threads end after MS; then it sleeps for a minute
 */
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_as_500(int calls)
{
    pid_t id = 500;
    struct clone_args args = {.exit_signal = SIGCHLD, .set_tid = (uintptr_t)&id, .set_tid_size = 1};
    const long child = syscall(SYS_clone3, &args, sizeof(args));
    if (child == 0) {
        prctl(PR_SET_NAME, "job");
        while (calls--)
            syscall(SYS_getppid);
        _exit(0);
    }
    if (child < 0 || wait(NULL) < 0)
        exit(1);
}

static void *live(void *microseconds)
{
    syscall(SYS_getppid);
    if (microseconds)
        usleep(*(useconds_t *)microseconds);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        run_as_500(1000);
        run_as_500(1);
        return 0;
    }
    const int lingers = strcmp(argv[1], "linger") == 0;
    useconds_t microseconds = (useconds_t)strtoul(argv[3], NULL, 10) * 1000;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, live, lingers ? &microseconds : NULL) != 0)
            return 1;
        if (!lingers)
            pthread_join(thread, NULL);
    }
    return usleep(lingers ? 60000000 : microseconds) != 0;
}
