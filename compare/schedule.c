#include "compare/schedule.h"

#include <string.h>

#define FIRST_LOOK 8
#define CLEAR_LOOKS_TO_STOP 2
/* A few runs can show a change, but not that there is none: they may all have missed a slow path.
 * The look after this one comes at 27 turns or more, which miss one run in ten 6% of the time. */
#define FIRST_LOOK_TO_ACQUIT 18

/* Without a gate, intervals this narrow are an answer even if they hold 0. In percent. */
#define TIGHT_WIDTH 1.0
#define TIGHT_WIDTH_OF_MEANS 3.0

static uint32_t end_of_block(uint32_t turns, uint32_t commands)
{
    return (turns + commands - 1) / commands * commands;
}

struct schedule schedule_new(uint32_t commands, uint64_t seed)
{
    struct schedule schedule = {
        .commands = commands, .random = seed, .next_look = end_of_block(FIRST_LOOK, commands)};
    for (uint32_t i = 0; i < commands; i++)
        schedule.order[i] = (uint8_t)i;
    return schedule;
}

/* The upper bits of Knuth's 64-bit congruential generator. */
static uint32_t random_below(struct schedule *schedule, uint32_t limit)
{
    schedule->random = schedule->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((schedule->random >> 32) * limit >> 32);
}

static void shuffle(struct schedule *schedule)
{
    for (uint32_t i = schedule->commands; i > 1; i--) {
        const uint32_t chosen = random_below(schedule, i);
        const uint8_t command = schedule->order[chosen];
        schedule->order[chosen] = schedule->order[i - 1];
        schedule->order[i - 1] = command;
    }
}

static void rotate(struct schedule *schedule)
{
    const uint8_t first = schedule->order[0];
    memmove(schedule->order, schedule->order + 1, schedule->commands - 1);
    schedule->order[schedule->commands - 1] = first;
}

void schedule_begin_turn(struct schedule *schedule)
{
    if (schedule->turns++ % schedule->commands == 0)
        shuffle(schedule);
    else
        rotate(schedule);
}

/* The means must agree, so that it does not stop while outliers could still turn the answer. */
static bool change_is_clear(const struct change *change, const struct gate *gate, bool may_acquit)
{
    if (!change->known)
        return false;
    if (gate) {
        const enum verdict verdict = gate_judge(gate, change->strict);
        const bool is_decided = verdict == VERDICT_FAIL || (verdict == VERDICT_PASS && may_acquit);
        return is_decided && verdict == gate_judge(gate, change->of_means);
    }
    if (interval_excludes_zero(change->strict) && interval_excludes_zero(change->of_means))
        return true;
    return may_acquit && change->percent.high - change->percent.low <= TIGHT_WIDTH &&
           change->of_means.high - change->of_means.low <= TIGHT_WIDTH_OF_MEANS;
}

/* A recording cannot be given more runs, so two of them are as clear as they will get. */
static bool is_clear(const struct comparison *comparison, uint32_t turns, const char *name,
                     const struct gate *gate)
{
    const struct side *sides = comparison->sides.items;
    const struct series *baseline = side_find(&sides[0], name);
    for (size_t i = 1; baseline && !baseline->reason && i < comparison->sides.length; i++) {
        const struct series *other = side_find(&sides[i], name);
        if (!other || other->reason || (sides[0].recording && sides[i].recording))
            continue;
        const struct change change =
            change_between(&baseline->values, &other->values, comparison_design(comparison, i));
        if (!change_is_clear(&change, gate, turns >= FIRST_LOOK_TO_ACQUIT))
            return false;
    }
    return true;
}

static bool all_are_clear(const struct comparison *comparison, uint32_t turns)
{
    VEC_EACH (gate, &comparison->gates)
        if (!is_clear(comparison, turns, gate->name, gate))
            return false;
    return comparison->gates.length || (is_clear(comparison, turns, ELAPSED_NAME, NULL) &&
                                        is_clear(comparison, turns, CPU_TIME_NAME, NULL));
}

/* Each look is a chance to stop on a fluke, so they grow ever rarer. */
bool schedule_may_stop(struct schedule *schedule, struct comparison *comparison)
{
    if (schedule->turns < schedule->next_look)
        return false;
    schedule->next_look = end_of_block(schedule->turns + schedule->turns / 2, schedule->commands);
    schedule->clear_looks =
        all_are_clear(comparison, schedule->turns) ? schedule->clear_looks + 1 : 0;
    comparison->stopped_early = schedule->clear_looks >= CLEAR_LOOKS_TO_STOP;
    return comparison->stopped_early;
}
