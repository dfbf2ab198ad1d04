/* sampler.h - add each run's counts and derived values to one side of a comparison. */
#pragma once

#include "compare/side.h"
#include "shadow/shadow.h"

/* Where the values of one series come from. */
struct sampler_input {
    uint32_t counter;
    uint32_t binding; /* among that counter's; NO_INDEX for the count itself */
    uint32_t series;
};

/* Start with the first two members. The config must aggregate globally. */
struct sampler {
    const struct perf_stat_config *config;
    struct side *side;
    VEC(struct sampler_input) inputs;
    size_t counters_seen;
};

/* Give the side a series for each counter and metric that is new, and update their statuses. */
void sampler_update(struct sampler *sampler);
void sampler_add_run(struct sampler *sampler, const struct tally *run);
void sampler_free(struct sampler *sampler);
