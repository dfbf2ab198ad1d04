#include "compare/schedule.h"

#include <math.h>
#include <string.h>

#define FIRST_LOOK 8
#define CLEAR_LOOKS_TO_STOP 2
/* A few runs can show a change, but not that there is none: they may all have missed a slow path.
 * The look after this one comes at 27 turns or more, which miss one run in ten 6% of the time. */
#define FIRST_LOOK_TO_ACQUIT 18

/* Without a gate, intervals this narrow are an answer even if they hold 0. In percent. */
#define TIGHT_WIDTH 1.0
#define TIGHT_WIDTH_OF_MEANS 3.0

/* Of a lone side's mean. */
#define TIGHT_WIDTH_OF_LONE_MEAN 2.0

static uint32_t block_length(uint32_t commands)
{
    return commands > MOST_IN_BLOCKS ? 1 : commands;
}

static uint32_t end_of_block(uint32_t turns, uint32_t commands)
{
    const uint32_t length = block_length(commands);
    return (turns + length - 1) / length * length;
}

struct schedule schedule_new(uint32_t commands, uint64_t seed)
{
    struct schedule schedule = {.commands = commands,
                                .lone_side = NO_INDEX,
                                .random = seed,
                                .next_look = end_of_block(FIRST_LOOK, commands)};
    for (uint32_t i = 0; i < commands; i++)
        schedule.order[i] = (uint16_t)i;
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
        const uint16_t command = schedule->order[chosen];
        schedule->order[chosen] = schedule->order[i - 1];
        schedule->order[i - 1] = command;
    }
}

static void rotate(struct schedule *schedule)
{
    const uint16_t first = schedule->order[0];
    memmove(schedule->order, schedule->order + 1, (schedule->commands - 1) * sizeof(first));
    schedule->order[schedule->commands - 1] = first;
}

void schedule_begin_turn(struct schedule *schedule)
{
    if (schedule->turns++ % block_length(schedule->commands) == 0)
        shuffle(schedule);
    else
        rotate(schedule);
}

/* Whether the allowance for drift would leave the gate undecided wherever the truth lies. */
static bool is_beyond_deciding(const struct change *change, const struct gate *gate)
{
    const double ends[] = {change->strict.low, change->strict.high};
    for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
        const struct interval end = {ends[i], ends[i], ends[i]};
        if (gate_judge(gate, interval_add_drift(end, change->drift)) != VERDICT_UNDECIDED)
            return false;
    }
    return true;
}

/* The means must agree, so that it does not stop while outliers could still turn the answer. */
static bool change_is_clear(const struct change *change, const struct gate *gate, bool may_acquit)
{
    if (!change->known)
        return false;
    if (gate) {
        const enum verdict verdict =
            gate_judge(gate, interval_add_drift(change->strict, change->drift));
        if (verdict == VERDICT_UNDECIDED)
            return may_acquit && is_beyond_deciding(change, gate);
        return (verdict == VERDICT_FAIL || may_acquit) &&
               verdict == gate_judge(gate, interval_add_drift(change->of_means, change->drift));
    }
    if (interval_excludes_zero(change->strict) && interval_excludes_zero(change->of_means))
        return true;
    /* More runs cannot narrow what the allowance for drift adds. */
    if (may_acquit && change->strict.high - change->strict.low <= change->drift)
        return true;
    return may_acquit && change->percent.high - change->percent.low <= TIGHT_WIDTH &&
           change->of_means.high - change->of_means.low <= TIGHT_WIDTH_OF_MEANS;
}

static bool has_values(const struct side *side, const char *name)
{
    const struct series *series = side_find(side, name);
    return series && (!series->reason || series->distorted);
}

static bool mean_is_clear(const struct comparison *comparison, const char *name, size_t side)
{
    const struct interval mean = comparison_mean(comparison, name, side);
    return !has_values(&comparison->sides.items[side], name) ||
           100 * (mean.high - mean.low) <= TIGHT_WIDTH_OF_LONE_MEAN * fabs(mean.value);
}

/* A recording cannot be given more runs, so two of them are as clear as they will get. */
static bool is_clear(const struct schedule *schedule, const struct comparison *comparison,
                     const char *name, const struct gate *gate)
{
    const struct side *sides = comparison->sides.items;
    const bool may_acquit = schedule->turns >= FIRST_LOOK_TO_ACQUIT;
    const size_t lone = comparison->sides.length == 1 ? 0 : schedule->lone_side;
    if (lone != NO_INDEX)
        return may_acquit && mean_is_clear(comparison, name, lone);
    const bool ranks = !gate && comparison->parameters.length;
    const size_t from = ranks ? scan_find_best(comparison) : 0;
    if (from == NO_INDEX || !has_values(&sides[from], name))
        return true;
    const double widening = ranks ? scan_widening(comparison, from) : 0;
    for (size_t i = 0; i < comparison->sides.length; i++) {
        if (i == from || !has_values(&sides[i], name) ||
            (sides[from].recording && sides[i].recording))
            continue;
        const struct change change = comparison_between(comparison, name, from, i, widening);
        if (!change_is_clear(&change, gate, may_acquit))
            return false;
    }
    return true;
}

static bool all_are_clear(const struct schedule *schedule, const struct comparison *comparison)
{
    VEC_EACH (gate, &comparison->gates)
        if (!is_clear(schedule, comparison, gate->name, gate))
            return false;
    return comparison->gates.length ||
           is_clear(schedule, comparison, comparison_goal(comparison), NULL);
}

/* Each look is a chance to stop on a fluke, so they grow ever rarer. */
bool schedule_may_stop(struct schedule *schedule, struct comparison *comparison)
{
    if (schedule->turns >= schedule->next_look) {
        schedule->next_look =
            end_of_block(schedule->turns + schedule->turns / 2, schedule->commands);
        schedule->clear_looks = all_are_clear(schedule, comparison) ? schedule->clear_looks + 1 : 0;
    }
    const bool may_stop = schedule->clear_looks >= CLEAR_LOOKS_TO_STOP;
    comparison->stopped_early |= may_stop;
    return may_stop;
}
