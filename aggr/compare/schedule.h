/* schedule.h - in which order the commands run, and when they have run enough.
 * A turn is one run of each command. */
#pragma once

#include "aggr/compare/gate.h"

#define MOST_SIDES 26 /* each has a letter */

struct schedule {
    uint32_t commands;
    uint32_t turns; /* that have begun */
    uint8_t order[MOST_SIDES];
    uint64_t random;
    uint32_t next_look;   /* the turn after which the results are next looked at */
    uint32_t clear_looks; /* in a row */
};

struct schedule schedule_new(uint32_t commands, uint64_t seed);

/* Set `order` for the next turn. In every block of as many turns as there are commands, each
 * command takes each position once. */
void schedule_begin_turn(struct schedule *schedule);

/* Each look is a chance to stop on a fluke, so they grow ever rarer. */
bool schedule_look_is_due(const struct schedule *schedule);
/* Report whether every change of interest was clear. Returns true if the runs may stop. */
bool schedule_take_look(struct schedule *schedule, bool all_clear);

/* Whether more runs would hardly alter the gate's verdict; or, with a NULL gate, the answer to
 * "is there a difference?". */
bool schedule_change_is_clear(const struct change *change, const struct gate *gate);
