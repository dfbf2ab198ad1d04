/* sources.h - the open sources, driven as one. */
#pragma once

#include "stat/source.h"

struct counter_switch {
    bool is_on;
    bool was_on;     /* at some time in this round */
    uint64_t off_ns; /* in this round */
};

struct source_set {
    struct perf_stat_config *config;
    VEC(struct source) open;
    bool needs_held_child, needs_usage_so_far;
    struct source *waiter; /* that waits for children, or NULL */

    /* By counter; one that appears later follows its anchor. */
    VEC(struct counter_switch) switches;
    bool is_on;         /* any of them; without counters, as all were last switched */
    uint64_t paused_ns; /* in this round, with none on */
    uint64_t timed_to;  /* the moment up to which these times are added */
};

int sources_open(struct source_set *set, struct perf_stat_config *config, struct error *err);
void sources_close(struct source_set *set);

int sources_attach(struct source_set *set, pid_t pid, struct error *err);
void sources_detach(struct source_set *set);
int sources_enable(struct source_set *set, uint32_t counter, bool on, struct error *err);

/* The run's first round begins at this moment. */
void sources_start_clock(struct source_set *set, uint64_t now);
/* Before sources_read(): say for how much of a round that ends at `now` counting was off. */
void sources_time_round(struct source_set *set, struct round *round, uint64_t now);

/* Counters that were off for the whole round read as not counted. */
int sources_read(struct source_set *set, struct round *round, struct error *err);

bool sources_take_wait(struct source_set *set, pid_t pid, int status);
bool sources_want_to_stop(const struct source_set *set);
