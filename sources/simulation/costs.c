#include "sources/simulation/costs.h"

#include "util/text.h"

#define L1_LOAD_MISSES (COST(I1MR) | COST(D1MR))
#define LLC_LOAD_MISSES (COST(ILMR) | COST(DLMR))

const struct simulated_counter simulated_counters[] = {
    {"sim.instructions", COST(IR), "Instructions in user space, counted under valgrind"},
    {"sim.branches", COST(BC) | COST(BI), "Conditional and indirect branches, under valgrind"},
    {"sim.branch-misses", COST(BCM) | COST(BIM), "Branches that valgrind's predictor got wrong"},
    {"sim.indirect-branches", COST(BI), "Indirect jumps and calls, under valgrind"},
    {"sim.indirect-branch-misses", COST(BIM), "Those that valgrind's predictor got wrong"},
    {"sim.L1-dcache-loads", COST(DR), "Reads of memory, under valgrind"},
    {"sim.L1-dcache-load-misses", COST(D1MR), "Reads that miss a simulated 32 KiB cache"},
    {"sim.L1-dcache-stores", COST(DW), "Writes to memory, under valgrind"},
    {"sim.L1-dcache-store-misses", COST(D1MW), "Writes that miss a simulated 32 KiB cache"},
    {"sim.L1-icache-load-misses", COST(I1MR), "Fetches that miss a simulated 32 KiB cache"},
    {"sim.LLC-loads", L1_LOAD_MISSES, "Reads and fetches that reach a simulated 8 MiB cache"},
    {"sim.LLC-load-misses", LLC_LOAD_MISSES, "Reads and fetches that miss a simulated 8 MiB cache"},
    {"sim.LLC-stores", COST(D1MW), "Writes that reach a simulated 8 MiB cache"},
    {"sim.LLC-store-misses", COST(DLMW), "Writes that miss a simulated 8 MiB cache"},
    {"sim.LLC-references", L1_LOAD_MISSES | COST(D1MW),
     "Accesses that reach a simulated 8 MiB cache"},
    {"sim.LLC-misses", LLC_LOAD_MISSES | COST(DLMW), "Accesses that miss a simulated 8 MiB cache"},
    {0},
};

enum cost_event cost_event_named(const char *name)
{
    static const char names[COST_EVENTS][5] = {"Ir",   "Dr",   "Dw", "I1mr", "D1mr", "D1mw", "ILmr",
                                               "DLmr", "DLmw", "Bc", "Bcm",  "Bi",   "Bim"};
    enum cost_event event = COST_IR;
    while (event < COST_EVENTS && !text_equal(names[event], name))
        event++;
    return event;
}

void costs_add(struct costs *sum, const struct costs *more)
{
    for (size_t i = 0; i < COST_EVENTS; i++)
        sum->of[i] += more->of[i];
}

uint64_t costs_sum(const struct costs *costs, uint32_t events)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COST_EVENTS; i++)
        sum += events & 1U << i ? costs->of[i] : 0;
    return sum;
}
