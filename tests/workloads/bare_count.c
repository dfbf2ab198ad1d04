/* bare_count.c - the least that counting a command can cost: cstat's four default software
 * counters around a vfork, with no options and no report. */
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    enum { COUNTERS = 4 };
    int fds[COUNTERS];
    for (int i = 0; i < COUNTERS; i++) {
        struct perf_event_attr attr = {.size = sizeof(attr),
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_TASK_CLOCK + i,
                                       .disabled = 1,
                                       .inherit = 1,
                                       .enable_on_exec = 1};
        fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    pid_t pid = 0;
    if (argc < 2 || posix_spawnp(&pid, argv[1], NULL, NULL, argv + 1, environ) != 0)
        return 1;
    waitpid(pid, NULL, 0);
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t count = 0;
        if (read(fds[i], &count, sizeof(count)) == sizeof(count))
            printf("%llu\n", (unsigned long long)count);
    }
    return 0;
}
