/* schedule.h - in which order the commands run, and when they have run enough.
 * A turn is one run of each command. */
#pragma once

#include "compare/comparison.h"

/* More commands than this are shuffled for each turn: a whole block would take too long. */
#define MOST_IN_BLOCKS 8

struct schedule {
    uint32_t commands;
    uint32_t lone_side; /* if only this one runs, and is judged by itself; else NO_INDEX */
    uint32_t turns;     /* that have begun */
    uint16_t order[MOST_SIDES];
    uint64_t random;
    uint32_t next_look;   /* the turn after which the results are next looked at */
    uint32_t clear_looks; /* in a row */
};

struct schedule schedule_new(uint32_t commands, uint64_t seed);

/* Set `order` for the next turn. In every block of as many turns as there are commands, each
 * command takes each position once. */
void schedule_begin_turn(struct schedule *schedule);

/* After a turn: whether the runs so far answer the question. That is the gates; or without any,
 * how the goal differs from the baseline's, which point of a scan is best, or what a lone side's
 * mean is. If so, the comparison is marked as stopped early. */
bool schedule_may_stop(struct schedule *schedule, struct comparison *comparison);
