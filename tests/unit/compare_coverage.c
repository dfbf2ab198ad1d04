/* Seeded simulations of whole comparisons: does the 95% interval hold the truth, and does the gate
 * keep its error rate, under skewed noise, drift, outliers and stopping as soon as it is clear? */
#include <math.h>
#include <stdio.h>

#include "compare/comparison.h"
#include "compare/schedule.h"
#include "tests/unit/unit.h"

#define TRIALS 2000
#define LEAST_COVERAGE 0.93

struct machine_model {
    const char *name;
    double noise;    /* the deviation of a run's logarithm */
    double queueing; /* the mean of a one-sided delay, as a share of a run */
    double drift;    /* the step of the machine's wandering speed */
    double warming;  /* a steady slowing with each run */
    double memory;   /* the share of a run's noise that lasts into the next */
    double outliers; /* the share of runs that take 1.5 to 6.5 times as long */
};

static const struct machine_model machines[] = {
    {"quiet", .noise = 0.01},
    {"skewed", .noise = 0.01, .queueing = 0.1},
    {"drifting", .noise = 0.02, .drift = 0.02, .warming = 0.002},
    {"bursts", .noise = 0.03, .memory = 0.5},
    {"outliers", .noise = 0.02, .outliers = 0.08},
    {"everything", .noise = 0.04, .queueing = 0.05, .drift = 0.01, .warming = 0.001,
     .outliers = 0.05},
};

struct experiment {
    const struct machine_model *machine;
    double percent;    /* by which B is truly slower */
    double slow_share; /* of B's runs that take three times as long */
    const char *gate;  /* or NULL */
    uint32_t turns;    /* at most */
    bool stops_early;
    bool unpaired; /* all of A, then all of B */
    double shift;  /* between them the machine's speed changes by a factor of up to 1 + this */
    double drift;  /* in percent: what the comparison allows for */
};

struct rates {
    double covered, failed, passed, turns;
};

struct world {
    uint64_t *seed;
    double slowness, warmth, noise; /* logarithms */
};

