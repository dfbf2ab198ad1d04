#include "compare/simulated.h"

#include <math.h>

#include "util/text.h"

/* In percent. Threads that take turns in another order, or a longer number in a file's name, move
 * a count by less. */
#define AGREEING_SPREAD 0.002
#define MAIN_COUNTER "sim.instructions"

void simulated_ask(struct measure *measure, const struct compare_settings *settings,
                   const struct comparison *comparison)
{
    struct simulation_settings *simulation = &measure->simulation;
    simulation->is_compared = true;
    simulation->is_asked |= settings->lists_functions;
    simulation->is_asked |= counter_name_is_simulated(comparison_goal(comparison));
    VEC_EACH (gate, &comparison->gates)
        simulation->is_asked |= counter_name_is_simulated(gate->name);
}

static bool all_sides_have(const struct comparison *comparison, const char *name)
{
    VEC_EACH (side, &comparison->sides)
        if (!side_find(side, name))
            return false;
    return true;
}

static void choose_goal(struct comparison *comparison)
{
    const char *goal = NULL;
    VEC_EACH (series, &comparison->sides.items[0].series)
        if (counter_name_is_simulated(series->name) && all_sides_have(comparison, series->name) &&
            (!goal || text_equal(series->name, MAIN_COUNTER)))
            goal = series->name;
    comparison->is_simulated = goal != NULL;
    if (goal && !comparison->goal)
        comparison->goal = xstrdup(goal);
}

/* Nothing else distorts the peak memory. The sim.* themselves may be hidden behind a metric. */
bool simulated_side(const struct side *side)
{
    const struct series *peak = side_find(side, PEAK_MEMORY_NAME);
    return peak && peak->distorted;
}

static int refuse_mixed_sides(const struct comparison *comparison, struct error *err)
{
    const struct side *sides = comparison->sides.items;
    const bool first_is_simulated = simulated_side(sides);
    VEC_EACH (side, &comparison->sides) {
        if (simulated_side(side) == first_is_simulated)
            continue;
        const struct side *native = first_is_simulated ? side : sides;
        const struct side *simulated = first_is_simulated ? sides : side;
        error_format(err, EINVAL, false,
                     "cannot compare '%s', under valgrind, with '%s', which is native",
                     simulated->recording ? simulated->recording : simulated->name,
                     native->recording ? native->recording : native->name);
        return error_hint(err, "run or record every side with --simulate, or none");
    }
    return 0;
}

int simulated_settle(struct measure *measure, const struct compare_settings *settings,
                     struct comparison *comparison, struct error *err)
{
    TRY(refuse_mixed_sides(comparison, err));
    choose_goal(comparison);
    if ((settings->lists_functions || settings->top_functions) && !comparison->is_simulated)
        return error_set(err, EINVAL, "--per-function and --top need --simulate on every side");
    VEC_EACH (side, &comparison->sides)
        TRY(outputs_check_times(measure, &side->conditions, simulated_side(side), err));
    outputs_note_traced_times(measure);
    return 0;
}

/* From the least value to the greatest, in percent of the mean. */
static double spread_of(const struct side *side, const char *name)
{
    const struct series *series = side_find(side, name);
    const struct summary summary = summary_of(series ? &series->values : &(value_list){0});
    const double range = summary.maximum - summary.minimum;
    return range > 0 ? 100 * range / fabs(summary.mean) : 0;
}

/* The gates decide, or else the goal. NULL after the last. */
static const char *deciding_name(const struct comparison *comparison, size_t index)
{
    if (comparison->gates.length)
        return index < comparison->gates.length ? comparison->gates.items[index].name : NULL;
    return index ? NULL : comparison_goal(comparison);
}

/* A recording gets no more runs, but its scatter makes those of the other sides no more useful. */
static bool side_agrees(const struct comparison *comparison, const struct side *side)
{
    const char *name = NULL;
    for (size_t i = 0; !side->recording && (name = deciding_name(comparison, i)); i++)
        if (side->runs == 1 || spread_of(side, name) > AGREEING_SPREAD)
            return false;
    return true;
}

/* Two runs that nearly agree can still leave open a change that is just at the threshold. */
static bool is_left_open(const struct comparison *comparison, const struct gate *gate, size_t side)
{
    const struct side *sides = comparison->sides.items;
    const struct change change = comparison_between(comparison, gate->name, 0, side, 0);
    return change.known && gate_judge(gate, change.percent) == VERDICT_UNDECIDED &&
           spread_of(&sides[0], gate->name) + spread_of(&sides[side], gate->name) > 0;
}

bool simulated_runs_agree(const struct comparison *comparison)
{
    if (!comparison->is_simulated)
        return false;
    VEC_EACH (side, &comparison->sides)
        if (!side_agrees(comparison, side))
            return false;
    VEC_EACH (gate, &comparison->gates)
        for (size_t side = 1; side < comparison->sides.length; side++)
            if (is_left_open(comparison, gate, side))
                return false;
    return true;
}

static const struct function_count *find_unsteadiest(const struct side *side, const char *counter)
{
    const struct function_count *found = NULL;
    VEC_EACH (count, &side->functions.all)
        if (text_equal(count->counter, counter) &&
            (!found || count->most - count->least > found->most - found->least))
            found = count;
    return found;
}

/* The first row that fits a function which ran. */
static const char *guess_cause(const struct side *side)
{
    static const struct {
        const char *object, *function, *cause;
    } causes[] = {
        {"", "start_thread", "threads that spin while they wait, or share work as it comes"},
        {"python", "", "Python's random hash seed: set PYTHONHASHSEED=0"},
        {"perl", "", "Perl's random hash seed: set PERL_HASH_SEED=0"},
        {"", "getrandom", "a random seed, such as a hash table's"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
        VEC_EACH (count, &side->functions.all)
            if (strstr(count->object, causes[i].object) && strstr(count->name, causes[i].function))
                return causes[i].cause;
    return "a random hash seed, the clock, or input that changes";
}

static void note_scatter(const struct side *side, size_t index, const char *name, note_list *notes)
{
    const struct function_count *function = find_unsteadiest(side, name);
    AUTO_FREE char *where =
        function ? xasprintf(", most of all in %s [%s]", function->name, function->object)
                 : xstrdup("");
    note_add(
        notes, NOTE_WARNING, 0,
        "the runs of %s differ by %.2g%% in %s%s, so statistics decide; the likely cause is %s",
        side_label(index).text, spread_of(side, name), name, where, guess_cause(side));
}

void simulated_add_notes(const struct comparison *comparison, note_list *notes)
{
    const char *name = NULL;
    for (size_t i = 0; comparison->is_simulated && (name = deciding_name(comparison, i)); i++)
        for (size_t side = 0; side < comparison->sides.length; side++)
            if (spread_of(&comparison->sides.items[side], name) > AGREEING_SPREAD)
                note_scatter(&comparison->sides.items[side], side, name, notes);
}
