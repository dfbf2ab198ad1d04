/* watched.c - for breakpoints: `watched N [FIFO]` calls step() N times, and each call writes
 * `tally` and the second word of `table` once. With a FIFO, it first waits for a writer there. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>

volatile uint64_t tally, table[4];
void step(void);

__attribute__((noinline)) void step(void)
{
    tally = 1;
    table[1] = 1;
}

int main(int argc, char **argv)
{
    if (argc < 2 || (argc > 2 && open(argv[2], O_RDONLY) < 0))
        return 1;
    for (long calls = strtol(argv[1], NULL, 10); calls > 0; calls--)
        step();
    return 0;
}
