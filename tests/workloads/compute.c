/* compute.c - a fixed amount of work, however long it takes: compute THOUSANDS_OF_STEPS */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static uint32_t table[1 << 14];
    uint64_t state = 1;
    if (argc != 2)
        return 2;
    for (long step = strtol(argv[1], NULL, 10) * 1000; step > 0; step--) {
        state = state * UINT64_C(6364136223846793005) + ++table[state >> 50];
        __asm__ volatile("" : "+r"(state));
    }
    return 0;
}
