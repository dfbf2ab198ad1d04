/* unwaited.c - have a child use MILLISECONDS of CPU time while SIGCHLD is ignored, so that the
 * kernel adds its usage to no one's. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const clock_t wanted = argc > 1 ? strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000) : 0;
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        while (clock() < wanted)
            continue;
        _exit(0);
    }
    wait(NULL); /* fails once the child has ended */
    return 0;
}
