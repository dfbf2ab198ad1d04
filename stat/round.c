#include "stat/round.h"

struct reading *round_add_reading(struct round *round, uint32_t counter, uint64_t value)
{
    struct reading *reading = VEC_PUSH(&round->readings);
    *reading = (struct reading){
        .counter = counter,
        .cpu = ANY_CPU,
        .scope = NO_INDEX,
        .distribution = NO_INDEX,
        .value = value,
        .enabled_ns = round->elapsed_ns - round->paused_ns,
        .running_ns = round->elapsed_ns - round->paused_ns,
    };
    return reading;
}

void round_attach_distribution(struct round *round, struct reading *reading,
                               const struct distribution *distribution)
{
    reading->distribution = (uint32_t)round->distributions.length;
    distribution_merge(VEC_PUSH(&round->distributions), distribution);
}

void round_reset(struct round *round)
{
    VEC_EACH (distribution, &round->distributions)
        distribution_free(distribution);
    *round = (struct round){.readings = round->readings, .distributions = round->distributions};
    round->readings.length = round->distributions.length = 0;
}

void round_free(struct round *round)
{
    round_reset(round);
    VEC_FREE(&round->readings);
    VEC_FREE(&round->distributions);
}
