/* solver.c - an MPI program with one slow rank: solver SLOW_RANK [wait]
 * In the region "solve" each rank faults 2,000 pages and sleeps 0.2 s; the slow one does both
 * twice. With `wait`, each rank then makes the file ready.RANK, and waits for SIGUSR1. */
#include <cstat/region.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 2000
#define SLEEP_US 200000

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    signals++;
}

static void solve(void)
{
    const size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    usleep(SLEEP_US);
}

static void await_signal(int rank)
{
    char name[32];
    signal(SIGUSR1, count_signal);
    snprintf(name, sizeof(name), "ready.%d", rank);
    FILE *file = fopen(name, "w");
    if (!file || fclose(file) != 0)
        abort();
    while (!signals)
        usleep(SLEEP_US / 10);
    usleep(2 * SLEEP_US); /* for a second one, which must not come */
    printf("rank %d had %d signal\n", rank, (int)signals);
}

int main(int argc, char **argv)
{
    int rank = 0, sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cstat_begin("solve");
    solve();
    if (argc > 1 && rank == strtol(argv[1], NULL, 10))
        solve();
    cstat_end("solve");
    cstat_begin("exchange");
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    cstat_end("exchange");
    if (argc > 2)
        await_signal(rank);
    if (rank == 0)
        printf("the ranks add up to %d\n", sum);
    return MPI_Finalize();
}