static double uniform(uint64_t *seed)
{
    return ((double)(unit_random(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static double time_run(const struct experiment *experiment, struct world *world, uint32_t side)
{
    const struct machine_model *machine = experiment->machine;
    uint64_t *seed = world->seed;
    world->slowness += machine->drift * normal(seed);
    world->warmth += machine->warming;
    world->noise = machine->memory * world->noise + machine->noise * normal(seed);
    double time = exp(world->slowness + world->warmth + world->noise);
    time *= 1 - machine->queueing * log(uniform(seed));
    if (uniform(seed) < machine->outliers)
        time *= 1.5 + 5 * uniform(seed);
    if (side && uniform(seed) < experiment->slow_share)
        time *= 3;
    return side ? time * (1 + experiment->percent / 100) : time;
}

static void add_run(struct comparison *comparison, uint32_t index, double time)
{
    struct side *side = &comparison->sides.items[index];
    *VEC_PUSH(&side->series.items[0].values) = time;
    side->runs++;
}

static void run_in_turns(const struct experiment *experiment, struct comparison *comparison,
                         struct world *world)
{
    struct schedule schedule = schedule_new(2, unit_random(world->seed));
    while (schedule.turns < experiment->turns) {
        schedule_begin_turn(&schedule);
        for (uint32_t i = 0; i < 2; i++)
            add_run(comparison, schedule.order[i], time_run(experiment, world, schedule.order[i]));
        if (experiment->stops_early && schedule_may_stop(&schedule, comparison))
            return;
    }
}

static void run_one_after_the_other(const struct experiment *experiment,
                                    struct comparison *comparison, struct world *world)
{
    for (uint32_t side = 0; side < 2; side++) {
        comparison->sides.items[side].recording = xstrdup("recording");
        if (side && experiment->shift > 0)
            world->slowness += log1p(experiment->shift) * (2 * uniform(world->seed) - 1);
        for (uint32_t run = 0; run < experiment->turns + side * 3; run++)
            add_run(comparison, side, time_run(experiment, world, side));
    }
}

static void run_trial(const struct experiment *experiment, uint64_t *seed, struct rates *sums)
{
    AUTO(comparison_free) struct comparison comparison = {.drift = experiment->drift};
    AUTO(note_list_free) note_list notes = {0};
    struct error err;
    for (int side = 0; side < 2; side++)
        side_add(VEC_PUSH(&comparison.sides), ELAPSED_NAME, "ns", 0);
    if (experiment->gate)
        assert_int_equal(gate_parse(VEC_PUSH(&comparison.gates), experiment->gate, &err), 0);
    (experiment->unpaired ? run_one_after_the_other : run_in_turns)(experiment, &comparison,
                                                                    &(struct world){seed});
    comparison_conclude(&comparison, &notes);
    const struct interval found = comparison_change(&comparison, ELAPSED_NAME, 1).percent;
    sums->covered += found.low <= experiment->percent && experiment->percent <= found.high;
    sums->failed += comparison_worst_verdict(&comparison) == VERDICT_FAIL;
    sums->passed += experiment->gate && comparison_worst_verdict(&comparison) == VERDICT_PASS;
    sums->turns += comparison.sides.items[0].runs;
}

static struct rates simulate(struct experiment experiment)
{
    uint64_t seed = 0x9e3779b97f4a7c15;
    struct rates sums = {0};
    for (int trial = 0; trial < TRIALS; trial++)
        run_trial(&experiment, &seed, &sums);
    const struct rates rates = {sums.covered / TRIALS, sums.failed / TRIALS, sums.passed / TRIALS,
                                sums.turns / TRIALS};
    printf("%-10s %+5.1f%% %-16s covered %.3f, failed %.3f, passed %.3f, %5.1f turns\n",
           experiment.machine->name, experiment.percent, experiment.gate ? experiment.gate : "",
           rates.covered, rates.failed, rates.passed, rates.turns);
    return rates;
}

static struct rates simulate_stopping(size_t machine, double percent, const char *gate)
{
    return simulate((struct experiment){&machines[machine], percent, .gate = gate, .turns = 100,
                                        .stops_early = true});
}

static void intervals_cover_the_truth_after_fixed_runs(void **state)
{
    static const uint32_t turns[] = {2, 3, 5, 6, 10, 30};
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
        for (size_t j = 0; j < ARRAY_SIZE(turns); j++)
            assert_true(
                simulate((struct experiment){&machines[i], 10, .turns = turns[j]}).covered >=
                LEAST_COVERAGE);
}

static void intervals_cover_the_truth_after_stopping_early(void **state)
{
    static const double percents[] = {0, 2, 100};
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
        for (size_t j = 0; j < ARRAY_SIZE(percents); j++)
            assert_true(simulate_stopping(i, percents[j], NULL).covered >= LEAST_COVERAGE);
}

static void a_gate_keeps_its_error_rates(void **state)
{
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
        const struct rates same = simulate_stopping(i, 0, "duration_time>3%");
        const struct rates borderline = simulate_stopping(i, 3, "duration_time>3%");
        const struct rates slower = simulate_stopping(i, 10, "duration_time>3%");
        assert_true(same.failed <= 0.005);
        assert_true(borderline.failed <= 0.035 && borderline.passed <= 0.035);
        assert_true(slower.failed >= 0.9 && slower.passed <= 0.005);
        assert_true(same.covered >= LEAST_COVERAGE && borderline.covered >= LEAST_COVERAGE &&
                    slower.covered >= LEAST_COVERAGE);
    }
}

static void a_clear_case_stops_soon(void **state)
{
    assert_true(simulate_stopping(0, 50, NULL).turns == 12);
}

/* The trimmed mean alone would pass this every time. */
static void a_slow_tail_is_not_trimmed_away(void **state)
{
    const struct rates rates = simulate((struct experiment){
        &machines[0], .slow_share = 0.15, .gate = "duration_time>3%", .turns = 100});
    assert_true(rates.failed >= 0.8 && rates.passed <= 0.01);
}

/* Twelve turns miss all of these slow runs one time in seven. */
static void stopping_early_does_not_pass_a_slow_tail(void **state)
{
    const struct rates rates =
        simulate((struct experiment){&machines[0], .slow_share = 0.15, .gate = "duration_time>3%",
                                     .turns = 100, .stops_early = true});
    assert_true(rates.passed <= 0.025);
}

/* Runs wait for a CPU longer than they use it, and the time is spent after a few of them. */
static void an_overloaded_machine_seldom_gives_a_wrong_verdict(void **state)
{
    static const struct machine_model overloaded = {"overloaded", .noise = 0.15, .queueing = 1.5,
                                                    .memory = 0.5};
    static const uint32_t turns[] = {3, 7, 14, 30};
    for (size_t i = 0; i < ARRAY_SIZE(turns); i++) {
        struct experiment experiment = {&overloaded, 10, .gate = "duration_time>3%",
                                        .turns = turns[i], .stops_early = true};
        const struct rates slower = simulate(experiment);
        experiment.percent = 0;
        assert_true(slower.passed <= 0.025 && slower.covered >= LEAST_COVERAGE);
        assert_true(simulate(experiment).failed <= 0.025);
    }
}

/* Drift between two recordings cannot be told from a difference, so those machines are left out. */
static void unpaired_intervals_cover_the_truth(void **state)
{
    static const uint32_t runs[] = {3, 10, 30};
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
        for (size_t j = 0;
             j < ARRAY_SIZE(runs) && machines[i].drift == 0 && machines[i].memory == 0; j++) {
            const struct experiment apart = {&machines[i], 10, .turns = runs[j], .unpaired = true};
            assert_true(simulate(apart).covered >= LEAST_COVERAGE);
        }
    }
}

static struct rates simulate_stored(double percent, double drift)
{
    return simulate((struct experiment){&machines[5], percent, .gate = "duration_time>3%",
                                        .turns = 20, .unpaired = true, .shift = 0.2,
                                        .drift = drift});
}

static void a_stored_baseline_bears_drift(void **state)
{
    assert_true(simulate_stored(0, 0).failed >= 0.2);
    const struct rates same = simulate_stored(0, 25), slower = simulate_stored(10, 25);
    assert_true(same.failed <= 0.005 && same.covered >= LEAST_COVERAGE);
    assert_true(slower.passed <= 0.005);
    assert_true(simulate_stored(100, 25).failed >= 0.99);
}

/* Runs until it is clear, or for long. The sides from `first_slow` on take twice as long. */
static void run_sides(struct comparison *comparison, const struct machine_model *machine,
                      uint32_t sides, uint32_t first_slow, uint64_t *seed)
{
    enum { MOST_TURNS = 40 };
    const struct experiment experiment = {machine, 100};
    struct world world = {seed};
    struct schedule schedule = schedule_new(sides, unit_random(seed));
    for (uint32_t side = 0; side < sides; side++)
        side_add(VEC_PUSH(&comparison->sides), ELAPSED_NAME, "ns", 0);
    do {
        schedule_begin_turn(&schedule);
        for (uint32_t i = 0; i < sides; i++)
            add_run(comparison, schedule.order[i],
                    time_run(&experiment, &world, schedule.order[i] >= first_slow));
    } while (!schedule_may_stop(&schedule, comparison) && schedule.turns < MOST_TURNS);
}

/* The best of equal points is the luckiest, yet the others must not be called worse for that. */
static void a_scan_keeps_equal_points_tied(void **state)
{
    enum { SCANS = 100, SIDES = 24, EQUAL = 20 };
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
        double wronged = 0, found = 0;
        for (int trial = 0; trial < SCANS; trial++) {
            AUTO(comparison_free) struct comparison comparison = {0};
            VEC_PUSH(&comparison.parameters)->stride = 1;
            run_sides(&comparison, &machines[i], SIDES, EQUAL, &seed);
            scan_rank(&comparison);
            for (uint32_t side = 0; side < SIDES; side++)
                *(side < EQUAL ? &wronged : &found) +=
                    comparison.sides.items[side].standing == STANDING_WORSE;
        }
        wronged /= SCANS * EQUAL;
        found /= SCANS * (SIDES - EQUAL);
        printf("%-10s scan: called worse %.3f of the equal points, %.3f of the slow ones\n",
               machines[i].name, wronged, found);
        assert_true(wronged <= 0.025 && found >= 0.99);
    }
}

/* A drifting machine has no one mean, and rare outliers need more runs than these. */
static void a_lone_mean_is_covered(void **state)
{
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (size_t i = 0; i < 2; i++) {
        const double noise = machines[i].noise;
        const double truth = exp(noise * noise / 2) * (1 + machines[i].queueing);
        double covered = 0, runs = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            AUTO(comparison_free) struct comparison comparison = {0};
            run_sides(&comparison, &machines[i], 1, 1, &seed);
            const struct interval mean = comparison_mean(&comparison, ELAPSED_NAME, 0);
            covered += mean.low <= truth && truth <= mean.high;
            runs += comparison.sides.items[0].runs;
        }
        printf("%-10s alone: covered %.3f, %5.1f runs\n", machines[i].name, covered / TRIALS,
               runs / TRIALS);
        assert_true(covered / TRIALS >= LEAST_COVERAGE);
        assert_true(i || runs / TRIALS < 28);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_truth_after_fixed_runs),
        cmocka_unit_test(intervals_cover_the_truth_after_stopping_early),
        cmocka_unit_test(a_gate_keeps_its_error_rates),
        cmocka_unit_test(a_clear_case_stops_soon),
        cmocka_unit_test(a_slow_tail_is_not_trimmed_away),
        cmocka_unit_test(stopping_early_does_not_pass_a_slow_tail),
        cmocka_unit_test(an_overloaded_machine_seldom_gives_a_wrong_verdict),
        cmocka_unit_test(unpaired_intervals_cover_the_truth),
        cmocka_unit_test(a_stored_baseline_bears_drift),
        cmocka_unit_test(a_scan_keeps_equal_points_tied),
        cmocka_unit_test(a_lone_mean_is_covered),
    };
#ifdef __SANITIZE_ADDRESS__
    /* The others run the same code, for long. */
    cmocka_set_test_filter("a_clear_case_*");
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
