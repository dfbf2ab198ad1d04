/* Scripted rounds through the aggregation: scaling, exit statuses and rows by scope. */
#include "aggr/aggregation.h"
#include "tests/unit/unit.h"

struct bench {
    struct perf_stat_config config;
    struct aggregation *aggregation;
    struct round round;
};

static void open_bench(struct bench *bench, enum aggr_mode mode, int32_t repeat)
{
    struct error err;
    *bench = (struct bench){.config.options = STAT_OPTIONS_DEFAULT};
    bench->config.options.repeat = repeat;
    aggr_mode_choose(&bench->config.options, mode);
    counter_add(&bench->config.counters, "cycles", NULL);
    assert_int_equal(aggregation_new(&bench->aggregation, &bench->config, &err), 0);
}

static void close_bench(struct bench *bench)
{
    aggregation_free(bench->aggregation);
    round_free(&bench->round);
    config_free(&bench->config);
}

static struct reading *add(struct bench *bench, uint64_t value, uint64_t running_ns)
{
    bench->round.elapsed_ns = 1000;
    struct reading *reading = round_add_reading(&bench->round, 0, value);
    reading->running_ns = running_ns;
    return reading;
}

static void end_round(struct bench *bench, enum round_kind kind, bool ends_run)
{
    bench->round.kind = kind;
    bench->round.ends_run = ends_run;
    aggregation_add_round(bench->aggregation, &bench->round);
    round_reset(&bench->round);
}

static const struct cell *total_in(struct bench *bench, uint32_t place)
{
    const struct cell *cell = tally_find(aggregation_total(bench->aggregation), place, 0);
    assert_non_null(cell);
    return cell;
}

static void assert_row(struct bench *bench, uint32_t place, const char *label, uint64_t count)
{
    assert_string_equal(bench->aggregation->places.places.items[place].label, label);
    assert_int_equal(total_in(bench, place)->count, count);
}

static void a_total_makes_up_for_an_interval_without_a_turn(void **state)
{
    AUTO(close_bench) struct bench bench;
    open_bench(&bench, AGGR_GLOBAL, 1);
    add(&bench, 100, 500);
    end_round(&bench, ROUND_INTERVAL, false);
    add(&bench, 0, 0);
    end_round(&bench, ROUND_INTERVAL, true);
    assert_int_equal(total_in(&bench, 0)->raw, 100);
    assert_int_equal(total_in(&bench, 0)->count, 400);
}

static void a_counter_that_was_never_scheduled_has_no_value(void **state)
{
    AUTO(close_bench) struct bench bench;
    open_bench(&bench, AGGR_GLOBAL, 1);
    add(&bench, 0, 0);
    end_round(&bench, ROUND_RUN, true);
    assert_false(total_in(&bench, 0)->counted);
    add(&bench, 0, 0)->enabled_ns = 0; /* a task that never ran */
    end_round(&bench, ROUND_RUN, true);
    assert_true(total_in(&bench, 0)->counted);
}

static void the_first_failure_is_that_of_the_total(void **state)
{
    static const int32_t statuses[] = {0, 3, 4, 0};
    AUTO(close_bench) struct bench bench;
    open_bench(&bench, AGGR_GLOBAL, 4);
    for (size_t i = 0; i < ARRAY_SIZE(statuses); i++) {
        bench.round.exit.status = statuses[i];
        end_round(&bench, ROUND_RUN, true);
    }
    assert_int_equal(aggregation_total(bench.aggregation)->exit.status, 3);
    assert_int_equal(aggregation_total(bench.aggregation)->failed_runs, 2);
}

static void each_life_of_an_id_has_a_row_under_its_last_name(void **state)
{
    AUTO(close_bench) struct bench bench;
    open_bench(&bench, AGGR_THREAD, 1);
    add(&bench, 1, 1000)->scope = scope_of_thread(&bench.config.scopes, 7, 0, "sh");
    add(&bench, 2, 1000)->scope = scope_of_thread(&bench.config.scopes, 7, 1, "sh");
    end_round(&bench, ROUND_INTERVAL, false);
    scope_rename(&bench.config.scopes, 0, "ls");
    add(&bench, 4, 1000)->scope = scope_of_thread(&bench.config.scopes, 7, 0, NULL);
    add(&bench, 8, 1000)->scope =
        scope_add(&bench.config.scopes, (struct scope){SCOPE_HOST, .parent = NO_INDEX});
    end_round(&bench, ROUND_INTERVAL, true);
    assert_row(&bench, 0, "ls-7", 5);
    assert_row(&bench, 1, "sh-7#2", 2);
    assert_row(&bench, 2, "(unattributed)", 8);
}

static void a_scope_that_overlaps_others_is_left_out_of_their_sum(void **state)
{
    AUTO(close_bench) struct bench bench;
    open_bench(&bench, AGGR_GLOBAL, 1);
    add(&bench, 10, 1000)->scope = scope_of_thread(&bench.config.scopes, 7, 0, "sh");
    add(&bench, 3, 1000)->scope =
        scope_add(&bench.config.scopes, (struct scope){SCOPE_REGION, .parent = 0});
    end_round(&bench, ROUND_RUN, true);
    assert_row(&bench, 0, "", 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_total_makes_up_for_an_interval_without_a_turn),
        cmocka_unit_test(a_counter_that_was_never_scheduled_has_no_value),
        cmocka_unit_test(the_first_failure_is_that_of_the_total),
        cmocka_unit_test(each_life_of_an_id_has_a_row_under_its_last_name),
        cmocka_unit_test(a_scope_that_overlaps_others_is_left_out_of_their_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
